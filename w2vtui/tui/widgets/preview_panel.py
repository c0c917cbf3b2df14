"""A check of how a corpus will be read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from w2vtui.display import byte_size, counted, rough_duration, short_number
from w2vtui.tui.text import bar, lines, palette, plain

if TYPE_CHECKING:
    from w2vtui.pipeline.preview import Preview

_ENDS = {
    "line": "each is a line",
    "paragraph": "each is a paragraph",
    "punctuation": "each ends at . ? or !",
    "punctuation+line": "each ends at . ? ! or its line",
}
_FEWEST_SENTENCES = 3
_CHART_WIDTH = 44
_ROOM_FOR_CHART = 100


class Remark(NamedTuple):
    """What the panel says in place of a preview."""

    text: str
    more: str = ""
    is_problem: bool = False


def _nouns(preview: "Preview") -> tuple[str, str]:
    return ("item", "basket") if preview.settings.has_items else ("word", "sentence")


def cost_line(preview: "Preview") -> str:
    time = "under a second" if preview.seconds < 1 else f"about {rough_duration(preview.seconds)}"
    if preview.settings.device == "cuda":
        time += " on the CPU"
    words = counted(preview.words, f"different {_nouns(preview)[0]}")
    memory = f"{'needs' if preview.copies else 'model'} {byte_size(preview.memory + preview.copies)}"
    return f"{words} · {memory} · {time}"


def problem_text(problem: str) -> str:
    """A problem, with where to find the settings that its remedy names as flags."""
    return f"✗ {problem} The settings are under ctrl+s." if "--" in problem else f"✗ {problem}"


def _fitted(text: Text, width: int) -> Text:
    """Text cut to one line, ending after a whole word."""
    if text.cell_len > width:
        text = text.copy()
        text.truncate(width - 1)
        text = text[: max(text.plain.rfind(" "), len(text) // 2)] + " …"
    return text


class PreviewPanel(ScrollView, can_focus=False):
    """A preview or a message, fitted to the panel as it is drawn. It scrolls only if the findings alone overfill it."""

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self._shown: Preview | Remark = Remark("")
        self._strips: list[Strip] = []
        self._drawn_for: object = None

    def show(self, shown: "Preview | Remark", subject: str | None = None) -> None:
        self._shown = shown
        self._drawn_for = None
        if subject is not None:
            self.border_title = plain(f"Preview: {subject}" if subject else "Preview")
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._drawn_for != (state := (self.size, self.app.theme)):
            self._drawn_for = state
            rows = self._rows(max(self.size.width - 1, 20))
            self._strips = [Strip(row.render(self.app.console)) for row in rows]
            self.virtual_size = Size(0, len(rows) if len(rows) > self.size.height else 0)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        at = y + self.scroll_offset.y
        strip = self._strips[at] if at < len(self._strips) else Strip([])
        return strip.adjust_cell_length(self.size.width).apply_style(self.rich_style)

    def _rows(self, width: int) -> list[Text]:
        preview, colours = self._shown, palette(self)
        if isinstance(preview, Remark):
            text = plain(preview.text, colours.bad if preview.is_problem else "")
            if preview.more:
                text = lines(text, Text(), plain(preview.more, colours.muted))
            return self._wrapped(text, width)
        top = [row for part in self._findings(preview, width) for row in self._wrapped(part, width)]
        rows = self.size.height - len(top)
        if width >= _ROOM_FOR_CHART and rows > 8:
            return [*top, Text(), *self._beside_chart(preview, width, rows - 1)]
        advice = self._wrapped(plain(preview.advice, colours.accent), width) if preview.advice else []
        sentences = self._sentences(preview, width, max(rows - 1 - len(advice), _FEWEST_SENTENCES))
        if rows > len(sentences) + len(advice):
            sentences.append(_fitted(self._counts("Commonest", preview.top_words), width))
        return [*top, *sentences, *advice]

    def _wrapped(self, text: Text, width: int) -> list[Text]:
        return list(text.wrap(self.app.console, width))

    def _counts(self, heading: str, items: Sequence[tuple[str, int | None]]) -> Text:
        """Words with their counts, which never part at the end of a line."""
        colours = palette(self)
        counts = (plain(f"{name[:30]}\xa0") + plain(short_number(count or 0), colours.muted) for name, count in items)
        return plain(f"{heading}: ", colours.primary) + Text(", ").join(list(counts)[:40])

    def _findings(self, preview: "Preview", width: int) -> list[Text]:
        colours = palette(self)
        origin = preview.origin
        word, sentence = _nouns(preview)
        sizes = [preview.census.summary(), counted(origin.tokens, word), counted(origin.sentences, sentence)]
        parts = [plain(problem_text(preview.refusal), colours.bad)] if preview.refusal else []
        parts.append(plain(" · ".join(sizes), "bold"))
        if preview.noticed:
            parts.append(plain(preview.noticed.sentence(), colours.accent))
        if preview.settings.where:
            parts.append(plain(f"where {preview.settings.where}", colours.accent))
        parts += [plain(f"⚠ {warning}", colours.warning) for warning in preview.warnings]
        parts += [plain(note, colours.muted) for note in preview.notes]
        if fields := preview.census.fields:
            known = (plain(f"{field.name[:24]} ") + plain(field.summary()[:60], colours.muted) for field in fields[:8])
            parts.append(plain("Fields: ", colours.primary) + Text(" · ").join(known))
        if terms := preview.terms:
            found = [(term, count) for term, count in terms.items() if count]
            if found:
                parts.append(
                    _fitted(self._counts(f"Has {len(found):,} of {counted(len(terms), 'term')}", found[:40]), width)
                )
            if missing := list(terms)[len(found) :]:
                lacks = f"⚠ Lacks {counted(len(missing), 'term')}: {', '.join(missing[:40])}"
                parts.append(_fitted(plain(lacks, colours.warning), width))
        if preview.settings.phrases:
            parts.append(_fitted(self._counts(f"Joins {len(preview.phrases):,} phrases", preview.phrases[:40]), width))
        return parts

    def _sentences(self, preview: "Preview", width: int, rows: int) -> list[Text]:
        """The first sentences: one to a line, unless they are too few to fill the room."""
        colours = palette(self)
        shown = []
        each = max(rows // max(len(preview.sentences), 1), 1) if rows > _FEWEST_SENTENCES * 2 else 1
        for sentence in preview.sentences[:rows]:
            *whole, last = self._wrapped(plain(" ".join(sentence)[: (each + 1) * width]), width - 2)[: each + 1]
            parts = [*whole[:-1], _fitted(whole[-1] + last, width - 2)] if len(whole) == each else [*whole, last]
            shown += [plain("  " if at else "¶ ", colours.muted) + part for at, part in enumerate(parts)]
        return shown

    def _beside_chart(self, preview: "Preview", width: int, rows: int) -> list[Text]:
        colours = palette(self)
        word, sentence = _nouns(preview)
        longest = max(len(" ".join(words)) for words in preview.sentences[:rows])
        left = min(width - _CHART_WIDTH, max(longest + 8, 70))
        advice = [Text(), *self._wrapped(plain(preview.advice, colours.accent), width)] if preview.advice else []
        rows -= len(advice) + 1
        ends = _ENDS.get(preview.origin.sentence_rule, "")
        sentences = [plain(f"The first {sentence}s, as they are read", colours.primary)]
        sentences[0] += plain(f"  {ends}", colours.muted)
        sentences += self._sentences(preview, left - 4, rows)
        chart = [plain(f"The commonest {word}s", colours.primary)]
        most = max((n or 1 for _, n in preview.top_words), default=1)
        for name, count in preview.top_words[:rows]:
            (label := plain(name)).truncate(14, overflow="ellipsis", pad=True)
            share = plain(bar((count or 0) / most, width - left - 26), colours.primary)
            chart.append(label + plain(f"{count or 0:>11,} ", colours.muted) + share)
        sentences += [Text() for _ in chart[len(sentences) :]]
        for row in sentences:
            row.truncate(left, pad=True)
        return [*(row + (chart[at] if at < len(chart) else "") for at, row in enumerate(sentences)), *advice]
