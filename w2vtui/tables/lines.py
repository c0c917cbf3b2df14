"""The text of a table, by lines or in blocks. What was taken can be put back."""

import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO

from w2vtui import limits
from w2vtui.decoding import TextFile
from w2vtui.errors import W2VError

HEAD_LINES = 200


class Lines:
    def __init__(self, name: str, text: TextFile | IO[str], comment: re.Pattern[str] | None = None) -> None:
        self._name, self._text, self._comment = name, text, comment
        self.waiting: deque[str] = deque()
        self.head = list(islice(self, HEAD_LINES))
        self.put_back(self.head)

    def __iter__(self) -> Iterator[str]:
        while line := self.waiting.popleft() if self.waiting else self._rest_of_line():
            yield "\n" if self._comment and self._comment.match(line) else line

    def _rest_of_line(self) -> str:
        line = self._text.readline(limits.RECORD_CHARACTERS + 1)
        if len(line) > limits.RECORD_CHARACTERS:
            limit = f"{limits.RECORD_CHARACTERS:,}"
            raise W2VError(f"{self._name} has a line of over {limit} characters, the limit for a table.")
        return line

    def put_back(self, lines: Sequence[str]) -> None:
        self.waiting.extendleft(reversed(lines))

    def put_back_text(self, text: str) -> None:
        self.put_back(io.StringIO(text).readlines())

    def read(self, size: int) -> str:
        """Whole lines: those that wait, or else about so many characters."""
        if self.waiting:
            return "".join(self.waiting.popleft() for _ in range(len(self.waiting)))
        return self._text.read(size) + self._rest_of_line()
