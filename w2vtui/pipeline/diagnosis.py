"""What a run's losses say: whether it learned anything, and whether it had too many epochs."""

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.model.progress import Progress
from w2vtui.model.vocabulary import keep_probabilities
from w2vtui.training.training_input import TrainingInput

_UNMOVED = 0.99  # of an untrained model's loss
_DEVIATION = 0.3  # of one prediction's loss from that, as a share
_LOW_RATE, _NO_RATE = 2e-3, 1e-6
_FEW_KEPT = 0.25
_NO_GAIN, _WORSE = 0.003, 0.01  # shares of the lowest held-out loss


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


def about_epochs(progress: Progress) -> str:
    """What the held-out loss says of the number of epochs, if anything."""
    losses = progress.held_out_loss
    best = min(losses, default=0.0)
    enough = next((epoch for epoch, loss in enumerate(losses, 1) if loss <= best * (1 + _NO_GAIN)), 0)
    if losses and losses[-1] > best * (1 + _WORSE):
        lowest = losses.index(best) + 1
        return f"The held-out loss has risen since epoch {lowest}, so the model is overfitting. Try --epochs {lowest}."
    if len(losses) - enough >= max(2, len(losses) // 4):
        return f"The held-out loss has hardly fallen since epoch {enough}, so more epochs have stopped helping."
    return (
        "The held-out loss was still falling at the end, so more epochs may help."
        if progress.complete and len(losses) > 1
        else ""
    )


def diagnose(training: TrainingInput, progress: Progress) -> list[str]:
    """Warnings for a complete run. Raises if it trained on nothing at all."""
    from_the_end = np.cumsum(progress.loss_bins[::-1], axis=0)
    if not from_the_end[-1, 1]:
        cause, remedy = _cause(training)
        raise W2VError(f"No example was trained: {cause}.", remedy)
    total, count = from_the_end[np.searchsorted(from_the_end[:, 1], from_the_end[-1, 1] / 4)]  # the last quarter
    unmoved = (_UNMOVED - _DEVIATION / count**0.5) * training.first_loss()
    if total / count < unmoved and training.settings.lr >= _NO_RATE:
        return []
    cause, remedy = _cause(training)
    return [f"The run learned next to nothing, so its answers are chance: {cause}. {remedy}"]
