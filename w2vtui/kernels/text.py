"""The per-token work of reading text. Unicode rules run in Python, once for each distinct piece."""

import numpy as np
from numpy.typing import NDArray

from w2vtui.kernels.compiler import Kernel
from w2vtui.kernels.layout import Ints
from w2vtui.vocabulary import DOCUMENT_START, SENTENCE_START

Bytes = NDArray[np.uint8]
Ids = NDArray[np.uint32]

# Three separators have ids of their own: a line's end, a line break that the source file does not count (inside a
# JSON string), and the end of a record or sentence.
LINE_END, SOFT_BREAK, STOP, RESERVED = 0, 1, 2, 3
FLAGS, BREAKS, LINE, MARKS = 0, 1, 2, 3  # places in the state of `expand`
MARK_EVERY = 128
_SEPARATORS = sum(1 << ord(character) for character in " \t\n\v\f\r\x1c\x1d\x1e\x1f")
_NEWLINE, _VERTICAL_TAB, _RECORD_SEPARATOR = 10, 11, 30


@Kernel
def intern(
    text: Bytes, slots: NDArray[np.uint64], arena: Bytes, starts: Ints, size: int, ids: Ids, offsets: Ids
) -> tuple[int, int]:
    """Split text, which ends in a separator, into `ids`. Returns their number and the table's new size.

    `slots` is an open hash table of (key, id). A key is the piece itself if that fits in seven bytes, and otherwise
    a hash. Piece n is kept in `arena` from starts[n], followed by a line end.
    """
    one, mask = np.uint64(1), np.uint64(len(slots) - 1)
    count = at = np.uint64(0)
    while at < np.uint64(len(text)):
        start, key, byte = at, one, text[at]
        while byte > 32 or not _SEPARATORS >> byte & 1:
            key = (key << np.uint64(8) | key >> np.uint64(56)) + np.uint64(byte)
            at += one
            byte = text[at]
        length = at - start
        if length:
            if length > 7:
                key = np.uint64(0)
                for position in range(start, at):
                    key = (key + np.uint64(text[position])) * np.uint64(0x100000001B3)
                key |= np.uint64(1 << 63)
            slot = key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32) & mask
            while slots[slot, 0]:
                if slots[slot, 0] == key:
                    if length <= 7:
                        break
                    known = np.uint64(starts[slots[slot, 1]])
                    same = np.uint64(0)
                    while same < length and arena[known + same] == text[start + same]:
                        same += one
                    if same == length and arena[known + same] == _NEWLINE:
                        break
                slot = slot + one & mask
            if not slots[slot, 0]:
                slots[slot, 0], slots[slot, 1] = key, size
                end = starts[size]
                for position in range(start, at):
                    arena[end] = text[position]
                    end += 1
                arena[end] = _NEWLINE
                size += 1
                starts[size] = end + 1
            ids[count], offsets[count] = slots[slot, 1], start
            count += one
        if byte == _NEWLINE or byte == _VERTICAL_TAB or byte == _RECORD_SEPARATOR:  # noqa: SIM109
            ids[count] = LINE_END if byte == _NEWLINE else SOFT_BREAK if byte == _VERTICAL_TAB else STOP
            offsets[count] = at
            count += one
        at += one
    return np.int64(count), size  # type: ignore[return-value]


@Kernel
def expand(
    pieces: Ids, starts: Ids, words: Ids, breaks_to_stop: int, state: Ints, counts: Ints, tokens: Ids, marks: Ints
) -> int:
    """Replace each piece by its words, flag and count them, and return their number.

    Piece n stands for words[starts[n] : starts[n + 1]]. Every so often a row of `marks` gets (token, piece, line).
    """
    flags, breaks, line = state[FLAGS], state[BREAKS], state[LINE]
    count = marked = 0
    for position in range(len(pieces)):
        if position % MARK_EVERY == 0:
            marks[marked, 0], marks[marked, 1], marks[marked, 2] = count, position, line
            marked += 1
        piece = pieces[position]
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
                elif word >= RESERVED:
                    tokens[np.uint64(count)] = word - RESERVED | flags
                    counts[word] += 1
                    count += 1
                    flags = 0
    state[FLAGS], state[BREAKS], state[LINE], state[MARKS] = flags, breaks, line, marked
    return count
