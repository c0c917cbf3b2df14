"""The line under the query box: completions while typing, or else a remark on the answer, or else things to try."""

from collections.abc import Callable, Sequence

from rich.style import Style
from rich.text import Text
from textual import events
from textual.widgets import Static

from w2vtui.errors import UnknownWordError, explain
from w2vtui.tui.text import palette, plain, word
from w2vtui.vectors.starters import Example


class HintLine(Static):
    ALLOW_SELECT = False

    def __init__(self, take_completion: Callable[[int], None]) -> None:
        super().__init__()
        self.problem: Exception | None = None
        self._take_completion = take_completion
        self._examples: Sequence[Example] = ()
        self._notes: Sequence[str] = ()
        self._completions: tuple[Sequence[str], int] = ((), -1)

    def suggest(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        self.draw()

    def remark(self, notes: Sequence[str] = (), problem: Exception | None = None) -> None:
        self._notes, self.problem = notes, problem
        self.draw()

    def offer(self, words: Sequence[str], taken: int) -> None:
        self._completions = (words, taken)
        self.draw()

    def on_resize(self) -> None:
        self.draw()

    def on_click(self, event: events.Click) -> None:
        if "completion" in event.style.meta:
            self._take_completion(event.style.meta["completion"])

    def draw(self) -> None:
        if self._completions[0]:
            text = self._completion_text(*self._completions)
        elif self.problem:
            text = self._problem_text(self.problem)
        else:
            text = plain(" ".join(self._notes), palette(self).muted) or self._example_text()
        if text != self.content:
            self.update(text, layout=self.size.height != 1 or text.cell_len > self.size.width)

    def _completion_text(self, words: Sequence[str], taken: int) -> Text:
        """As many as fit on the line, with the one taken among them."""
        colours, shown = palette(self), list[Text]()
        for at, name in enumerate(words):
            look = Style.parse(f"{colours.primary} {'reverse' * (at == taken)}") + Style(meta={"completion": at})
            entry = Text.assemble((plain(name).plain, look))
            entry.truncate(max(self.size.width - 5, 1), overflow="ellipsis")
            if shown and sum(part.cell_len + 2 for part in [*shown, entry]) + 3 > self.size.width:
                if at > taken:
                    break
                shown = []
            shown.append(entry)
        return plain("Tab  ", colours.muted) + Text("  ").join(shown)

    def _problem_text(self, error: Exception) -> Text:
        colours = palette(self)
        if isinstance(error, UnknownWordError) and error.suggestions:
            links = Text(", ").join(word(name, f"bold {colours.primary}") for name in error.suggestions)
            return Text.assemble(plain(error.cause, colours.warning), " Did you mean ", links, "?")
        return plain(explain(error), colours.warning)

    def _example_text(self) -> Text:
        """On one line if they can be, and otherwise on two."""
        colours = palette(self)

        def written(is_brief: bool, is_tight: bool = False) -> list[Text]:
            return [
                plain(f"{item.meaning}: " * (not (is_tight and item.brief.startswith("odd("))), colours.muted)
                + word(item.brief if is_brief else item.query, colours.primary, query=item.query)
                for item in self._examples
            ]

        lead, gap = plain("Try  " * bool(self._examples), colours.muted), Text("   ")
        tight = Text("  ").join(written(True, True))
        for line in (lead + gap.join(written(False)), lead + gap.join(written(True)), lead + tight, tight):
            if line.cell_len <= self.size.width:
                return line
        parts = written(True)
        return lead + gap.join(parts[:2]) + "\n     " + gap.join(parts[2:])
