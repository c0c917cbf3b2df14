"""The questions that start replicas."""

from functools import partial

from w2vtui.display import duration
from w2vtui.experiments.replicas import Replication
from w2vtui.experiments.run_index import Entry
from w2vtui.tui.background import notifying_refusals
from w2vtui.tui.dialogs.questions import ask_for, offer_menu, whole_number
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.sweep import SCHEDULER

_KINDS = {
    "seed": "From another random start each time: how much is luck?",
    "documents": "On a random draw of the documents: how much rests on a few?",
}
_COUNTS = (5, 3, 10, 20)


def ask_for_replicas(page: Page, entry: Entry) -> None:
    def start(kind: str, count: str, scheduler: str) -> None:
        page.state.jobs.start(Replication(entry.path, whole_number(count) or 0, kind, scheduler or None))

    def start_here(kind: str, count: int) -> None:
        with notifying_refusals(page):
            start(kind, str(count), "")

    def ask_how_many(kind: str) -> None:
        seconds, fields = entry.record.progress.seconds, {"How many?": "5", SCHEDULER: ""}
        counts = {
            f"{count:>2} replicas, about {duration(count * seconds)}": partial(start_here, kind, count)
            for count in _COUNTS
        }
        other = partial(ask_for, page.app, f"Replicas of {entry.name}", fields, partial(start, kind))
        offer_menu(page.app, "How many?", {**counts, "Another number, or on a cluster…": other})

    kinds = {meaning: partial(ask_how_many, kind) for kind, meaning in _KINDS.items()}
    offer_menu(page.app, f"Replicas: train {entry.name} again", kinds)
