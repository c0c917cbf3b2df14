"""Explore's views of a word in the text: over time, and by document."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rich.text import Text

from w2vtui.analysis.counts import Counts
from w2vtui.analysis.grouping import round_step
from w2vtui.analysis.question import Subject
from w2vtui.analysis.study import Study
from w2vtui.analysis.timeline import timeline
from w2vtui.corpus.census import FieldCensus, take_census
from w2vtui.errors import W2VError, explain
from w2vtui.results.finding import Finding
from w2vtui.tui.background import Background
from w2vtui.tui.dialogs.questions import ask_for, offer_menu
from w2vtui.tui.state.app_state import state_of
from w2vtui.tui.text import bar, palette, plain, word
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.vectors.embedding import Embedding

_TIME_NAMES = ("year", "date", "time", "decade", "period")


def _rate(per_million: float, largest: float) -> str:
    """As wide as the largest."""
    text = f"{per_million:,.0f}" if per_million >= 9.95 or not per_million else f"{per_million:.1f}"
    return text.rjust(max(len(f"{largest:,.0f}"), 3))


def _interval_bar(value: float, low: float | None, high: float | None, width: int) -> str:
    """Shares of the width. A dot marks the value, on a line that spans its interval."""
    cells = [" "] * width
    if low is not None and high is not None:
        for at in range(round(low * (width - 1)), round(min(high, 1) * (width - 1)) + 1):
            cells[at] = "─"
    cells[round(value * (width - 1))] = "●"
    return "".join(cells)


class WordView(ResultTable):
    """It works only while it shows."""

    DEFAULT_CSS = "WordView { overflow-x: hidden; }"

    def __init__(self, id: str) -> None:
        super().__init__(id=id, elastic=0 if isinstance(self, CountsView) else None)
        self.by: tuple[str, str] | None = None  # a field and a step; None until the user chooses
        self._subject: tuple[Embedding, str | None, str | None] | None = None
        self._shown: object = None
        self._worker = Background(self)

    def follow(self, embedding: Embedding, matrix: str | None, term: str | None) -> None:
        if self._subject and self._subject[0].lexicon is not embedding.lexicon:
            self.by = None
        self._subject = (embedding, matrix, term)
        self.update()

    def update(self) -> None:
        if not (self._subject and self.display):
            return
        (embedding, matrix, term), studies, by = self._subject, state_of(self).studies, self.by
        if self._shown == (asked := (self._subject, studies.scope_of(embedding), by)):
            return
        self._shown = asked

        def find() -> Finding:
            if term is None:
                raise W2VError("Ask for a word, and it is shown here.")
            study = studies.open(embedding, lambda _: self._worker.check())
            has_field = by and (not by[0] or by[0] in study.documents.fields.columns)
            return self.find(study, embedding, matrix, term, by if has_field else None)

        self.border_subtitle = "working…"
        self._worker.start(find, self._show_finding, self._refuse)

    def find(
        self, study: Study, embedding: Embedding, matrix: str | None, term: str, by: tuple[str, str] | None
    ) -> Finding:
        raise NotImplementedError

    def draw(self, finding: Finding) -> None:
        raise NotImplementedError

    def _show_finding(self, finding: Finding) -> None:
        self.finding = finding
        self.draw(finding)

    def on_resize(self) -> None:
        if self.finding:
            self.draw(self.finding)

    def _refuse(self, error: Exception) -> None:
        self.say(explain(error))

    def choose_field(self, fields: Sequence[FieldCensus]) -> None:
        def use(field: str, step: str = "") -> None:
            self.by = (field, step)
            self.update()

        def choose(field: FieldCensus) -> None:
            def ask(step: str) -> None:
                label = "Length of a period: a number, month or day. Empty takes each value by itself"
                ask_for(self.app, field.name, {label: step}, partial(use, field.name))

            if field.is_ordered and field.distinct > 2 and (subject := self._subject):
                studies = state_of(self).studies
                Background(self).start(lambda: round_step(studies.open(subject[0]), field.name), ask)
            else:
                use(field.name)

        menu = {f"{field.name:<16} {field.summary()}": partial(choose, field) for field in fields}
        offer_menu(
            self.app, "Group by", ({"Each document": partial(use, "")} if isinstance(self, CountsView) else {}) | menu
        )


class TimelineView(WordView):
    def find(
        self, study: Study, embedding: Embedding, matrix: str | None, term: str, by: tuple[str, str] | None
    ) -> Finding:
        if by is None:
            fields = take_census(study.documents, study.is_chosen).fields
            if not fields:
                raise W2VError("The documents have no year or other field yet.", "Press F to give them some.")
            field = min(
                fields,
                key=lambda field: (
                    not (field.is_ordered and any(name in field.name.lower() for name in _TIME_NAMES)),
                    not 1 < field.distinct <= 40,
                    not field.is_ordered,
                ),
            )
            by = (field.name, round_step(study, field.name))
        found = timeline(study, embedding.vectors(matrix), term, *by, lambda _: self._worker.check())
        return found.with_matrix(matrix)

    def draw(self, finding: Finding) -> None:
        colours, periods = palette(self), finding.as_json
        label_width = min(max(plain(period["label"]).cell_len + period["thin"] for period in periods), 16)
        top = max(max(period["per_million"], 0 if period["thin"] else period["high"] or 0) for period in periods) or 1
        room = self.size.width - label_width - 8 - len(_rate(0, top))
        width = max(min(room // 3, 30), 7)
        rows = iter(periods)

        def cells(_: object) -> list[Text]:
            period, words = next(rows), Text()
            label = plain(period["label"])
            label.truncate(label_width - period["thin"], overflow="ellipsis")
            for near, stability in zip(period["neighbours"], period["stability"], strict=True):
                if (
                    shown := word(near, "" if stability >= 0.5 else f"italic {colours.muted}")
                ).cell_len + words.cell_len < room - width:
                    words += shown + " "
            shares = (None if period[name] is None else period[name] / top for name in ("per_million", "low", "high"))
            picture = _interval_bar(next(shares) or 0, next(shares), next(shares), width)
            colour = colours.muted if period["thin"] else colours.primary
            return [
                label + "*" * period["thin"],
                Text.assemble(_rate(period["per_million"], top), " ", (picture, colour)),
                words,
            ]

        self.show(
            finding.table,
            finding.arguments[1],
            (finding.arguments[3], "per million", "used near"),
            cells,
            keep_place=True,
        )
        thin = " · * little text" * any(period["thin"] for period in periods)
        self.border_subtitle = f"─●─ likely range{thin}" + " · G regroups" * (self.size.width > 60 or not thin)


class CountsView(WordView):
    def find(
        self, study: Study, embedding: Embedding, matrix: str | None, term: str, by: tuple[str, str] | None
    ) -> Finding:
        field, step = by or ("", "")
        question = Counts(term, field, step=step, **vars(study.scope))
        return replace(question.answer_from(study, Subject(embedding), lambda _: None), arguments=question.arguments())

    def draw(self, finding: Finding) -> None:
        colours, rows = palette(self), finding.table.rows
        width, top = max(min(self.size.width // 3 - 8, 40), 5), rows[0][2] or 1
        is_narrow = self.size.width < 60 and not (self.by and self.by[0])

        def cells(row: tuple[Any, ...]) -> list[Text]:
            name = row[0].rpartition("/")[2].removesuffix(".txt") if is_narrow else row[0]
            rate = Text.assemble(_rate(row[2], top), " ", (bar(row[2] / top, width), colours.primary))
            return [plain(name), Text(f"{row[1]:,}", justify="right"), rate]

        self.show(
            finding.table,
            finding.arguments[1],
            ((self.by and self.by[0]) or "document", "seen", "per million"),
            cells,
            keep_place=True,
        )
        self.border_subtitle = plain(f"in {sum(row[1] > 0 for row in rows):,} of {len(rows):,} · G regroups")
