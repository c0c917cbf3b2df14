"""The terminal: reading whatever it sends, drawing nothing harmful on it, and outliving it for long enough to save."""

import codecs
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib import import_module
from typing import Any, TextIO

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual._xterm_parser import BRACKETED_PASTE_END, BRACKETED_PASTE_START, XTermParser
from textual.color import Color
from textual.filter import LineFilter
from textual.keys import Keys
from textual.message import Message

from w2vtui import system
from w2vtui.display import printable

_LARGEST_SCREEN = 10**6  # cells


def screen() -> TextIO | None:
    """Either of the output streams may have been sent to a file."""
    return next((stream for stream in (sys.__stderr__, sys.__stdout__) if stream and stream.isatty()), None)


def is_gone() -> bool:
    """The app starts only on a terminal, and one that has hung up no longer counts as such."""
    return not os.isatty(0)


class _Forgiving:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._stream.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def forgiving_output() -> Iterator[None]:
    """Textual draws from a thread. If a write killed it, the app would block on its queue."""
    streams = {name: getattr(sys, name) for name in ("__stdout__", "__stderr__")}  # it measures one, and draws on one
    stream = screen()
    assert stream
    vars(sys).update(dict.fromkeys(streams, _Forgiving(stream)))
    try:
        yield
    finally:
        vars(sys).update(streams)
        if is_gone():  # or Python would fail as it flushes at exit
            for descriptor in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


class TolerantParser(XTermParser):
    """Any error in Textual's decoder or parser would end the app."""

    _pasted: str | None = None  # so far, during a paste

    def feed(self, data: str) -> Iterator[Message]:
        """A paste is kept whole. Textual would take whatever follows an escape code in it for keys."""
        while data:
            if self._pasted is None:
                typed, start, data = data.partition(BRACKETED_PASTE_START)
                if typed:
                    # Until the app has taken over the terminal, that turns Enter into a line feed.
                    typed = typed.replace("\r\n", "\r").replace("\n", "\r")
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


def _harmless(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(sign if printable(sign) == sign else "\ufffd" * cell_len(sign) for sign in text)


class DropControls(LineFilter):
    """A text box draws its value as it is, and that may be a paste or a file's name. The line keeps its width."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(_harmless(text), style, control) for text, style, control in segments]


class EnsureStyle(LineFilter):
    """Textual's monochrome filter fails on a segment with no style, which a widget's own lines may hold."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style or Style.null(), control) for text, style, control in segments]


@cache
def line_filters(no_color: bool) -> list[LineFilter]:
    """A line caches its result for each filter, so they are made once."""
    return [DropControls(), EnsureStyle()] if no_color else [DropControls()]
