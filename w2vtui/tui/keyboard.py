"""Reading the keyboard and the mouse. Any error in Textual's decoder or parser would end the app."""

import codecs
from collections.abc import Iterable, Iterator
from functools import partial
from importlib import import_module

from textual import events
from textual._xterm_parser import BRACKETED_PASTE_END, BRACKETED_PASTE_START, XTermParser
from textual.keys import Keys
from textual.message import Message

from w2vtui import system

_LARGEST_SCREEN = 10**6  # cells


class TolerantParser(XTermParser):
    _pasted: str | None = None  # so far, during a paste

    def feed(self, data: str) -> Iterator[Message]:
        """A paste is kept whole. Textual would take whatever follows an escape code in it for keys."""
        while data:
            if self._pasted is None:
                typed, start, data = data.partition(BRACKETED_PASTE_START)
                if typed:
                    yield from filter(_is_possible, super().feed(typed))
                self._pasted = "" if start else None
            else:
                pasted, end, data = (self._pasted + data).partition(BRACKETED_PASTE_END)
                self._pasted = None if end else pasted
                if end:
                    yield events.Paste(pasted.replace("\0", ""))

    def _sequence_to_key_events(self, sequence: str, alt: bool = False) -> Iterable[events.Key]:
        try:
            return list(super()._sequence_to_key_events(sequence, alt))
        except (ValueError, OverflowError):  # its numbers name no character
            return [events.Key(Keys.Ignore, sequence)]

    def parse_mouse_code(self, code: str) -> Message | None:
        try:
            return super().parse_mouse_code(code)
        except ZeroDivisionError:  # the terminal gave its size as 0
            return None


def _is_possible(message: Message) -> bool:
    return not isinstance(message, events.Resize) or 0 < message.size.area <= _LARGEST_SCREEN


def tolerate_any_input() -> None:
    """Textual's drivers make their decoder and parser in a thread, and take neither as an argument."""
    driver = import_module("textual.drivers.win32" if system.IS_WINDOWS else "textual.drivers.linux_driver")
    vars(driver).update(
        XTermParser=TolerantParser,
        getincrementaldecoder=lambda encoding: partial(codecs.getincrementaldecoder(encoding), errors="replace"),
    )
