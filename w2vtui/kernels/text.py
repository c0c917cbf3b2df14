"""The per-token work of reading text. Unicode rules run in Python, once for each distinct piece."""

import numpy as np
from numba import int64, uint64
from numpy.typing import NDArray

from w2vtui.kernels.compiler import helper
from w2vtui.kernels.layout import Ints
from w2vtui.kernels.memory import eight_bytes, either, fetch_ahead
from w2vtui.kernels.rng import draw
from w2vtui.kernels.text_layout import (
    BREAKS,
    FLAGS,
    LINE,
    LINE_END,
    MARK_EVERY,
    MARKS,
    PADDING,
    PAUSE,
    RESERVED,
    RESERVED_PIECES,
    STOP,
)
from w2vtui.model.vocabulary import AFTER_PAUSE, DOCUMENT_START, SENTENCE_START

Bytes = NDArray[np.uint8]
Ids = NDArray[np.uint32]

_SEPARATORS = sum(1 << ord(character) for character in " \t\n\v\f\r\x1c\x1d\x1e\x1f")
_RESERVED = sum(1 << byte for byte in RESERVED_PIECES)
_NEWLINE = 10
_SHORT = 11  # bytes
_AHEAD = 16  # pieces; rare words' slots are far out in memory


@helper
def _split(text: Bytes, offsets: Ids, ends: Ids) -> int:
    """Find the pieces, without branches. A separator that has an id is a piece of its own."""
    opened = closed = was_plain = was_reserved = 0
    for at in range(uint64(len(text) - PADDING + 1)):
        byte = min(int64(text[at]), 63)
        plain, reserved = ~_SEPARATORS >> byte & 1, _RESERVED >> byte & 1
        offsets[uint64(opened)] = ends[uint64(closed)] = at
        opened += reserved | (plain & ~was_plain)
        closed += was_reserved | (was_plain & ~plain)
        was_plain, was_reserved = plain, reserved
    return closed


@helper
def _key(text: Bytes, start: int, length: int) -> tuple[int, int]:
    """96 bits: a short piece's own bytes and its length, or else a hash."""
    if length <= _SHORT:
        low = eight_bytes(text, start) & either(length < 8, (1 << 8 * (length & 7)) - 1, -1)
        return low, eight_bytes(text, start + 8) & (1 << 8 * max(length - 8, 0)) - 1 | length << 24
    low = eight_bytes(text, start + length - 8)
    for at in range(start, start + length - 8, 8):
        low = draw(low, 0) ^ eight_bytes(text, at)
    return low, (_SHORT + 1) << 24


@helper
def intern(text: Bytes, slots: Ints, arena: Bytes, starts: Ints, size: int, ids: Ids, offsets: Ids) -> tuple[int, int]:
    """Split text, which ends in PADDING spaces, into `ids`. Returns their number and the table's new size.

    `slots` is an open hash table of keys and ids. Piece n is kept in `arena` from starts[n], followed by a line end.
    """
    count, mask = _split(text, offsets, ids), len(slots) - 1
    for piece in range(uint64(count)):
        later = uint64(min(int64(piece) + _AHEAD, count - 1))
        low, high = _key(text, int64(offsets[later]), min(int64(ids[later]) - offsets[later], _SHORT))
        fetch_ahead(slots, 2 * (draw(low, high) & mask))
        start = int64(offsets[piece])
        length = ids[piece] - start
        low, high = _key(text, start, length)
        slot = uint64(draw(low, high) & mask)
        while slots[slot, 1]:
            if slots[slot, 0] == low and slots[slot, 1] >> 32 == high:
                if length <= _SHORT:
                    break
                known, same = starts[slots[slot, 1] & 0xFFFFFFFF], 0
                while same < length and arena[known + same] == text[start + same]:
                    same += 1
                if same == length and arena[known + same] == _NEWLINE:
                    break
            slot = uint64(int64(slot) + 1 & mask)
        if not slots[slot, 1]:
            slots[slot, 0], slots[slot, 1] = low, high << 32 | size
            for at in range(length):
                arena[starts[size] + at] = text[start + at]
            arena[starts[size] + length] = _NEWLINE
            starts[size + 1] = starts[size] + length + 1
            size += 1
        ids[piece] = slots[slot, 1] & 0xFFFFFFFF
    return count, size


@helper
def expand(
    pieces: Ids, starts: Ids, words: Ids, breaks_to_stop: int, state: Ints, counts: Ints, tokens: Ids, marks: Ints
) -> int:
    """Replace each piece by its words, flag and count them, and return their number.

    Piece n stands for words[starts[n] : starts[n + 1]]. Every so often a row of `marks` gets (token, piece, line).
    Each of `pieces` becomes the number of tokens before it.
    """
    flags, breaks, line = state[FLAGS], state[BREAKS], state[LINE]
    count = marked = 0
    for position in range(len(pieces)):
        if position % MARK_EVERY == 0:
            marks[marked, 0], marks[marked, 1], marks[marked, 2] = count, position, line
            marked += 1
        fetch_ahead(starts, pieces[uint64(min(position + _AHEAD, len(pieces) - 1))])
        piece, pieces[position] = pieces[position], count
        if piece == STOP:
            flags |= SENTENCE_START | DOCUMENT_START
        elif piece < RESERVED:
            breaks += 1
            line += piece == LINE_END
            flags |= SENTENCE_START if breaks >= breaks_to_stop else 0
        else:
            breaks = 0
            for at in range(starts[piece], starts[piece + np.uint32(1)]):
                word = words[at]
                if word == STOP:
                    flags |= SENTENCE_START
                elif word == PAUSE:
                    flags |= AFTER_PAUSE
                elif word >= RESERVED:
                    tokens[uint64(count)] = word - RESERVED | flags
                    counts[word] += 1
                    count += 1
                    flags = 0
    state[FLAGS], state[BREAKS], state[LINE], state[MARKS] = flags, breaks, line, marked
    return count
