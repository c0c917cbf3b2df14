import numpy as np
import pytest

from w2vtui import W2VError
from w2vtui.training.toy import ToyModel, ToyText


@pytest.mark.parametrize("objective", ["negative", "hierarchical", "softmax"])
@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_every_variant_learns_and_moves_only_the_rows_that_took_part(architecture, objective):
    model = ToyModel(ToyText("Owls hunt mice at night. Cats hunt birds by day. Alone."), objective)
    epochs = [[model.step(it.prediction, 0.1) for it in model.epoch(architecture, 1, 3)] for _ in range(25)]
    first, last = (np.mean([step.outcome.loss for step in epochs[at]]) for at in (0, -1))
    assert last < 0.8 * first
    for step in epochs[0]:
        assert set(np.nonzero(step.before.w_in != step.after.w_in)[0]) == set(step.prediction.inputs)
        assert set(np.nonzero(step.before.w_out != step.after.w_out)[0]) == set(step.outcome.rows)
        assert step.prediction.target not in step.prediction.noise


@pytest.mark.parametrize("text", ["", "owl", "a a a", "One. Two. Three.", " ".join(f"w{n}" for n in range(100))])
def test_a_text_that_cannot_teach_is_refused(text):
    with pytest.raises(W2VError, match="A lesson"):
        ToyText(text)
