"""Whether a finished run learned anything and, if not, which setting is the cause."""

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.model.progress import Progress
from w2vtui.model.vocabulary import keep_probabilities
from w2vtui.training.training_input import TrainingInput

_UNMOVED = 0.99  # of an untrained model's loss
_LOW_RATE, _NO_RATE = 2e-3, 1e-6
_FEW_KEPT = 0.25


def _cause(training: TrainingInput) -> tuple[str, str]:
    settings = training.settings
    kept = float(np.average(keep_probabilities(training.counts, settings.sample), weights=training.counts))
    if settings.lr < _LOW_RATE:
        return f"--lr {settings.lr:g} is too low", "Try --lr 0.025."
    size = f"{len(training.corpus.ids):,} tokens"
    if kept < _FEW_KEPT:
        remedy = "Use --sample 0" + (", with more text or more --epochs." if len(training.corpus.ids) < 10**4 else ".")
        return f"--sample {settings.sample:g} drops {min(1 - kept, 0.999):.1%} of the {size}", remedy
    return f"--epochs {settings.epochs} is too few for {size}", "Raise --epochs, or use more text."


def diagnose(training: TrainingInput, progress: Progress) -> list[str]:
    """Warnings for a complete run. Raises if it trained on nothing at all."""
    losses = progress.loss_curve(20)[1]
    if len(losses) and losses[-3:].min() < _UNMOVED * training.first_loss() and training.settings.lr >= _NO_RATE:
        return []
    cause, remedy = _cause(training)
    if not len(losses):
        raise W2VError(f"No example was trained: {cause}.", remedy)
    return [f"The run learned next to nothing, so its answers are chance: {cause}. {remedy}"]
