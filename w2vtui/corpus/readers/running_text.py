"""Joins the bits of text that lie between a format's tags into words, lines and paragraphs."""

import re
import sys

from w2vtui.corpus.readers.base import NEXT_PARAGRAPH
from w2vtui.tokenizers import SOFT_BREAK

_FILLER = "\xa0"  # no token, but it keeps two line ends from ending a sentence
_LINE, _BLOCK = 1, 2  # kinds of break
_NOTE_MARK = re.compile(r"\[.*\]|[\d\s,;()*†‡§¶–−-]*[\d*†‡§¶][\s,;)]*")
_POWER = re.compile(r"(?:\b(?![aI])[^\W\d]|\b[kcdmµμn]m|\bft)[23]\Z")  # m², R²
_LAST_WORD, _FIRST_WORD = re.compile(r"(?<![\w'’])[\w'’]+\Z"), re.compile(r"[\w'’]*")
_HYPHENS = ("-", "\xad", "‐", "¬", "⸗")


class RunningText:
    """Each word stays on the line where its file has it or, `by_paragraph`, each block is a line."""

    def __init__(self, by_paragraph: bool = False) -> None:
        self._by_paragraph = by_paragraph
        self.last_line = sys.maxsize  # that the text can have reached, since &#10; is no line of the file
        self._line = 1  # of the next text
        self.restart()

    def restart(self) -> None:
        """For a new document."""
        self._pieces: list[str] = []
        self._raised: list[str] | None = None
        self._written = 0  # the line of the last word
        self._is_apart, self._break = True, _BLOCK  # what lies between the last word and the next
        self._is_spoilt = False

    def go_to(self, line: int) -> None:
        self._line = max(line, self._written)

    def pass_over(self, text: str) -> None:
        self._line += text.count("\n")

    def break_line(self) -> None:
        self._is_apart, self._break = True, max(self._break, _LINE)

    def end_line(self) -> None:
        """Twice ends a block."""
        self._is_apart, self._break = True, min(self._break + 1, _BLOCK)

    def end_block(self) -> None:
        self.end_raised()
        self._is_spoilt = False
        self._is_apart, self._break = True, _BLOCK

    def wrap(self, is_within_word: bool) -> None:
        """A printed line ends. The tokenizer mends a word that is broken at a hyphen."""
        if self._pieces and not self._break and self._pieces[-1].endswith(_HYPHENS):
            self._pieces[-1] = self._pieces[-1][:-1] + "-"
            self.break_line()
        else:
            self._is_apart = self._break > 0 or not is_within_word

    def spoil_word(self) -> None:
        """Letters are missing here, so those around them are no word."""
        while self._pieces and not self._is_apart:  # inline tags may have cut it into several pieces
            last = self._pieces.pop()
            if kept := _LAST_WORD.sub("", last):
                self._pieces.append(kept)
                break
        self._is_spoilt = True

    def begin_raised(self) -> None:
        self._raised = self._raised or []

    def end_raised(self) -> None:
        """Raised text is part of its word, as in 19th, unless it is the mark of a note."""
        if self._raised is None:
            return
        text, self._raised = "".join(self._raised), None
        before = "" if self._is_apart else "".join(self._pieces[-3:])[-4:]
        if _NOTE_MARK.fullmatch(text.strip()[:200]) and not _POWER.search(before + text[:2]):
            self.pass_over(text)
            text = " "
        self.add(text)

    def add(self, text: str, keeps_lines: bool = False) -> None:
        if self._raised is not None:
            self._raised.append(text)
            return
        if self._is_spoilt:
            text = _FIRST_WORD.sub("", text, count=1)
            self._is_spoilt = not text
        for number, line in enumerate(text.split("\n")):
            if number:
                self._line = min(self._line + 1, self.last_line)
                self._is_apart = True
                if keeps_lines:
                    self.end_line()
            self._is_apart |= line[:1].isspace()
            words = line.split()
            if words and not self._is_apart:
                self._pieces.append(words.pop(0))
            if words:
                self._pieces += [self._gap(), " ".join(words)]
                self._is_apart, self._break = False, 0
            self._is_apart |= line[-1:].isspace()

    def _gap(self) -> str:
        is_first = not self._written
        line_ends, self._written = self._line - max(self._written, 1), self._line
        if self._by_paragraph:
            return " " if is_first else (" ", SOFT_BREAK, NEXT_PARAGRAPH)[self._break]
        if self._break == _BLOCK:
            return "\n" * line_ends + 2 * SOFT_BREAK
        return _FILLER.join("\n" * line_ends) or (SOFT_BREAK if self._break else " ")

    def take(self) -> str:
        text, self._pieces = "".join(self._pieces), []
        return text
