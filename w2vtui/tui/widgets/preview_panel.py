"""How a corpus will be read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from w2vtui.display import byte_size, duration, short_number
from w2vtui.tui.text import Palette, lines, palette, plain

if TYPE_CHECKING:
    from w2vtui.pipeline.preview import Preview


def cost_line(preview: "Preview", colours: Palette) -> Text:
    if preview.refusal:
        return plain(f"✗ {preview.refusal}", colours.bad)
    time = "under a second" if preview.seconds < 1 else f"about {duration(preview.seconds)}"
    time += " on the CPU" * (preview.settings.device == "cuda")
    cost = plain(f"{preview.words:,} words · {byte_size(preview.memory)} · {time}", "bold")
    return cost + plain("  ⚠ see the preview" if preview.warnings else "", colours.warning)


class PreviewPanel(VerticalScroll, can_focus=False):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.subject = ""
        self._body = Static()

    def compose(self) -> ComposeResult:
        yield self._body

    def say(self, subject: str, text: Text) -> None:
        self.subject = subject
        self.border_title = plain(f"Preview: {subject}")
        self._body.update(text)

    def show(self, preview: "Preview") -> None:
        colours, origin = palette(self), preview.origin
        most, parts = max(8, min(24, self.size.width // 5)), [plain(preview.census.summary(), "bold")]

        def heading(text: str) -> Text:
            return plain(text, f"bold {colours.primary}")

        def counts(items: Sequence[tuple[str, int | None]]) -> Text:
            return Text("  ").join(
                plain(f"{name[:30]}\xa0") + plain(short_number(count or 0), colours.muted)
                for name, count in items[:most]
            )

        if preview.settings.where:
            parts.append(plain(f"where {preview.settings.where}", colours.accent))
        parts.append(
            plain(
                f"{origin.tokens:,} tokens, {preview.distinct:,} distinct; "
                f"{origin.sentences:,} sentences, by {origin.sentence_rule}"
            )
        )
        parts += [plain(f"⚠ {warning}", colours.warning) for warning in preview.warnings]
        if fields := preview.census.fields:
            parts.append(heading("Fields") + plain("  c chooses by them", colours.muted))
            parts += [plain(f"{field.name[:24]} ") + plain(field.summary()[:60], colours.muted) for field in fields[:8]]
        parts += [plain(preview.advice, colours.accent)] if preview.advice else []
        if preview.settings.phrases:
            parts += [heading(f"Joins {len(preview.phrases):,} phrases"), counts(preview.phrases)]
        parts += [heading("Top words"), counts(preview.top_words), heading("First sentences")]
        parts += [plain("¶ ", colours.accent) + plain(" ".join(sentence)[:240]) for sentence in preview.sentences[:8]]
        self.border_title = plain(f"Preview: {origin.title()}")
        self._body.update(lines(*parts))
