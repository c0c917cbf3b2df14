import threading
import time
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, learned_topics, same_weights, slow, topics_text, wait_for, write
from w2vtui import W2VError
from w2vtui.corpus.samples import FOLDER
from w2vtui.evaluation.question_sets import evaluate
from w2vtui.evaluation.tasks import read_set
from w2vtui.pipeline.plan import Plan, resuming
from w2vtui.pipeline.run import Run
from w2vtui.storage.model_file import read_model
from w2vtui.storage.outputs import replace_any
from w2vtui.vectors.embedding import Embedding

LONG = {**SMALL, "epochs": 400, "sample": 0.0}


def started(plan):
    run = Run(plan)
    thread = threading.Thread(target=run.execute)
    thread.start()
    wait_for(lambda: run.snapshot and run.snapshot.progress.tokens_done)
    return run, thread


@pytest.mark.parametrize("objective", ["negative", "hierarchical", "softmax"])
@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("threads", [1, 4, 16])
def test_every_variant_learns_on_any_number_of_threads(architecture, objective, threads):
    corpus = write("many.txt", topics_text(10_000))
    model = w2vtui.train(
        corpus, **SMALL | {"threads": threads}, architecture=architecture, objective=objective, sample=0
    )
    assert learned_topics(model.vectors)
    assert model._model.record.progress.tokens_done == 5 * 80_000


@pytest.mark.parametrize("preset", ["quick", "balanced"])
def test_the_presets_learn_a_small_corpus(topics, preset):
    assert learned_topics(w2vtui.train(topics, preset=preset).vectors)


def test_the_loss_does_not_depend_on_the_threads():
    corpus = write("many.txt", topics_text(30_000))
    one, four = (w2vtui.train(corpus, **SMALL | {"threads": n})._model.record.progress.loss_by_epoch() for n in (1, 4))
    assert four[1:] == pytest.approx(one[1:], rel=0.05)


def test_a_seed_repeats_on_one_thread(topics):
    first = w2vtui.train(topics, **SMALL)
    assert same_weights(first, w2vtui.train(topics, **SMALL))
    assert not same_weights(first, w2vtui.train(topics, **SMALL, seed=2))


def test_pauses_queries_and_checkpoints_change_nothing(topics):
    run, thread = started(Plan([str(topics)], LONG | {"checkpoint_every": 0.05}, Path("m.w2v")))
    run.trainer.pause()
    wait_for(lambda: run.phase == "paused")
    frozen = run.current_model()
    time.sleep(0.1)
    assert same_weights(frozen, run.current_model()) and not frozen.complete
    run.trainer.resume()
    cosines = set()
    while thread.is_alive():
        cosines.add(Embedding(run.current_model()).vectors().similarity("a1", "b2"))
        time.sleep(0.02)
    assert len(cosines) > 2
    assert same_weights(run.model, w2vtui.train(topics, **LONG))
    assert not Path("m.w2v.partial").exists()


@pytest.mark.parametrize(
    "changes",
    [
        {"objective": "negative"},
        *(slow({"objective": objective}) for objective in ("hierarchical", "softmax")),
        slow({"architecture": "cbow", "positions": True, "subwords": True, "min_n": 2, "validate": True}),
    ],
    ids=str,
)
def test_a_resumed_run_equals_a_straight_one_bit_for_bit(topics, changes):
    choices = LONG | changes
    run, thread = started(Plan([str(topics)], choices, Path("m.w2v")))
    run.stop()
    thread.join()
    assert not Path("m.w2v").exists()
    stopped = read_model(Path("m.w2v.partial"))
    assert not stopped.complete
    resumed, straight = Run(resuming(stopped, Path("m.w2v"), {})).execute(), w2vtui.train(topics, **choices)
    assert same_weights(w2vtui.load("m.w2v"), straight)
    assert resumed.record.progress.held_out_loss == straight._model.record.progress.held_out_loss
    assert resumed.record.progress.loss_by_epoch() == pytest.approx(straight._model.record.progress.loss_by_epoch())


def test_a_run_stopped_on_many_threads_resumes_on_one_without_losing_a_token(topics):
    run, thread = started(Plan([str(topics)], LONG | {"threads": 6}, Path("m.w2v")))
    run.stop()
    thread.join()
    model = Run(resuming(read_model(Path("m.w2v.partial")), Path("m.w2v"), {"threads": 1})).execute()
    assert model.complete and model.record.progress.tokens_done == 400 * 24_000


def test_the_end_of_a_very_long_line_is_trained():
    model = w2vtui.train(write("long.txt", "a b " * 5000 + "x y " * 500), **SMALL, sample=0)
    assert min(np.linalg.norm(model.vectors[word]) for word in "xy") > 0.5


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "empty"),
        ("... !!!\n", "empty"),
        ("all these words are rare\n", "--min-count"),
        ("one\ntwo\n" * 50, "one word a line"),
        ("same same same\n" * 50, "single distinct word"),
        ("".join(f"{'ab'[n % 2]} rare{n}\n" for n in range(50)), "No sentence has two words"),
    ],
)
def test_a_corpus_with_nothing_to_learn_is_refused(text, reason):
    with pytest.raises(W2VError, match=reason):
        w2vtui.train(write("corpus.txt", text), **SMALL)


@pytest.mark.parametrize("objective", ["negative", "hierarchical", "softmax"])
def test_divergence_stops_the_run_and_keeps_what_was_saved(topics, objective):
    write("m.w2v.partial", "the last good checkpoint")
    plan = Plan([str(topics)], LONG | {"lr": 50.0, "epochs": 100_000, "objective": objective}, Path("m.w2v"))
    run = Run(plan, policy=replace_any)
    with pytest.raises(W2VError, match="Lower the learning rate"):
        run.execute()
    assert run.snapshot.progress.share < 0.1
    assert Path("m.w2v.partial").read_text() == "the last good checkpoint" and not Path("m.w2v").exists()


def test_the_advice_on_divergence_names_a_wide_window_and_a_rate_that_works():
    text = write("long.txt", topics_text(600).replace("\n", " "))
    choices = {**SMALL, "window": 1000, "sample": 0, "epochs": 1}
    assert w2vtui.train(text, **choices).complete  # skip-gram limits its own steps
    choices["architecture"] = "cbow"
    with pytest.raises(W2VError, match="--window 1000 makes each step large") as failure:
        w2vtui.train(text, **choices, lr=1.0)
    assert w2vtui.train(text, **choices, lr=float(failure.value.remedy.split()[-1].rstrip("."))).complete


def test_matrices_that_would_not_fit_are_refused(topics, monkeypatch):
    monkeypatch.setattr("w2vtui.machine.available_memory", lambda: 10**6)
    with pytest.raises(W2VError, match=r"would need 3\.84 MB"):
        w2vtui.train(topics, dim=10_000)


@pytest.mark.parametrize("seed", range(5))
def test_the_famous_analogies_hold_on_the_synthetic_sample(seed):
    vectors = w2vtui.train("facts", seed=seed).vectors
    for a, b, c, expected in [
        ("man", "king", "woman", "queen"),
        ("france", "paris", "italy", "rome"),
        ("walk", "walked", "swim", "swam"),
    ]:
        assert vectors.most_similar([b, c], [a], 1)[0][0] == expected
    assert evaluate(vectors, read_set(FOLDER / "facts-analogies.txt")).score > 0.95


@pytest.mark.parametrize(
    ("variant", "tolerance"),
    # Position weights halve the loss here, and 16 threads give back a tenth of that.
    [slow({"positions": False}, 0.05), slow({"architecture": "cbow", "objective": "hierarchical"}, 0.05), ({}, 0.25)],
)
def test_a_short_run_learns_as_much_on_16_threads_as_on_one(variant, tolerance):
    one, many = (
        w2vtui.train("facts", epochs=4, threads=threads, **variant)._model.record.progress.loss_by_epoch()[-1]
        for threads in (1, 16)
    )
    assert many == pytest.approx(one, rel=tolerance)
