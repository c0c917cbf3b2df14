import random
from dataclasses import replace

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, topics_text, write
from w2vtui.model.progress import Schedule
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START
from w2vtui.pipeline.diagnosis import about_epochs
from w2vtui.pipeline.plan import Plan
from w2vtui.training import reference
from w2vtui.training.reference import Prediction
from w2vtui.training.validation import Validation
from w2vtui.training.weights import fresh_weights


def training_on(text, **choices):
    return Plan([str(write("a.txt", text))], {**SMALL, "sample": 0, "validate": True, **choices}).training_input()


@pytest.mark.parametrize("objective", ["negative", "hierarchical", "softmax"])
@pytest.mark.parametrize("choices", [{}, {"architecture": "cbow", "positions": True, "subwords": True, "min_n": 2}])
def test_the_loss_is_the_references(objective, choices):
    training = training_on(topics_text(300), objective=objective, **choices)
    tables, chance = fresh_weights(training.shape), np.random.default_rng(0)
    for table in tables.values():
        table += chance.normal(0, 0.4, table.shape)
    w_in, validation = tables["in"], Validation(training)
    if members := training.vocabulary.ngram_members:
        w_in = reference.composed(w_in, tables["subwords"], np.split(members.rows, members.starts[1:-1]))
    examples, losses = validation.examples, []
    for target, inputs, noise in zip(examples.targets, examples.inputs, examples.noise, strict=True):
        weights = tables["positions"][inputs >= 0] if choices else None
        prediction = Prediction(inputs[inputs >= 0], target, noise[noise != target], weights)
        losses.append(reference.predict(w_in, tables["out"], prediction, objective, training.tree).loss)
    assert validation.loss(tables) == pytest.approx(np.mean(losses), rel=1e-4)


def test_withheld_tokens_are_not_trained_on_and_their_windows_stay_in_their_sentences():
    text = "".join(" ".join(f"s{line}w{place}" for place in range(5)) + "\n" for line in range(400))
    training = training_on(text, min_count=1, architecture="cbow", window=2, fixed_window=True)
    ids, words, examples = training.ids, training.vocabulary.words, Validation(training).examples
    assert np.flatnonzero(training.lookup_table[ids & ID_MASK] == 0).tolist() == training.withheld.tolist() != []
    assert np.array_equal(ids >= SENTENCE_START, training.corpus.ids >= SENTENCE_START)
    for target, inputs in zip(examples.targets, examples.inputs, strict=True):
        line, place = words[target].split("w")
        expected = [f"{line}w{at}" if 0 <= at < 5 else None for at in int(place) + np.array([-2, -1, 1, 2])]
        assert [words[row] if row >= 0 else None for row in inputs] == expected


def test_on_noise_the_training_loss_falls_and_the_held_out_loss_rises(cli):
    chance = random.Random(0)
    noise = write("noise.txt", " ".join(f"w{chance.randrange(1000)}" for _ in range(8000)))
    result = cli("train", noise, "-o", "m.w2v", *SMALL_FLAGS, "--validate", "--epochs=60", "--min-count=1", "--json")
    trained, held_out = result.json["loss"], result.json["held_out_loss"]
    assert len(held_out) == 60 and trained[-1] < trained[10] and held_out[-1] > held_out[10]
    assert "overfitting" in result.err and cli("info", "m.w2v", "--json").json["held_out_loss"] == held_out


def test_where_there_is_something_to_learn_both_losses_agree(topics):
    progress = w2vtui.train(topics, **SMALL, validate=True, sample=0)._model.record.progress
    assert progress.held_out_loss[-1] == pytest.approx(progress.loss_by_epoch()[-1], rel=0.05)


@pytest.mark.parametrize(
    ("losses", "said"),
    [
        ((3, 2.5, 2.4, 2.3), "still falling"),
        ((3, 2.5, 2.499, 2.498), "since epoch 2"),
        ((3, 2.5, 2.6, 2.7), "--epochs 2"),
    ],
)
def test_what_is_said_about_epochs(losses, said):
    assert said in about_epochs(replace(Schedule(10, 4).start(), next_ticket=4, held_out_loss=losses))
