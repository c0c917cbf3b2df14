"""The files that a command names: opening a model, and what to do about an output that exists."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from w2vtui.cli.output import progress_bar, tell, tell_notes
from w2vtui.corpus.side_files import with_labels
from w2vtui.display import printable
from w2vtui.files.catalog import locate
from w2vtui.storage.loading import load_model
from w2vtui.storage.outputs import Claim, Holds, Inputs, Obstacle, Output, Policy
from w2vtui.storage.whereabouts import with_corpus
from w2vtui.vectors.embedding import Embedding


def open_model(
    name: str, limit: int | None = None, labels: Path | None = None, text_at: Sequence[str] | None = None
) -> Embedding:
    with progress_bar("loading") as progress:
        model = load_model(locate(name), limit, progress)
        if text_at:
            model = with_corpus(model, locate(name), text_at, progress)
    tell_notes(model.notes)
    if model.synthetic:
        tell_notes(["This model was trained on synthetic text, and says nothing about quality on real text."])
    return Embedding(with_labels(model, labels) if labels else model)


def user_agrees(question: str) -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print(printable(f"{question} [y/N] "), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def policy_of(args: Namespace) -> Policy:
    """Our own files are replaced. Any other takes --force, or a yes at the terminal."""

    def ask(obstacle: Obstacle) -> None:
        if not (obstacle.holds is Holds.OWN or args.force or user_agrees(f"{obstacle.cause} Replace it?")):
            raise obstacle.refusal("--force")

    return ask


def with_config(args: Namespace, inputs: Inputs) -> Inputs:
    return inputs.with_file(getattr(args, "config", None), "the file of settings")


@contextmanager
def announcing(claim: Claim) -> Iterator[Claim]:
    """Says afterwards what was replaced."""
    try:
        yield claim
    finally:
        for path in claim.replaced:
            tell(f"Replaced {path}.")


def writing(args: Namespace, outputs: Sequence[Output], inputs: Inputs) -> AbstractContextManager[Claim]:
    return announcing(Claim(outputs, with_config(args, inputs), policy_of(args)))
