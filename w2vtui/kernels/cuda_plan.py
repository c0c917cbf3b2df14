"""Works out on the CPU what a GPU needs to know of each ticket."""

import numpy as np
from numpy.typing import NDArray

from w2vtui.kernels.compiler import helper
from w2vtui.kernels.examples import block_of
from w2vtui.kernels.layout import Ints
from w2vtui.kernels.rng import draw

# Columns of a plan. The token at a position of the corpus is at position - SHIFT on the device.
BEGIN, FINISH, SHIFT, SEED, NOISE_SEED, FIRST_CENTRE, PLAN_COLUMNS = range(7)
RATE, SLOPE = 0, 1  # columns of the rates: at the ticket's start, and the change by its end


@helper
def plan_tickets(ids: NDArray[np.uint32], blocks: int, seed: int, tickets: Ints, plans: Ints) -> None:
    for at in range(len(tickets)):
        plans[at, BEGIN], plans[at, FINISH] = block_of(ids, blocks, seed, tickets[at])
        plans[at, SEED] = draw(seed, tickets[at])
        plans[at, NOISE_SEED] = draw(plans[at, SEED], -1)
