"""The text of a table, by lines or in blocks. What was taken can be put back."""

import io
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO

from w2vtui import limits
from w2vtui.errors import W2VError

HEAD_LINES = 200


class Lines:
    def __init__(self, name: str, text: IO[str]) -> None:
        self._name, self._text = name, text
        self.waiting: deque[str] = deque()
        self.count = 0  # taken so far
        self.head = list(islice(self, HEAD_LINES))
        self.put_back(self.head)

    def __iter__(self) -> Iterator[str]:
        while line := self.waiting.popleft() if self.waiting else self._rest_of_line():
            self.count += 1
            if "\0" in line:
                if 4 * line.count("\0") > len(line):  # as in UTF-16 that is read as something else
                    raise UnicodeError("zero bytes")
                raise W2VError(f"{self._name} has a zero byte on line {self.count:,}.", "Text has none: delete it.")
            yield line

    def _rest_of_line(self) -> str:
        line = self._text.readline(limits.RECORD_CHARACTERS + 1)
        if len(line) > limits.RECORD_CHARACTERS:
            limit = f"{limits.RECORD_CHARACTERS:,}"
            raise W2VError(f"{self._name} has a line of over {limit} characters, the limit for a table.")
        return line

    def put_back(self, lines: Sequence[str]) -> None:
        self.count -= len(lines)
        self.waiting.extendleft(reversed(lines))

    def put_back_text(self, text: str) -> None:
        self.put_back(io.StringIO(text).readlines())

    def read(self, size: int) -> str:
        """Whole lines: those that wait, or else about so many characters."""
        if self.waiting:
            text = "".join(self.waiting.popleft() for _ in range(len(self.waiting)))
        else:
            text = self._text.read(size) + self._rest_of_line()
        self.count += text.count("\n") + (text[-1:] not in "\n")
        return text
