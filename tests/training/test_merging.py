import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, learned_topics, same_weights, topics_text, write
from w2vtui import W2VError
from w2vtui.pipeline.plan import Plan
from w2vtui.pipeline.preview import preview
from w2vtui.pipeline.run import Run
from w2vtui.storage.model_file import read_model
from w2vtui.training import merging
from w2vtui.training.folding import fold
from w2vtui.vectors.embedding import Embedding, about_model
from w2vtui.vectors.prediction import probabilities

MERGED = {**SMALL, "merge": 5, "sample": 0.0}
PLACED = {"architecture": "cbow", "positions": True, "subwords": True, "min_n": 2}


@pytest.fixture
def topics():
    return write("topics.txt", topics_text(800))


def stop_after(epochs):
    return lambda model: model.stop() if len(model.loss) == epochs else None


@pytest.mark.parametrize("more", [{"validate": True}, {"objective": "hierarchical"}, PLACED])
def test_threads_and_stops_change_neither_weights_nor_losses(topics, more):
    whole = w2vtui.train(topics, **MERGED | more)
    assert learned_topics(whole.vectors)
    assert not same_weights(whole, w2vtui.train(topics, **MERGED | more | {"merge": 1}))
    w2vtui.train(topics, **MERGED | more | {"threads": 3}, output="m.w2v", callback=stop_after(1))
    w2vtui.resume("m.w2v", threads=1, callback=stop_after(3))
    for model in (w2vtui.resume("m.w2v", threads=2), w2vtui.train(topics, **MERGED | more | {"threads": 8})):
        assert same_weights(model, whole)
        assert (model.loss, model.held_out_loss) == (whole.loss, whole.held_out_loss)
    assert len(whole.held_out_loss) == (5 if "validate" in more else 0)


def test_a_merge_stopped_within_an_epoch_resumes_to_the_same_weights(topics, monkeypatch):
    run = Run(Plan([str(topics)], MERGED | {"threads": 2}, Path("m.w2v")))
    start, starts = merging.CpuEngine.start, itertools.count()

    def cutting_one_short(engine, last_ticket):
        if next(starts) != 7:
            return start(engine, last_ticket)
        start(engine, last_ticket - 1)
        engine.wait(None)
        return run.stop()

    monkeypatch.setattr(merging.CpuEngine, "start", cutting_one_short)
    run.execute()
    stopped = read_model(Path("m.w2v.partial")).unmerged.progress.values()
    assert any(progress.tokens_done % progress.schedule.tokens for progress in stopped)
    assert same_weights(w2vtui.resume("m.w2v", threads=1), w2vtui.train(topics, **MERGED))


def test_the_callback_hears_of_each_epoch_once_and_never_gets_an_untrained_model(topics):
    seen = []
    final = w2vtui.train(topics, **MERGED | {"threads": 2}, validate=True, callback=seen.append)
    assert [(len(model.loss), len(model.held_out_loss)) for model in seen] == [(n, n) for n in range(1, 6)]
    assert all(learned_topics(model.vectors) for model in seen)
    assert same_weights(seen[-1], final)
    seen[2].save("copy.w2v.partial")
    assert same_weights(w2vtui.resume("copy.w2v"), final)


@pytest.mark.parametrize(("epochs", "said"), [(1, "the first run alone"), (3, "the mean of 3 finished runs")])
def test_the_method_of_a_stopped_merge_counts_only_the_runs_that_it_holds(topics, epochs, said):
    w2vtui.train(topics, **MERGED | {"threads": 1}, output="m.w2v", callback=stop_after(epochs))
    stopped = read_model(Path("m.w2v.partial"))
    for model in (stopped, stopped.limited(5)):
        assert said in about_model(Embedding(model))
    w2vtui.resume("m.w2v")
    assert "epochs 5, the mean of 5 runs" in about_model(Embedding(read_model(Path("m.w2v"))))


def test_runs_that_go_on_from_a_model_all_begin_with_it(topics):
    parent, text = w2vtui.train(topics, **MERGED), write("new.txt", topics_text(500, topics="ae"))
    assert w2vtui.train(text, start_from=parent, threads=1).settings["merge"] == 1
    whole = w2vtui.train(text, start_from=parent, merge=3, threads=1)
    assert learned_topics(whole.vectors)
    np.testing.assert_array_equal(whole.vectors["b1"], parent.vectors["b1"])
    w2vtui.train(text, start_from=parent, merge=3, threads=1, output="m.w2v", callback=stop_after(2))
    assert same_weights(w2vtui.resume("m.w2v", threads=2), whole)


def test_a_run_that_is_only_another_turned_merges_to_the_same_vectors_and_predictions(topics):
    settings = MERGED | PLACED
    run = Run(Plan([str(topics)], settings))
    model, rng = run.execute(), np.random.default_rng(0)
    first = model.tables | {"mixing": model.tables["mixing"] * 0}
    # Swapping axes is a turn that position weights can follow.
    order = rng.permutation(16)
    second = {name: table[:, order] for name, table in first.items()}
    fold(second, first, 1, run.training)
    for name in first:
        np.testing.assert_allclose(second[name], first[name], atol=1e-4)

    # Another's weights differ, and the merged model predicts with the mean of the two.
    second = {name: table[:, order] for name, table in first.items()}
    second["positions"] *= 3
    fold(second, first, 1, run.training)
    merged, mean = (
        probabilities(Embedding(replace(model, tables=tables)), ["a1", "a2"], [-1, 2])
        for tables in (second, first | {"positions": 2 * first["positions"]})
    )
    np.testing.assert_allclose(merged, mean, rtol=1e-3)


def test_memory_goes_by_the_threads_and_not_by_the_runs(topics, monkeypatch):
    held, open_run = [], merging.MergingEngine._open

    def counting(engine, *arguments):
        held.append(len(getattr(engine, "_runs", ())))
        return open_run(engine, *arguments)

    monkeypatch.setattr(merging.MergingEngine, "_open", counting)
    w2vtui.train(topics, **MERGED | {"merge": 30, "threads": 2, "epochs": 1})
    assert len(held) == 30 and max(held) < 3


def test_the_preview_counts_every_run_in_time_and_those_under_way_in_memory(topics):
    one, many = (preview(Plan([str(topics)], SMALL | {"merge": n}), lambda _: None) for n in (1, 30))
    assert many.seconds == pytest.approx(30 * one.seconds)
    assert (one.copies, many.memory, many.copies) == (0, one.memory, one.memory)


def test_the_status_names_the_runs_under_way(topics):
    lines = []
    run = Run(Plan([str(topics)], MERGED | {"merge": 2}), after_epoch=lambda: lines.append(run.status()[0]))
    run.execute()
    assert lines[0].startswith("run 1 of 2 · epoch 3/5") and lines[2].startswith("run 2 of 2 · epoch 2/5")


def test_neighbouring_seeds_share_no_run():
    assert len({merging.seed_of_run(seed, number) for seed in range(100) for number in range(100)}) == 100 * 100


def test_a_merge_that_diverges_or_has_a_gpu_says_so(topics):
    with pytest.raises(W2VError, match="diverged"):
        w2vtui.train(topics, **MERGED | {"epochs": 1}, lr=1e6)
    with pytest.raises(W2VError, match="cannot --merge"):
        w2vtui.train(topics, **MERGED, device="cuda")
