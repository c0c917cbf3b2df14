import math

import numpy as np
import pytest
from w2vtui.training.lesson import Lesson

from w2vtui import W2VError


@pytest.mark.parametrize("objective", ["negative", "hierarchical", "softmax"])
@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_a_lesson_starts_at_the_known_loss_marks_what_moved_and_learns(architecture, objective):
    lesson = Lesson(architecture=architecture, objective=objective)
    first = lesson.step()
    known = math.log(len(lesson.words)) if objective == "softmax" else len(first.outcome.rows) * math.log(2)
    assert first.outcome.loss == pytest.approx(known)
    assert (first.moved_in, first.moved_out) == (set(), set(first.outcome.rows.tolist()))
    examples = [lesson.step() for _ in range(1500)]
    assert all(example.kept[at] for example in examples for at in (example.centre, *example.window))
    assert not all(all(example.kept) for example in examples)
    assert examples[-1].moved_in == set(examples[-1].prediction.inputs)
    assert np.mean(lesson.losses[-200:]) < 0.9 * np.mean(lesson.losses[:20])


@pytest.mark.parametrize("text", ["", "a a a", "One. Two. Three.", " ".join(f"w{n}" for n in range(100))])
def test_a_text_that_cannot_teach_is_refused(text):
    with pytest.raises(W2VError, match="A lesson"):
        Lesson(text)
