"""Everything that release 0.1.0 stored opens, answers and resumes as it did there."""

import json
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import w2vtui
from tests.released.recorded import as_recorded, assert_holds
from tests.tui.driving import running, sees


def record_of(tensors):
    return json.loads(tensors["record"].tobytes())


def as_released(line):
    """By default, `passages --top` now samples the documents."""
    return line.split() + ["--order", "text"] * line.startswith("passages")


def test_every_model_gives_its_recorded_answers_and_passages(format_1, cli):
    for line, expected in format_1["answers"].items():
        flags = ["--tokenizer-version=1"] if line.startswith("vocab") else []
        assert_holds(cli(*as_released(line), *flags, "--json").json, expected, line)


@pytest.mark.parametrize("name", as_recorded(1)["runs"])
def test_a_stopped_run_goes_on_from_where_it_stood_on_todays_kernel(format_1, cli, name):
    stopped, twin = w2vtui.load(f"stopped/{name}.w2v.partial"), w2vtui.load(f"{name}.w2v")
    assert record_of(load_file(f"stopped/{name}.w2v.partial"))["progress"]["unfinished"][0][1] > 0
    assert cli("resume", f"stopped/{name}.w2v").status == 0
    finished, word = w2vtui.load(f"stopped/{name}.w2v"), twin.vectors.words[4]
    assert finished.complete and finished.vectors.words == twin.vectors.words
    epochs_done = len(stopped.loss) - 1
    assert finished.loss[:epochs_done] == stopped.loss[:epochs_done]
    assert finished.loss[-1] == pytest.approx(twin.loss[-1], rel=0.06)
    assert finished.passages(word) == twin.passages(word)
    if name.endswith(("hierarchical", "softmax")):  # whose steps are the same in both releases
        before, after, expected = (model.vectors.matrix for model in (stopped, finished, twin))
        assert np.abs(after - expected).max() < np.abs(before - expected).max() / 100


def test_other_text_is_refused_and_nearly_the_same_is_named(format_1, cli):
    text = Path("short.txt").read_text()
    Path("short.txt").write_text(text + " the ship.")
    result = cli("passages", "replicated.w2v", "ship")
    assert result.status == 0 and "reads a little differently" in result.err
    for other in (text[: len(text) // 2], text * 2, text.replace("a", "o")):
        Path("short.txt").write_text(other)
        assert "has changed" in cli("passages", "replicated.w2v", "ship").err


def test_sweeps_are_known_to_be_done(format_1, cli):
    before = {path: path.stat().st_mtime_ns for path in Path().glob("sweep*/*=*")}
    for line, expected in format_1["sweeps"].items():
        assert_holds(cli(*as_released(line), "--json").json, expected, line)
    assert {path: path.stat().st_mtime_ns for path in Path().glob("sweep*/*=*")} == before


def test_replicas_are_kept_and_added_to(format_1, cli):
    before = {path: path.read_bytes() for path in Path("replicated.w2v.replicas").iterdir()}
    assert cli("replicas", "replicated.w2v", "-n", 3, "--by", "documents").status == 0
    assert all(path.read_bytes() == content for path, content in before.items())
    assert cli("query", "replicated.w2v", "ship", "--json").json["replicas"] == 3


def test_the_list_of_runs_keeps_its_names_and_scores(format_1, cli):
    ((line, expected),) = format_1["index"].items()
    found, expected = (
        sorted(runs, key=lambda run: run["model"]) for runs in (cli(*line.split(), "--json").json, expected)
    )
    assert_holds(found, expected, line)
    assert cli("runs", "--rename", "sample.w2v", "Thirteen").status == 0  # found by its path


async def test_the_app_remembers_its_preferences(format_1):
    async with running() as (app, _):
        await sees(app, "mixed/", "Unfinished")
        assert app.theme == "nord"
    async with running("replicated.w2v") as (app, pilot):
        await sees(app, "Words used like")
        await pilot.press("up")
        await sees(app, "ship ~ sail")


def test_a_changed_list_of_stop_words_is_noticed_though_the_model_did_not_keep_it(format_1, cli):
    Path("stop.txt").write_text("the\nof\nship\n")
    assert "stop.txt has changed" in cli("replicas", "replicated.w2v", "-n", 3).err
    (line,) = (line for line in format_1["sweeps"] if "--stop-words" in line)
    assert all("ship" not in w2vtui.load(trial["model"]).vectors for trial in cli(*line.split(), "--json").json)


def test_its_text_split_otherwise_keeps_its_counts(format_1):
    later = w2vtui.train("long.txt.xz", start_from="cbow-negative.w2v", sentences="line")
    assert later._model.vocabulary.counts.tolist() == load_file("cbow-negative.w2v")["counts"].tolist()
