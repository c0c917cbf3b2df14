"""The list of things to train on."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.widgets.option_list import Option

from w2vtui.tui.options import Options
from w2vtui.tui.text import palette, plain


@dataclass(frozen=True)
class Source:
    section: str
    label: str
    names: tuple[str, ...]  # as `train` takes them; for a stopped run, its file
    detail: str = ""
    kind: str = "corpus"


def recent(path: str, section: str = "Recent") -> Source:
    return Source(section, Path(path).name + "/" * Path(path).is_dir(), (path,), str(Path(path).parent))


class CorpusList(Options):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "screen.train", "Train")]

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = "Corpus"
        self._sources: list[Source | None] = []

    @property
    def source(self) -> Source | None:
        return None if self.highlighted is None else self._sources[self.highlighted]

    def show(self, sources: list[Source], chosen: tuple[str, ...] | None = None) -> None:
        colours, options, section = palette(self), [], ""
        width = min(max(plain(source.label).cell_len for source in sources), 16)
        self._sources = []
        for source in sources:
            if source.section != section:
                options.append(Option(plain(section := source.section, "bold"), disabled=True))
                self._sources.append(None)
            label = plain(source.label)
            label.pad_right(max(0, width - label.cell_len))
            options.append(Option(Text.assemble(" ", label, "  ", plain(source.detail, colours.muted))))
            self._sources.append(source)
        self.set_options(options)
        self.highlighted = next((at for at, source in enumerate(self._sources) if source and source.names == chosen), 1)

    async def on_click(self, event: events.Click) -> None:
        """One click only previews."""
        if event.chain == 2 and "option" in event.style.meta:
            await self.run_action("screen.train")
