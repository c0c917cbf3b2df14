"""Draws a Huffman tree from left to right, folding the branches that there is no room for."""

from w2vtui.training.toy import ToyText
from w2vtui.tui.lessons.sheet import Sheet

Path = tuple[int, ...]  # the turns from the root: 1 is up and -1 down


class TreeDrawing:
    def __init__(self, sheet: Sheet, text: ToyText, target: int, chances: list[float], width: int) -> None:
        """`chances` are those of the target's turns."""
        self._sheet, self._text, self._chances = sheet, text, chances
        self._paths = [tuple(int(sign) for sign in text.tree.path(word)[1]) for word in range(len(text.words))]
        self._path = self._paths[target]
        self._names, name_width = sheet.names(text.words)
        self._ends = self._unfolded(sheet.height)
        room = width - max(name_width + 3 + len(str(text.counts[0])), 10)
        self._stride = min(room // max(map(len, self._ends)), 14)
        spacing = 2 if 2 * len(self._ends) - 1 <= sheet.height else 1
        top = (sheet.height - (len(self._ends) - 1) * spacing - 1) // 2
        self._lines = {end: top + at * spacing for at, end in enumerate(sorted(self._ends, reverse=True))}

    def _unfolded(self, lines: int) -> list[Path]:
        """The target's forks open first, and then those nearest the root."""
        ends: list[Path] = [()]
        while len(ends) < lines and (folded := [end for end in ends if end not in self._paths]):
            fork = min(folded, key=lambda end: (not self._is_taken(end), len(end)))
            ends = [end for end in ends if end != fork] + [(*fork, 1), (*fork, -1)]
        return ends

    def _is_taken(self, path: Path) -> bool:
        return self._path[: len(path)] == path

    def _style(self, path: Path) -> str:
        return self._sheet.wanted if self._is_taken(path) else self._sheet.muted

    def draw(self) -> None:
        self._sheet.put(0, self._draw(()), ("●", self._style(())))

    def _draw(self, path: Path) -> int:
        """Gives the line on which its parent's branch arrives."""
        sheet, x = self._sheet, 1 + len(path) * self._stride
        if path in self._lines:
            self._draw_end(path, x)
            return self._lines[path]
        up, down = (*path, 1), (*path, -1)
        top, bottom = self._draw(up), self._draw(down)
        middle, turn = (top + bottom) // 2, self._is_taken(up) + 2 * self._is_taken(down)
        sheet.put(x, middle, (("┬┯┱" if middle == top else "┤┩┪")[turn], self._style(path)))
        for y in range(top, bottom + 1):
            branch = up if y < middle else down
            glyphs = "╭┏" if y == top else "╰┗" if y == bottom else "│┃"
            if y != middle:
                sheet.put(x, y, (glyphs[self._is_taken(branch)], self._style(branch)))
        for branch, y in ((up, top), (down, bottom)):
            is_taken, length = self._is_taken(branch), self._stride - 1
            label = f"{self._chances[len(path)]:.2f}" if is_taken and length >= 4 else ""
            sheet.put(x + 1, y, (label.center(length, "━" if is_taken else "─"), self._style(branch)))
        return middle

    def _draw_end(self, path: Path, x: int) -> None:
        sheet, y = self._sheet, self._lines[path]
        if path not in self._paths:
            sheet.put(
                x, y, (f" {sum(other[: len(path)] == path for other in self._paths)} words", f"italic {sheet.muted}")
            )
            return
        word = self._paths.index(path)
        style = f"reverse {sheet.wanted}" if path == self._path else ""
        sheet.put(x, y, (f" {self._names[word]} ", style), (f"×{self._text.counts[word]}", sheet.muted))
