"""Gathers the text between tags, so that each word stays on the line where its file has it."""

from w2vtui.tokenizers import SOFT_BREAK

_FILLER = "\xa0"  # no token, but it keeps two line ends from ending a sentence


class Prose:
    def __init__(self) -> None:
        self.fed = 1  # the line that the parser is being given
        self._line = 1  # that of the next text, which a parser may hold back for some lines
        self.restart()

    def restart(self) -> None:
        """For a new document."""
        self._pieces: list[str] = []
        self._written = 1
        self._is_apart, self._breaks = True, 2  # what lies between the last word and the next

    def tag(self) -> None:
        self._line = max(self.fed, self._written)

    def end_line(self) -> None:
        self._is_apart, self._breaks = True, self._breaks + 1

    def end_block(self) -> None:
        self._is_apart, self._breaks = True, 2

    def join(self) -> None:
        """The last word goes on."""
        self._is_apart = self._breaks > 0

    def add(self, text: str, keeps_lines: bool = False) -> None:
        for number, line in enumerate(text.split("\n")):
            if number:
                self._line = min(self._line + 1, self.fed + 1)  # &#10; is no line of the file
                self._is_apart, self._breaks = True, self._breaks + keeps_lines
            self._is_apart |= line[:1].isspace()
            words = line.split()
            if words and not self._is_apart:
                self._pieces.append(words.pop(0))
            if words:
                self._pieces += [self._gap(), " ".join(words)]
                self._is_apart, self._breaks = False, 0
            self._is_apart |= line[-1:].isspace()

    def _gap(self) -> str:
        line_ends, self._written = "\n" * (self._line - self._written), self._line
        if self._breaks > 1:
            return line_ends + 2 * SOFT_BREAK
        return _FILLER.join(line_ends) or (SOFT_BREAK if self._breaks else " ")

    def take(self) -> str:
        text, self._pieces = "".join(self._pieces), []
        return text
