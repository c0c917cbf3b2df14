"""The data that the training kernel works on.

The kernel checks no bounds. So each buffer that it fills is declared with its shape, as a function of the run's
`Bounds`, and every place past the data that the kernel touches is a named slack.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.kernels.variant import GROUP
from w2vtui.model.vocabulary import BLOCK

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]
SmallInts = NDArray[np.int32]
ELEMENT_TYPES = {Floats: np.float32, Doubles: np.float64, Ints: np.int64, SmallInts: np.int32}

NEXT_TICKET, HALT, LAST_TICKET = 0, 8, 9  # places in SharedArrays.control; the first has a cache line to itself
TICKET, CURSOR, TOKENS = 0, 1, 2  # places in Workspace.place
NO_TICKET = -1

LONGEST_BLOCK = 2 * BLOCK  # tokens, since a block runs on to the end of a sentence
OUTPUTS_AHEAD = 24  # how far ahead in the list of outputs rows are prefetched, where not by one step
INPUTS_AHEAD = 32  # and at most how far in the list of a block's rows
NGRAMS_AHEAD = 5  # and how far in the list of a batch's n-grams


class Bounds(NamedTuple):
    """The most of each thing that one thread handles at once."""

    width: int  # floats in a row
    bins: int  # of progress, in the run
    steps: int  # in a batch
    # In a step:
    windows: int
    neighbours: int  # in a window
    inputs: int  # that are scored at once
    outputs: int  # padded to whole tiles
    noise: int
    signs: int
    scores: int
    # Under subwords:
    vocabulary: int
    batch_words: int
    batch_ngrams: int
    hot_rows: int = 0  # of the matrix in question


class SharedArrays(NamedTuple):
    """What all threads share. A ticket is one block of one epoch: epoch * blocks + position."""

    ids: NDArray[np.uint32]
    lookup: Ints  # by id: its row << 32 | its chance of being kept, out of 2**31
    w_in: Floats
    w_out: Floats
    positions: Floats
    ngrams: Floats
    ngram_starts: Ints  # word w's n-grams have the rows ngram_rows[ngram_starts[w] : ngram_starts[w + 1]]
    ngram_rows: SmallInts
    own_shares: Doubles  # by word: how much of a composed word's change its own row takes
    alias: Ints  # by slot: the other word << 32 | the slot's own chance, out of 2**31
    drawn: NDArray[np.bool_]  # by word, unless it is empty: set when the word is drawn as noise
    path_starts: Ints
    path_turns: SmallInts  # see Tree.turns
    most_outputs: int  # in a step, with padding
    control: Ints
    seed: int
    blocks: int
    tickets: int
    bins_per_epoch: int
    window: int
    fixed_window: bool
    negative: int
    noise_uses: int  # steps of a batch that one draw of noise serves
    exact_cbow: bool
    first_rate: float
    last_rate: float
    steady: float  # the share of the run before the rate begins to fall
    longest_move: float  # of a score in one step of skip-gram, or 0 for any
    position_rate: float  # times the rate
    batch_centres: int  # centres between two looks at HALT
    loss_mask: int  # the loss is measured on one centre in loss_mask + 1
    threads: int
    merge_every: int  # centres between merges of the hot rows


class HotRows(NamedTuple):
    """A thread's private copy of the first rows of a matrix, which every thread would otherwise fight over."""

    rows: Annotated[Floats, lambda most: (most.hot_rows, most.width)]
    merged: Annotated[Floats, lambda most: (most.hot_rows, most.width)]  # the rows as they were after the last merge
    merge_damping: Annotated[Floats, lambda most: most.hot_rows]  # times the rate: how far a row settles between merges


class Composed(NamedTuple):
    """The distinct words of a batch, each in a slot, under subwords."""

    size: Annotated[Ints, lambda _: 1]
    slots: Annotated[SmallInts, lambda most: most.vocabulary]  # by word; stale for a word that is not in the batch
    words: Annotated[Ints, lambda most: most.batch_words]
    rows: Annotated[Floats, lambda most: (most.batch_words, most.width)]
    entered: Annotated[Floats, lambda most: (most.batch_words, most.width)]  # the rows as they were composed
    sizes: Annotated[Floats, lambda _: LONGEST_BLOCK]  # by centre, if pooled: its word's n-grams, or 1 for none
    pooled_rows: Annotated[Floats, lambda _: LONGEST_BLOCK]  # and its n-grams plus one
    starts: Annotated[Ints, lambda most: most.batch_words + 1]  # by slot, into `ngrams`
    ngrams: Annotated[Ints, lambda most: most.batch_ngrams + 2 * NGRAMS_AHEAD]  # addresses, with slack at both ends


class Workspace(NamedTuple):
    """What one thread owns."""

    hot_in: HotRows
    hot_out: HotRows
    positions: HotRows  # steps read `merged` and teach `rows`
    composed: Composed
    place: Annotated[Ints, lambda _: TOKENS + 1]
    loss_bins: Annotated[Doubles, lambda most: (most.bins, 2)]  # the summed loss, then the number of predictions

    # The block as it is read: each token's random number, and its entry in `lookup`.
    chances: Annotated[Ints, lambda _: LONGEST_BLOCK]
    entries: Annotated[Ints, lambda _: LONGEST_BLOCK]

    # After subsampling: each centre's word, its sentence's start, its input row's address, and its window, low:high.
    words: Annotated[Ints, lambda _: LONGEST_BLOCK]
    sentence_starts: Annotated[Ints, lambda _: LONGEST_BLOCK]
    rows: Annotated[Ints, lambda _: LONGEST_BLOCK + INPUTS_AHEAD]
    low: Annotated[Ints, lambda most: LONGEST_BLOCK + most.windows]  # the last step reads a whole step's windows
    high: Annotated[Ints, lambda most: LONGEST_BLOCK + most.windows]

    # The batch: step s predicts outputs[starts[s] : starts[s + 1]], addresses that are read by whole tiles.
    # Its signs begin at s * most_outputs.
    starts: Annotated[Ints, lambda most: most.steps + 1]
    outputs: Annotated[Ints, lambda most: most.steps * most.outputs + max(most.outputs, OUTPUTS_AHEAD)]
    signs: Annotated[Floats, lambda most: most.steps * most.signs + GROUP]  # read a whole group at a time
    noise: Annotated[Ints, lambda most: most.steps * most.noise]

    # The step.
    inputs: Annotated[Ints, lambda most: most.neighbours + most.windows]  # addresses; CBOW's are those of `errors`
    before: Annotated[Floats, lambda most: (most.inputs, most.width)]  # the inputs as the step found them
    errors: Annotated[Floats, lambda most: (most.windows, most.width)]  # of CBOW's means
    spare: Annotated[Floats, lambda most: most.width]  # the row that pads tiles
    scores: Annotated[Floats, lambda most: most.scores]
    gradients: Annotated[Floats, lambda most: most.scores]
    constants: Annotated[Floats, lambda _: 2 * GROUP]  # softmax's top score, and its normaliser
