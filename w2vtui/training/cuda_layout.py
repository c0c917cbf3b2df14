"""What the GPU can train, and how many sentences it may have in flight."""

from importlib.util import find_spec

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import noise_probabilities
from w2vtui.training.training_input import TrainingInput

# docs/gpu.md has the measurements behind these.
_WORDS_PER_SENTENCE = 128
_CURVATURE = 0.1  # of the loss along a row's steepest direction, for one prediction


def require_gpu() -> None:
    if find_spec("numba_cuda") is None:
        raise W2VError("--device cuda needs numba-cuda.", "Install w2vtui with its [cuda] extra, or use --device cpu.")
    from w2vtui.kernels.cuda_device import require_device  # loads Numba

    require_device()


def sentences_in_flight(training: TrainingInput) -> int:
    """Fewer words mean that more sentences work on the same rows at once."""
    return max(1, min(len(training.vocabulary) // _WORDS_PER_SENTENCE, training.schedule.blocks))


def merge_damping(training: TrainingInput, in_flight: int) -> tuple[Floats, Floats]:
    """For each input and output row, times the rate: how far the other sentences move it while one holds a copy.

    They all make the same correction to a frequent word, and the sum would overshoot. So a change is divided by one
    plus this.
    """
    settings = training.settings
    shares = training.centre_shares
    neighbours = training.mean_neighbours
    visits = shares + settings.negative * noise_probabilities(training.counts, settings.ns_exponent)
    inputs = shares * neighbours * (2 * settings.window + 1)
    outputs = visits * (1 if settings.architecture == "cbow" else neighbours)
    scale = (in_flight - 1) * _CURVATURE
    return (scale * inputs).astype(np.float32), (scale * outputs).astype(np.float32)
