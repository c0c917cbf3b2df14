"""The list of things to train on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.text import Text
from textual import events
from textual.widgets.option_list import Option

from w2vtui.corpus.samples import samples
from w2vtui.files.catalog import CATALOG
from w2vtui.files.preferences import recall_list
from w2vtui.tui.options import Options
from w2vtui.tui.text import palette, plain
from w2vtui.tui.typed_paths import is_folder, shortened

_SAMPLES, _WIDEST_LABEL = "Or try a sample", 28


@dataclass(frozen=True)
class Source:
    section: str
    label: str
    names: tuple[str, ...]  # as `train` takes them; for a stopped run, its file
    detail: str = ""
    kind: str = "corpus"  # or stopped, browse, downloads


BROWSE = Source("", "Browse…", ("",), "Look through your folders.", "browse")
DOWNLOADS = Source("", "Download…", ("", ""), "Wikipedia, or word vectors that others have trained.", "downloads")


def source_of(names: Sequence[str], section: str = "Chosen") -> Source:
    if len(names) == 1 and names[0] in CATALOG:
        return Source(section, names[0], tuple(names), CATALOG[names[0]].description)
    path = Path(names[0])
    more = f" and {len(names) - 1} more" if len(names) > 1 else ""
    label = f"{path.name}/" if is_folder(path) else path.name
    place = f"in {shortened(path.parent)}" if path.is_absolute() else ""
    return Source(section, label + more, tuple(names), place)


def usual_sources() -> list[Source]:
    return [
        *(source_of([path], "Recent") for path in recall_list("corpora") if Path(path).exists()),
        *(Source(_SAMPLES, name, (name,), sample.description) for name, sample in samples().items()),
        *(source_of([name], _SAMPLES) for name, entry in CATALOG.items() if entry.kind == "corpus" and entry.is_here),
        BROWSE,
        DOWNLOADS,
    ]


class CorpusList(Options, can_focus=False):
    """Texts to choose from. The box above it keeps the focus, so that a path can be typed at any time."""

    def __init__(self) -> None:
        super().__init__(compact=True)
        self._sources: list[Source | None] = []

    @property
    def source(self) -> Source | None:
        return None if self.highlighted is None else self._sources[self.highlighted]

    def show(self, sources: list[Source], chosen: tuple[str, ...] | None = None) -> None:
        colours = palette(self)
        options = []
        section = ""
        width = min(max(plain(source.label).cell_len for source in sources), _WIDEST_LABEL)
        self._sources = []
        for source in sources:
            if source.section not in (section, ""):
                options.append(Option(plain(section := source.section), disabled=True))
                self._sources.append(None)
            label = plain(source.label, "" if source.section else colours.primary)
            # A long name of one's own must not push the samples' descriptions off the screen.
            label.pad_right(max(0, (min(width, 11) if source.section in (_SAMPLES, "") else width) - label.cell_len))
            options.append(Option(Text.assemble("  ", label, "  ", plain(source.detail, colours.muted))))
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
