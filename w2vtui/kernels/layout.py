"""The data that the training kernel works on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

NEXT_TICKET, HALT, LAST_TICKET = 0, 8, 9  # places in SharedArrays.control; the first has a cache line to itself
TICKET, CURSOR, TOKENS = 0, 1, 2  # places in Workspace.place
NO_TICKET = -1


class SharedArrays(NamedTuple):
    """What all threads share. A ticket is one block of one epoch: epoch * blocks + position."""

    ids: NDArray[np.uint32]
    lookup: Ints  # by id: its row << 32 | its chance of being kept, out of 2**31
    w_in: Floats
    w_out: Floats
    positions: Floats
    ngrams: Floats
    ngram_starts: Ints  # word w's n-grams have the rows ngram_rows[ngram_starts[w] : ngram_starts[w + 1]]
    ngram_rows: NDArray[np.int32]
    own_shares: NDArray[np.float64]  # by word: how much of a composed word's change its own row takes
    alias: Ints  # by slot: the other word << 32 | the slot's own chance, out of 2**31
    path_starts: Ints
    path_nodes: NDArray[np.int32]
    path_signs: Floats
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
    position_rate: float  # times the rate
    batch_centres: int  # centres between two looks at HALT
    loss_mask: int  # the loss is measured on one centre in loss_mask + 1
    threads: int
    merge_every: int  # centres between merges of the hot rows


class HotRows(NamedTuple):
    """A thread's private copy of the first rows of a matrix, which every thread would otherwise fight over."""

    rows: Floats
    merged: Floats  # the rows as they were after the last merge
    merge_damping: Floats  # times the rate: how far a row settles between two merges


class Composed(NamedTuple):
    """The distinct words of a batch, each in a slot, under subwords."""

    size: Ints
    slots: NDArray[np.int32]  # by word; stale for a word that is not in the batch
    words: Ints
    rows: Floats
    entered: Floats  # the rows as they were composed
    starts: Ints  # by slot, into `ngrams`
    ngrams: Ints  # addresses


class Workspace(NamedTuple):
    """What one thread owns."""

    place: Ints
    loss_bins: NDArray[np.float64]  # by bin of progress: the summed loss, then the number of predictions
    hot_in: HotRows
    hot_out: HotRows
    positions: HotRows  # steps read `merged` and teach `rows`
    composed: Composed
    # The block after subsampling: each centre's word, the address of its input row, and its window, low:high.
    words: Ints
    rows: Ints
    low: Ints
    high: Ints
    chances: Ints
    # The batch: step s predicts outputs[starts[s] : starts[s + 1]], addresses padded to whole tiles.
    starts: Ints
    outputs: Ints
    signs: Floats
    noise: Ints
    # The step.
    before: Floats
    errors: Floats  # of CBOW's means
    error_rows: Ints  # their addresses
    spare: Floats  # pads tiles
    scores: Floats
    gradients: Floats
    constants: Floats
