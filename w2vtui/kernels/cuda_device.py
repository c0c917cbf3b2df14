"""The GPU's memory, and launching the kernel. Importing this needs numba-cuda."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from numba import config, cuda
from numpy.typing import NDArray

from w2vtui.errors import W2VError
from w2vtui.kernels.cuda_plan import BEGIN, FINISH, SHIFT
from w2vtui.kernels.cuda_train import ARGUMENTS, LANES, Shape, kernel_for
from w2vtui.kernels.layout import Floats, Ints
from w2vtui.model.vocabulary import BLOCK


@contextmanager
def _explaining_failures() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the driver, the compiler and their bindings have no error type in common
        remedy = "Use --device cpu; if memory ran out, lower --dim or set --max-vocab."
        if _has_watchdog():
            remedy += " This GPU drives a display, whose watchdog ends any launch that takes a few seconds."
        raise W2VError(f"The GPU failed ({type(error).__name__}: {str(error)[:300]}).", remedy) from error


def _has_watchdog() -> bool:
    with suppress(Exception):  # the failure may have taken the context with it
        return bool(cuda.get_current_device().KERNEL_EXEC_TIMEOUT)
    return False


def require_device() -> None:
    if cuda.is_available():
        return
    if failure := cuda.cudadrv.driver.driver.initialization_error:
        reason = failure.strip().splitlines()[0].rstrip(".")
        raise W2VError(
            f"No NVIDIA GPU can be used: {reason}.", "Check the driver with nvidia-smi, or use --device cpu."
        )
    raise W2VError(
        "The NVIDIA driver works, but its compiler, NVVM, was not found.",
        "Install w2vtui with its [cuda] extra again, or use --device cpu.",
    )


def resident_blocks(shape: Shape) -> float:
    """How many blocks the card runs at once. Registers and shared memory allow far fewer than a launch may ask for."""
    if config.ENABLE_CUDASIM:
        return math.inf
    with _explaining_failures():
        return int(kernel_for(shape).compile(ARGUMENTS).max_cooperative_grid_blocks(LANES))


def room_for_ids() -> float:
    """In bytes. Some memory is left for each launch's own arrays."""
    return float(cuda.current_context().get_memory_info().free) * 0.8


class Device:
    """Holds a run on the GPU. Ids that do not fit stay on the host, and each launch takes its own pieces."""

    def __init__(self, shape: Shape, in_flight: int, ids: NDArray[np.uint32], tables: Sequence[NDArray[Any]]) -> None:
        """`tables` are the kernel's arguments from `lookup` to `damping_out`."""
        # The number of blocks is held down on purpose.
        warnings.filterwarnings("ignore", "(?s).*will likely result in GPU under-utilization")
        self._shape, self._in_flight, self._host_ids = shape, in_flight, ids
        with _explaining_failures():
            self._tables = [cuda.to_device(table) for table in tables]
            self._scratch = cuda.device_array((in_flight, 2 * BLOCK, 3), np.int32)
            self._ids = cuda.to_device(ids) if ids.nbytes <= room_for_ids() else None

    def train(self, plans: Ints, rates: Floats) -> NDArray[np.float64]:
        """Blocks until the tickets are done, and returns a row of results for each."""
        with _explaining_failures():
            ids = self._ids
            if ids is None:
                pieces = [self._host_ids[begin:finish] for begin, finish in plans[:, [BEGIN, FINISH]].tolist()]
                plans[:, SHIFT] = plans[:, FINISH] - np.cumsum([len(piece) for piece in pieces])
                ids = cuda.to_device(np.concatenate([*pieces, self._host_ids[:1]]))
            launch = kernel_for(self._shape)[min(self._in_flight, len(plans)), LANES]
            results = cuda.to_device(np.zeros((len(plans), 3)))
            launch(ids, cuda.to_device(plans), cuda.to_device(rates), results, *self._tables, self._scratch)
            return np.asarray(results.copy_to_host())

    def weights(self) -> tuple[Floats, Floats]:
        with _explaining_failures():
            return self._tables[2].copy_to_host(), self._tables[3].copy_to_host()
