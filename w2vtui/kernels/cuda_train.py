"""Negative sampling on an NVIDIA GPU, after FULL-W2V (Randall, Allen and Ge 2021).

A block of 32 threads trains one ticket's sentences, and each thread owns every 32nd column of a row. The window's
input rows live in a ring in shared memory, and a step's output rows in registers. What a row has learned goes back
to the matrix as an atomic add, so no block's update is lost. Subsampling and windows come from the CPU kernel's
random numbers, which lets either device finish a ticket that the other began.
"""

import math
import operator
from dataclasses import dataclass
from functools import cache
from typing import Any

from numba import cuda, float32, float64, int32, int64, uint32

from w2vtui.kernels import rng
from w2vtui.kernels.cuda_plan import BEGIN, FINISH, FIRST_CENTRE, NOISE_SEED, RATE, SEED, SHIFT, SLOPE
from w2vtui.kernels.examples import REDRAWS
from w2vtui.kernels.rng import CERTAIN
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START

LANES = 32
LOSS, PREDICTIONS, CENTRES = 0, 1, 2  # columns of the results
_MATRIX, _TABLE = float32[:, ::1], int64[::1]
ARGUMENTS = (  # the kernel's
    uint32[::1], int64[:, ::1], _MATRIX, float64[:, ::1],
    _TABLE, _TABLE, _MATRIX, _MATRIX, float32[::1], float32[::1], int32[:, :, ::1],
)  # fmt: skip
_SHARED_FLOATS = 48 * 1024 // 4
_PRIVATE_FLOATS = 2048

draw = cuda.jit(device=True)(rng.draw.py_func)  # type: ignore[attr-defined]
# Other blocks' changes do not reach this one's first-level cache, so rows are read past it. The simulator has none.
read_fresh = cuda.ldcg or operator.getitem


@dataclass(frozen=True)
class Shape:
    """What the kernel knows when it is compiled."""

    dim: int
    window: int
    fixed_window: bool
    outputs: int  # the target and its noise words
    cbow: bool
    exact_cbow: bool

    @property
    def slices(self) -> int:
        return -(-self.dim // LANES)

    @property
    def slots(self) -> int:
        return 2 * self.window + 1

    @property
    def together(self) -> int:
        """Inputs whose scores are summed at once, a thread for each score."""
        return 1 if self.cbow else max(1, LANES // self.outputs)

    @property
    def fits(self) -> bool:
        ring, terms = (self.slots + 1) * self.slices * LANES, self.together * self.outputs * (LANES + 1)
        shared = ring + terms + (self.slots + 2) * self.outputs + LANES
        return shared <= _SHARED_FLOATS and (self.slots + self.outputs) * self.slices <= _PRIVATE_FLOATS


@cuda.jit(device=True)
def _subsample(ids: Any, lookup: Any, plan: Any, window: int, fixed: bool, flags: Any, centres: Any) -> int:
    """Fill `centres` with (word, sentence, radius), 32 tokens at a time, and return their number."""
    lane, count, sentences = cuda.threadIdx.x, 0, 0
    for base in range(plan[BEGIN], plan[FINISH], LANES):
        flag = entry = bits = 0
        if base + lane < plan[FINISH]:
            token = ids[base + lane - plan[SHIFT]]
            entry, bits = lookup[token & ID_MASK], draw(plan[SEED], base + lane)
            flag = int(bits & (CERTAIN - 1) < entry & 0xFFFFFFFF) + 256 * int(token >= SENTENCE_START)
        flags[lane] = flag
        cuda.syncthreads()
        so_far = total = 0  # both flags are counted in one sum
        for other in range(LANES):
            total += int(flags[other])
            so_far = total if other == lane else so_far
        if flag & 1:
            at = count + (so_far & 255) - 1
            centres[at, 0], centres[at, 1] = entry >> 32, sentences + (so_far >> 8)
            centres[at, 2] = window if fixed else 1 + ((bits >> 31) * window >> 31)
        count, sentences = count + (total & 255), sentences + (total >> 8)
        cuda.syncthreads()
    return count


@cuda.jit(device=True)
def _choose_outputs(alias: Any, seed: int, centre: int, target: int, rows: Any, signs: Any) -> None:
    """The target, then its noise. A noise word that keeps coming up as the target gets sign 0, and is left out."""
    for k in range(cuda.threadIdx.x, len(rows), LANES):
        word, tries = target, 0
        while k and word == target and tries <= REDRAWS:
            bits = draw(seed, (centre * len(rows) + k) * (REDRAWS + 1) + tries)
            slot = (bits >> 31) * len(alias) >> 31
            word = slot if bits & (CERTAIN - 1) < alias[slot] & 0xFFFFFFFF else alias[slot] >> 32
            tries += 1
        rows[k], signs[k] = word, 1 if k == 0 else 0 if word == target else -1
    cuda.syncthreads()


def _ring_functions(shape: Shape) -> tuple[Any, Any]:
    """A word that is in the window twice has one slot. Threads touch only their own columns, so none waits."""
    dim, slices, slots = shape.dim, shape.slices, shape.slots

    @cuda.jit(device=True)
    def enter(w_in: Any, word: int, ring: Any, loaded: Any, words: Any, users: Any) -> int:
        lane, slot = cuda.threadIdx.x, 0
        for other in range(slots):
            if users[other] and words[other] == word:
                users[other] += 1
                return other
            slot = slot if users[other] else other
        words[slot], users[slot] = word, 1
        for part in range(slices):
            column = part * LANES + lane
            loaded[slot, part] = ring[slot, column] = read_fresh(w_in[word], column) if column < dim else float32(0)
        return slot

    @cuda.jit(device=True)
    def leave(
        w_in: Any, merge_damping: Any, rate: float, slot: int, ring: Any, loaded: Any, words: Any, users: Any
    ) -> None:
        users[slot] -= 1
        if users[slot] == 0:
            share = float32(1) / (float32(1) + rate * merge_damping[words[slot]])
            for part in range(slices):
                column = part * LANES + cuda.threadIdx.x
                if column < dim:
                    cuda.atomic.add(w_in[words[slot]], column, (ring[slot, column] - loaded[slot, part]) * share)

    return enter, leave


def _step_function(shape: Shape) -> Any:
    dim, slices, outputs, together = shape.dim, shape.slices, shape.outputs, shape.together
    cbow, exact, mean_slot = shape.cbow, shape.cbow and shape.exact_cbow, shape.slots
    scores_at_once, most_scores, padded = together * outputs, shape.slots * outputs, LANES + 1

    @cuda.jit(device=True)
    def step(
        w_out: Any, merge_damping: Any, rate: float, ring: Any, context: Any, neighbours: int, rows: Any, signs: Any
    ) -> Any:
        """The arithmetic of tile.py. Returns this thread's part of the loss."""
        lane, inputs, loss = cuda.threadIdx.x, 1 if cbow else neighbours, float32(0)
        terms = cuda.shared.array((scores_at_once, padded), float32)  # padded, so that a column spans all banks
        gradients = cuda.shared.array(most_scores, float32)
        ys = cuda.local.array((outputs, slices), float32)
        values = cuda.local.array(slices, float32)
        for k in range(outputs):
            for part in range(slices):
                column = part * LANES + lane
                ys[k, part] = read_fresh(w_out[rows[k]], column) if column < dim else float32(0)
        if cbow:
            for part in range(slices):
                total = float32(0)
                for i in range(neighbours):
                    total += ring[context[i], part * LANES + lane]
                ring[mean_slot, part * LANES + lane] = total / float32(neighbours)

        for first in range(0, inputs, together):
            batch = min(together, inputs - first)
            for i in range(batch):
                for part in range(slices):
                    values[part] = ring[mean_slot if cbow else context[first + i], part * LANES + lane]
                for k in range(outputs):
                    total = float32(0)
                    for part in range(slices):
                        total += values[part] * ys[k, part]
                    terms[i * outputs + k, lane] = total
            cuda.syncthreads()
            for pair in range(lane, batch * outputs, LANES):
                total, sign = float32(0), signs[pair % outputs]
                for other in range(LANES):
                    total += terms[pair, other]
                margin = sign * total
                gradients[first * outputs + pair] = (
                    rate * sign / (float32(1) + float32(math.exp(min(margin, float32(30)))))
                )
                loss += abs(sign) * (
                    float32(math.log1p(math.exp(-abs(margin)))) + (abs(margin) - margin) * float32(0.5)
                )
            cuda.syncthreads()

        for k in range(outputs):
            for part in range(slices):
                values[part] = 0
            for i in range(inputs):
                for part in range(slices):
                    values[part] += (
                        gradients[i * outputs + k] * ring[mean_slot if cbow else context[i], part * LANES + lane]
                    )
            share = float32(1) / (float32(1) + rate * merge_damping[rows[k]])
            for part in range(slices):
                if part * LANES + lane < dim:
                    cuda.atomic.add(w_out[rows[k]], part * LANES + lane, values[part] * share)
        share = float32(1) / float32(neighbours if exact else 1)
        for i in range(neighbours):
            if i < inputs:  # CBOW's one error serves every neighbour
                for part in range(slices):
                    values[part] = 0
                    for k in range(outputs):
                        values[part] += gradients[i * outputs + k] * ys[k, part]
            for part in range(slices):
                ring[context[i], part * LANES + lane] += values[part] * share
        cuda.syncthreads()
        return loss

    return step


@cache
def kernel_for(shape: Shape) -> Any:
    (enter, leave), step = _ring_functions(shape), _step_function(shape)
    window, fixed, outputs, cbow = shape.window, shape.fixed_window, shape.outputs, shape.cbow
    slots, slices, ring_rows, width = shape.slots, shape.slices, shape.slots + 1, shape.slices * LANES

    @cuda.jit(fastmath=True)
    def train_tickets(
        ids: Any, plans: Any, rates: Any, results: Any,
        lookup: Any, alias: Any, w_in: Any, w_out: Any, damping_in: Any, damping_out: Any, scratch: Any,
    ) -> None:  # fmt: skip
        ring = cuda.shared.array((ring_rows, width), float32)
        flags = cuda.shared.array(LANES, int32)
        rows = cuda.shared.array(outputs, int32)
        signs = cuda.shared.array(outputs, float32)
        loaded = cuda.local.array((slots, slices), float32)  # the ring's rows as they came in
        words, users = cuda.local.array(slots, int32), cuda.local.array(slots, int32)
        slot_at, context = cuda.local.array(slots, int32), cuda.local.array(slots, int32)
        centres = scratch[cuda.blockIdx.x]
        for slot in range(slots):
            users[slot] = 0
        for ticket in range(cuda.blockIdx.x, len(plans), cuda.gridDim.x):
            plan = plans[ticket]
            count = _subsample(ids, lookup, plan, window, fixed, flags, centres)
            first, lowest = plan[FIRST_CENTRE], max(plan[FIRST_CENTRE] - window, 0)
            loss, predictions, slope = float32(0), 0, rates[ticket, SLOPE] / float32(max(count, 1))
            for newest in range(lowest, count + slots):
                centre = newest - window
                rate = rates[ticket, RATE] + slope * float32(min(max(centre, 0), count))
                if newest - slots >= lowest:
                    leave(w_in, damping_in, rate, slot_at[newest % slots], ring, loaded, words, users)
                if newest < count:
                    slot_at[newest % slots] = enter(w_in, centres[newest, 0], ring, loaded, words, users)
                if not first <= centre < count:
                    continue
                neighbours, sentence, radius = 0, centres[centre, 1], centres[centre, 2]
                for at in range(max(centre - radius, 0), min(centre + radius + 1, count)):
                    if at != centre and centres[at, 1] == sentence:
                        context[neighbours] = slot_at[at % slots]
                        neighbours += 1
                if neighbours:
                    _choose_outputs(alias, plan[NOISE_SEED], centre, centres[centre, 0], rows, signs)
                    loss += step(w_out, damping_out, rate, ring, context, neighbours, rows, signs)
                    predictions += 1 if cbow else neighbours
            cuda.atomic.add(results, (ticket, LOSS), loss)
            if cuda.threadIdx.x == 0:
                results[ticket, PREDICTIONS], results[ticket, CENTRES] = predictions, count
            cuda.syncthreads()

    return train_tickets
