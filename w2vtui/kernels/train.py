"""The training loop of one thread.

Threads share the matrices without locks (Hogwild). Most rows are rarely touched, so an update is seldom lost, and
losing one does no harm. The few rows that every thread writes all the time are private, and merged now and then.
"""

from w2vtui.kernels import tile
from w2vtui.kernels.compiler import helper
from w2vtui.kernels.examples import read_block
from w2vtui.kernels.layout import (
    CURSOR,
    HALT,
    LAST_TICKET,
    NEXT_TICKET,
    NO_TICKET,
    TICKET,
    TOKENS,
    Floats,
    HotRows,
    SharedArrays,
    Workspace,
)
from w2vtui.kernels.memory import address, read_shared, take_ticket
from w2vtui.kernels.rng import draw
from w2vtui.kernels.steps import train_window_groups, train_windows
from w2vtui.kernels.subwords import compose_batch, write_batch_back
from w2vtui.kernels.variant import Variant


@helper
def _merge(variant: Variant, matrix: Floats, hot: HotRows, threads: int, rate: float) -> None:
    """Give the shared rows what this thread has learned, and take what the others have.

    A row that settles between merges has had the same correction from every thread, and their sum would overshoot.
    So the share given falls from 1, for a row that barely moves, to 1 / threads.
    """
    width = variant.row_bytes // 4
    for row in range(len(hot.rows)):
        settled = rate * hot.merge_damping[row]
        share = (1 + settled) / (1 + threads * settled)
        at = row * width
        tile.prefetch_row(variant, address(matrix, min(row + 2, len(hot.rows) - 1) * width))
        tile.merge_row(variant, address(matrix, at), address(hot.rows, at), address(hot.merged, at), share)


@helper
def _train_batch(
    variant: Variant,
    shared: SharedArrays,
    workspace: Workspace,
    first: int,
    last: int,
    centres: int,
    rate: float,
    seed: int,
    bin: int,
) -> None:
    """Nothing private outlasts a batch on one thread, so a run can stop after any."""
    compose_batch(variant, shared, workspace, max(first - shared.window, 0), min(last + shared.window, centres))
    train_windows(variant, shared, workspace, first, last, rate, seed, bin)
    train_window_groups(variant, shared, workspace, first, last, rate, seed, bin)
    write_batch_back(variant, shared, workspace)
    if variant.placed:
        _merge(variant, shared.positions, workspace.positions, shared.threads, rate)


@helper
def train_blocks(variant: Variant, shared: SharedArrays, workspace: Workspace, take_more: bool) -> None:
    """Finish the ticket in `workspace.place`, then perhaps take more, until none is left or HALT is set.

    Python is not needed meanwhile, so a busy interface that holds the GIL cannot slow training.
    """
    count = tokens = seed = unmerged = 0
    loaded, rate = NO_TICKET, shared.first_rate
    while True:
        halted = read_shared(shared.control, HALT)
        if workspace.place[TICKET] == NO_TICKET and take_more and not halted:
            workspace.place[TICKET], workspace.place[CURSOR] = take_ticket(shared.control, NEXT_TICKET), 0
        if workspace.place[TICKET] >= shared.control[LAST_TICKET]:
            workspace.place[TICKET] = NO_TICKET
        ticket, first = workspace.place[TICKET], workspace.place[CURSOR]
        leaving = halted or ticket == NO_TICKET
        if leaving or loaded == NO_TICKET or unmerged >= shared.merge_every:
            for matrix, hot in ((shared.w_in, workspace.hot_in), (shared.w_out, workspace.hot_out)):
                _merge(variant, matrix, hot, shared.threads, rate)
            _merge(variant, shared.positions, workspace.positions, shared.threads, rate)
            unmerged = 0
        if leaving:
            return
        if ticket != loaded:
            loaded, seed = ticket, draw(shared.seed, ticket)
            count, tokens = read_block(variant, shared, workspace, ticket, seed)
        last = min(first + shared.batch_centres, count)
        done = (ticket + first / max(count, 1)) / shared.tickets
        fallen = (done - shared.steady) / (1 - shared.steady) if done > shared.steady else 0.0
        rate = shared.first_rate + (shared.last_rate - shared.first_rate) * fallen
        bin = ticket * shared.bins_per_epoch // shared.blocks
        _train_batch(variant, shared, workspace, first, last, count, rate, draw(seed, -1 - first), bin)
        unmerged += last - first
        workspace.place[TOKENS] += tokens * last // count - tokens * first // count if count else tokens
        workspace.place[CURSOR] = last
        if last == count:
            workspace.place[TICKET] = NO_TICKET
