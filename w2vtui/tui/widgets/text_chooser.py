"""Setup's one question: a box for a path, above the samples or what the path could go on with."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Label
from textual.widgets.option_list import Option

from w2vtui.corpus.samples import samples
from w2vtui.files.catalog import CATALOG
from w2vtui.files.preferences import recall_list
from w2vtui.tui import typed_paths
from w2vtui.tui.options import Options
from w2vtui.tui.path_box import PathBox
from w2vtui.tui.text import content
from w2vtui.tui.typed_paths import is_folder, shortened

_SAMPLES = "Or try a sample"
_WIDEST_LABEL = 28
_PAGE_KEYS = "12345q? "


@dataclass(frozen=True)
class TextChoice:
    """Something that Enter can act on: a text, a stopped run, or a way to find a text."""

    section: str
    label: str
    names: tuple[str, ...]  # as `train` takes them; for a stopped run, its file
    detail: str = ""
    kind: str = "corpus"  # or stopped, browse, downloads


BROWSE = TextChoice("", "Browse…", ("",), "Look through your folders.", "browse")
DOWNLOADS = TextChoice("", "Download…", ("", ""), "Wikipedia, or word vectors that others have trained.", "downloads")


def choice_of(names: Sequence[str], section: str = "Chosen") -> TextChoice:
    if len(names) == 1 and names[0] in CATALOG:
        return TextChoice(section, names[0], tuple(names), CATALOG[names[0]].description)
    path = Path(names[0])
    more = f" and {len(names) - 1} more" if len(names) > 1 else ""
    label = f"{path.name}/" if is_folder(path) else path.name
    place = f"in {shortened(path.parent)}" if path.is_absolute() else ""
    return TextChoice(section, label + more, tuple(names), place)


def usual_choices() -> list[TextChoice]:
    return [
        *(choice_of([path], "Recent") for path in recall_list("corpora") if Path(path).exists()),
        *(TextChoice(_SAMPLES, name, (name,), sample.description) for name, sample in samples().items()),
        *(choice_of([name], _SAMPLES) for name, entry in CATALOG.items() if entry.kind == "corpus" and entry.is_here),
        BROWSE,
        DOWNLOADS,
    ]


class CorpusList(Options, can_focus=False):
    """Texts to choose from. The box above it keeps the focus, so that a path can be typed at any time."""

    def __init__(self) -> None:
        super().__init__(compact=True)
        self._sources: list[TextChoice | None] = []

    @property
    def source(self) -> TextChoice | None:
        return None if self.highlighted is None else self._sources[self.highlighted]

    def show(self, sources: list[TextChoice], chosen: tuple[str, ...] | None = None) -> None:
        width = min(max(content(source.label).cell_length for source in sources), _WIDEST_LABEL)
        options = []
        section = ""
        self._sources = []
        for source in sources:
            if source.section not in (section, ""):
                section = source.section
                options.append(Option(content(section), disabled=True))
                self._sources.append(None)
            label = content(source.label, "" if source.section else "$primary")
            # A long name of one's own must not push the samples' descriptions off the screen.
            column = min(width, 11) if source.section in (_SAMPLES, "") else width
            label = label.pad(2, max(column - label.cell_length, 0) + 2)
            options.append(Option(label + content(source.detail, "$foreground 75%")))
            self._sources.append(source)
        self.set_options(options)
        self.highlighted = next((at for at, source in enumerate(self._sources) if source and source.names == chosen), 1)

    def watch_highlighted(self, highlighted: int | None) -> None:
        super().watch_highlighted(highlighted)
        if highlighted == 1:  # with its heading
            self.scroll_home(animate=False)

    async def on_click(self, event: events.Click) -> None:
        """One click only previews."""
        if event.chain == 2 and "option" in event.style.meta:
            await self.run_action("screen.train")


class _FirstBox(PathBox):
    """The path box. While it is empty the page keys work, except those that begin the name of something here."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "Train"),
        Binding("down", "browse(1)", "Choose", key_display="↑↓"),
        Binding("left", "sideways(-1)", "Left", show=False),
        Binding("right", "sideways(1)", "Right", show=False),
    ]

    is_pasted = False

    def lets_through(self, character: str | None) -> bool:
        if character is None or character not in _PAGE_KEYS or self.value:
            return False
        return character == " " or not self.matches(character)  # a path is stripped, so a space matches every name

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return super().check_consume_key(key, character) and not self.lets_through(character)

    def on_key(self, event: events.Key) -> None:
        self.is_pasted &= not (event.is_printable or event.key == "backspace")
        if self.lets_through(event.character):
            event.prevent_default()

    def paste(self, text: str) -> None:
        super().paste(text)
        self.is_pasted = True

    def show_matches(self, typed: str) -> None:
        if typed:
            super().show_matches(typed)

    async def action_sideways(self, step: int) -> None:
        await self.run_action(f"cursor_{'left' if step < 0 else 'right'}" if self.value else f"screen.preset({step})")


class TextChooser(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = "Which text should it learn from?"
        self.box = _FirstBox(placeholder="Type or paste the path of your own file or folder")
        self.corpora = CorpusList()
        self.box.listing.display = False

    def compose(self) -> ComposeResult:
        with Horizontal(id="path-line"):
            yield Label("❯", id="path-prompt")
            yield self.box
        yield self.corpora
        yield self.box.listing

    @property
    def source(self) -> TextChoice | None:
        """What Enter would train. None while what is typed names nothing."""
        if not (typed := self.box.value.strip()):
            return self.corpora.source
        if paths := typed_paths.existing_paths(self.box.value):
            return choice_of([str(path) for path in paths], "Typed")
        is_known = typed in samples() or (typed in CATALOG and CATALOG[typed].is_here)
        return choice_of([typed], "Typed") if is_known else None

    def browse(self) -> None:
        self.box.put(typed_paths.shortened(typed_paths.here()).rstrip(os.sep) + os.sep)
        self.box.focus()

    def on_input_changed(self) -> None:
        is_typing = bool(self.box.value.strip())
        if is_typing == self.corpora.display:
            self.corpora.display = not is_typing
            self.box.listing.display = is_typing
            self.refresh_bindings()
        self._explain_keys(self.box.has_focus)

    def on_descendant_focus(self) -> None:
        self._explain_keys(True)

    def on_descendant_blur(self) -> None:
        self._explain_keys(False)

    def _explain_keys(self, has_focus: bool) -> None:
        if not has_focus:
            self.border_subtitle = "/ goes back to the box"
        elif self.box.value:
            self.border_subtitle = "tab completes · ctrl+u clears · esc, then 1–5 for the pages"
        else:
            self.border_subtitle = "" if all(map(self.box.lets_through, _PAGE_KEYS)) else "esc, then 1–5 or q"
