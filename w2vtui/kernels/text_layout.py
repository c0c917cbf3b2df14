"""What the text kernels and their caller agree on."""

# Three separators have ids of their own: a line's end, a line break that the source file does not count (inside a
# JSON string), and the end of a record or sentence.
RESERVED_PIECES = b"\n\v\x1e"
LINE_END, SOFT_BREAK, STOP, RESERVED = 0, 1, 2, 3
PAUSE = SOFT_BREAK  # among the words of a piece, where it stands for punctuation
PADDING = 16  # keys are read eight bytes at a time, past a piece's end
FLAGS, BREAKS, LINE, MARKS = 0, 1, 2, 3  # places in the state of `expand`
MARK_EVERY = 128
