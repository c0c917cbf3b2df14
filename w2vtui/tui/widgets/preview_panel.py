"""How a corpus will be read."""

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
        size = f"{origin.tokens:,} tokens, {preview.distinct:,} distinct; "
        size += f"{origin.sentences:,} sentences, by {origin.sentence_rule}"
        most = max(8, min(24, self.size.width // 5))
        top = [
            plain(f"{word[:30]}\xa0") + plain(short_number(count or 0), colours.muted)
            for word, count in preview.top_words
        ]
        sentences = [plain(" ".join(sentence)[:1500]) for sentence in preview.sentences[:60]]
        parts = [
            *(plain(f"⚠ {warning}", colours.warning) for warning in preview.warnings),
            plain(size),
            *([plain(preview.advice, colours.accent)] if preview.advice else []),
            plain("Top words", f"bold {colours.primary}"),
            Text("  ").join(top[:most]),
            plain("First sentences", f"bold {colours.primary}"),
            Text.assemble((" ¶ ", colours.accent)).join(sentences),
        ]
        if preview.settings.phrases:
            joined = Text("  ").join(
                plain(name) + plain(f"\xa0{short_number(seen)}", colours.muted) for name, seen in preview.phrases[:most]
            )
            parts[-4:-4] = [plain(f"Joins {len(preview.phrases):,} phrases", f"bold {colours.primary}"), joined]
        self.border_title = plain(f"Preview: {origin.title()}")
        self._body.update(lines(*parts))
