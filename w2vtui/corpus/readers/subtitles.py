"""Subtitles and captions: SubRip and WebVTT."""

import html
import re
from collections import Counter
from collections.abc import Iterator

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from w2vtui.bounded.child import step
from w2vtui.corpus.readers.base import ExtractedText, UnpackedFile, UnreadableError, in_parts, one_line
from w2vtui.corpus.readers.running_text import RunningText

_STYLE = re.compile(r"\{\\[^{}]*\}|<rt>[^<]*")  # such as {\an8}, and ruby
_TAG = re.compile(r"<[/\w][^<>]*>")
_BEFORE_FIRST = re.compile(r"\A(?:.*\n){0,20}?(?=[\d:,. ]+-->)")
_SOUND = re.compile(r"\[[^\[\]]*\]")  # [Music]


def _captions(source: UnpackedFile) -> list[webvtt.Caption]:
    content = source.text().read().lstrip()
    step(source.name, len(content))
    is_vtt = content.startswith("WEBVTT")
    if not is_vtt:  # players pass over a title above the first caption, and spaces after its number
        content = _BEFORE_FIRST.sub(r"1\n", content, count=1)
    try:
        captions = webvtt.from_buffer(content.split("\n"), "vtt" if is_vtt else "srt").captions if content else []
    except (MalformedFileError, MalformedCaptionError):
        raise UnreadableError("neither SubRip nor WebVTT", "If it is plain text, add --read-as text.") from None
    source.report.left_out["caption (empty, or with a broken time)"] += max(content.count(" --> ") - len(captions), 0)
    return captions


def _spoken(captions: list[webvtt.Caption], left_out: Counter[str]) -> Iterator[str]:
    """Rolling captions show each line again, above the next."""
    text = RunningText()
    shown: list[str] = []
    shown_until = ""
    for number, caption in enumerate(captions, 1):
        plain, sounds = _SOUND.subn(" ", html.unescape(_TAG.sub("", _STYLE.sub("", caption.raw_text))))
        lines = list(filter(None, map(one_line, plain.split("\n"))))
        # After a pause, the very same caption has been said again.
        most = min(len(shown), len(lines) - (caption.start > shown_until), 4)
        repeated = next((count for count in range(most, 0, -1) if shown[-count:] == lines[:count]), 0)
        left_out["line (of rolling captions, shown again)"] += repeated
        left_out["sound (in a caption's brackets)"] += sounds
        shown, shown_until = lines, caption.end
        text.go_to(number)
        for line in lines[repeated:]:
            text.add(f" {line} ")
    yield text.take()


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    yield ExtractedText(in_parts(_spoken(_captions(source), source.report.left_out)), unit="caption")
