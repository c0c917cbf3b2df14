"""Everything that release 0.1.0 stored opens, answers and resumes as it did there."""

import json
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file

import w2vtui
from tests.released.recorded import as_recorded, assert_holds
from tests.tui.driving import running, sees
from w2vtui.corpus.sources import open_corpus
from w2vtui.pipeline import plan


@pytest.fixture
def first_rules(monkeypatch):
    """Text is read afresh as that release read it. The made-up prose has ligatures and such, which later rules mend."""
    monkeypatch.setattr(
        plan, "open_corpus", lambda sources, settings, progress, _: open_corpus(sources, settings, progress, 1)
    )


def record_of(tensors):
    return json.loads(tensors["record"].tobytes())


def as_released(line):
    """By default, `passages --top` now samples the documents."""
    return line.split() + ["--order", "text"] * line.startswith("passages")


def test_every_model_gives_its_recorded_answers_and_passages(format_1, cli, first_rules):
    for line, expected in format_1["answers"].items():
        assert_holds(cli(*as_released(line), "--json").json, expected, line)


@pytest.mark.parametrize("name", as_recorded(1)["runs"])
def test_a_run_stopped_inside_a_ticket_ends_where_the_unbroken_one_did(format_1, cli, name):
    stopped, expected = load_file(f"stopped/{name}.w2v.partial"), load_file(f"{name}.w2v")
    assert record_of(stopped)["progress"]["unfinished"][0][1] > 0
    assert cli("resume", f"stopped/{name}.w2v").status == 0
    found = load_file(f"stopped/{name}.w2v")
    for table in ("in", "out"):  # another CPU rounds differently
        assert np.abs(found[table] - expected[table]).max() < np.abs(stopped[table] - expected[table]).max() / 100
    assert np.array_equal(found["loss"][:, 1], expected["loss"][:, 1])
    for other in expected.keys() - {"in", "out", "loss", "record"}:
        assert np.array_equal(found[other], expected[other]), other
    assert record_of(found)["origin"] == record_of(expected)["origin"]


@pytest.mark.parametrize("name", ["binned", "phrases", "events", "table"])
def test_a_model_that_format_1_can_hold_is_still_written_in_it(format_1, cli, name, request):
    """So the first release opens it, and finds its passages."""
    if name in ("binned", "phrases"):
        request.getfixturevalue("first_rules")
    assert cli("train", *format_1["runs"][name].split(), "-o", "again.w2v").status == 0
    found, expected = load_file("again.w2v"), load_file(f"{name}.w2v")
    assert safe_open("again.w2v", "np").metadata()["version"] == "1"
    assert all(found[key].shape == expected[key].shape for key in expected.keys() - {"record"})
    ours, theirs = record_of(found), record_of(expected)
    assert ours.keys() == theirs.keys() and ours["progress"].keys() == theirs["progress"].keys()
    assert (ours["settings"], ours["origin"]) == (theirs["settings"], theirs["origin"])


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
