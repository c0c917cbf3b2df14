"""Draws the map of documents, on which one is selected."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import BindingType
from textual.color import Color, Gradient
from textual.message import Message

from w2vtui.analysis.document_map import DocumentMap
from w2vtui.tui.keys import key
from w2vtui.tui.text import palette, plain
from w2vtui.tui.widgets.canvas import Canvas
from w2vtui.tui.widgets.plane_view import GROUP_MARKS, PlaneView, Viewport, cells_of, shortened

_SCALE = Gradient.from_colors("#3b6fe0", "#21a6a0", "#7ab317", "#e0a000", "#e8442e")  # clear on dark and on light
_CELLS_FOR_A_LABEL = 150
_LONGEST_LABEL = 26


class DocumentMapView(PlaneView):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("next", "select(1)", "Next document", "On the map: select the next document in view"),
        key("previous", "select(-1)", "Previous document", show=False),
    ]

    @dataclass
    class Selected(Message):
        document: int

    def __init__(self) -> None:
        super().__init__()
        self.drawn: DocumentMap | None = None
        self.selected: int | None = None  # a document
        self._in_view: list[int] = []  # documents
        self._documents_at: dict[tuple[int, int], int] = {}  # by cell

    def show(self, drawn: DocumentMap) -> None:
        """New colours keep the zoom."""
        is_same = self.drawn is not None and self.drawn.places is drawn.places
        self.drawn = drawn
        self._move(self.viewport if is_same else Viewport())

    def say(self, message: str) -> None:
        self.drawn = None
        super().say(message)

    def select(self, document: int) -> None:
        self.selected = document
        self.draw_again()

    def _label_border(self) -> None:
        if drawn := self.drawn:
            shown = len(drawn.documents)
            title = f"Map of {shown:,} of {drawn.total:,}, drawn at random" if shown < drawn.total else "Map"
            self.border_title = plain(f"{title}, by {drawn.field}" if drawn.field else title)
            zoom = f"  ×{self.viewport.zoom:.1f}" if self.viewport.zoom > 1 else ""
            self.border_subtitle = f"neighbours are alike; long distances mean little{zoom}"

    def _looks(self, drawn: DocumentMap) -> list[tuple[str, str]]:
        """Each group's mark and style, and last those of a document with no value."""
        colours, groups = palette(self), range(max(len(drawn.legend), 1))
        if drawn.is_ordered:
            shades: list[Color] = [_SCALE.get_color(at / max(len(groups) - 1, 1)) for at in groups]
            looks = [(GROUP_MARKS[3 * at // len(groups)], shade.hex6) for at, shade in enumerate(shades)]
        else:
            inks = colours.series  # each round of them moves on to other marks
            looks = [
                (GROUP_MARKS[sum(divmod(at, len(inks))) % len(GROUP_MARKS)], inks[at % len(inks)]) for at in groups
            ]
        return [*looks, ("·", colours.muted)]

    def _legend(self, drawn: DocumentMap, looks: list[tuple[str, str]], width: int, most: int) -> list[Text]:
        """As many entries as fit so many lines. A scale that does not fit is named at its ends."""
        names = dict(enumerate(drawn.legend)) | ({-1: f"no {drawn.field}"} if (drawn.groups < 0).any() else {})
        entries = [Text.assemble(looks[at], " ", shortened(name, _LONGEST_LABEL)) for at, name in names.items()]
        lines = [Text()] if entries else []
        for at, entry in enumerate(entries):
            rest = f" and {len(entries) - at} more"
            spare = len(rest) if len(lines) == most and at + 1 < len(entries) else 0
            if lines[-1].cell_len + entry.cell_len + 2 + spare <= width:
                lines[-1] += Text(" ") + entry + " "
            elif len(lines) < most:
                lines.append(Text(" ") + entry + " ")
            elif drawn.is_ordered:
                scale = Text.assemble(*looks[:-1])
                return [
                    Text(" ").join(
                        [Text(), plain(drawn.legend[0]), scale, plain(drawn.legend[-1]), *entries[len(drawn.legend) :]]
                    )
                ]
            else:
                lines[-1].append(rest, palette(self).muted)
                break
        return lines

    def draw(self, width: int, height: int) -> list[Text]:
        if (drawn := self.drawn) is None:
            return self._message_lines(width, height)
        looks = self._looks(drawn)
        legend = self._legend(drawn, looks, width, max(height // 10, 1))
        height = max(height - len(legend), 1)
        documents: list[int] = drawn.documents.tolist()
        points = list(range(len(documents)))
        spots = (
            np.floor(cells_of(drawn.places.astype(float), points, width, height, self.viewport)).astype(int).tolist()
        )
        points = [at for at in points if 0 <= spots[at][0] < width and 0 <= spots[at][1] < height]
        self._in_view = [documents[at] for at in points]
        self._documents_at = {}
        canvas = Canvas(width, height)

        def put(point: int, x: int, text: str, style: str) -> None:
            if canvas.is_free(x, y := spots[point][1], cell_len(text)):
                canvas.put(x, y, (text, style))
                self._documents_at |= {(x + at, y): documents[point] for at in range(cell_len(text))}

        def label(point: int, text: str, style: str) -> bool:
            (x, y), size = spots[point], cell_len(text) + 2
            left = next((left for left in (x + 1, x - size) if canvas.is_free(left, y, size)), None)
            if left is not None:
                put(point, left, f" {text} ", style)
            return left is not None

        for point in (at for at in points if documents[at] == self.selected):
            mark, style = looks[drawn.groups[point]]
            put(point, spots[point][0], mark, f"bold reverse {style}")
            label(point, shortened(drawn.labels[point], max(width // 2 - 3, 4)), f"bold reverse {style}")
        points = np.random.default_rng(0).permutation(points).tolist()  # so that no group hides the others
        for point in points:
            put(point, spots[point][0], *looks[drawn.groups[point]])
        room = width * height // _CELLS_FOR_A_LABEL
        for point in (at for at in points if documents[at] != self.selected):
            if room and self._documents_at[spots[point][0], spots[point][1]] == documents[point]:
                room -= label(point, shortened(drawn.labels[point], _LONGEST_LABEL), palette(self).muted)
        return [*canvas.rows(), *legend]

    def action_select(self, step: int) -> None:
        if documents := self._in_view:
            at = documents.index(self.selected) + step if self.selected in documents else 0
            self.post_message(self.Selected(documents[at % len(documents)]))

    def on_click(self, event: events.Click) -> None:
        place = event.get_content_offset(self)
        if self.drawn and place is not None and place in self._documents_at and not self._dragged:
            self.post_message(self.Selected(self._documents_at[place]))
