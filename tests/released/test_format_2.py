"""Everything that release 0.2.0 stored opens, answers and resumes as it did there, by public names alone."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import w2vtui
from tests.released.recorded import as_recorded, assert_holds
from tests.tui.driving import running, sees
from w2vtui import compat
from w2vtui.compat.fasttext import FastTextKeyedVectors

RECORDED = as_recorded(2)


def assert_answers(cli, answers):
    for line, expected in answers.items():
        if line.startswith("info"):  # the rest of it is not promised
            expected = {key: expected[key] for key in ("words", "dim", "complete", "settings")}
        if line.startswith("timeline"):  # its intervals from few documents were too narrow
            expected = [{key: row[key] for key in row.keys() - {"low", "high"}} for row in expected]
        assert_holds(cli(*shlex.split(line), "--json").json, expected, line)


def assert_values(values):
    names = {"w2vtui": w2vtui, "FastTextKeyedVectors": FastTextKeyedVectors}
    names |= {name: getattr(compat, name) for name in ("Word2Vec", "FastText", "KeyedVectors")}
    for expression, expected in values.items():
        assert_holds(eval(expression, names), expected, expression)


def assert_finished_as_twin(stopped, path, twin_path):
    finished, twin = w2vtui.load(path), w2vtui.load(twin_path)
    assert finished.complete and not stopped.complete and not Path(f"{path}.partial").exists()
    assert finished.vectors.words == twin.vectors.words
    for matrix in ("in", "out"):  # another CPU rounds differently
        before, after, expected = (model.vectors_of(matrix).matrix for model in (stopped, finished, twin))
        assert np.abs(after - expected).max() < np.abs(before - expected).max() / 100
    assert finished.loss == pytest.approx(twin.loss, rel=1e-3)
    assert finished.held_out_loss == pytest.approx(twin.held_out_loss, rel=1e-3)


def contents(pattern):
    found = {path: path.read_bytes() for path in Path().glob(pattern)}
    assert found
    return found


@pytest.mark.parametrize("name", RECORDED["models"])
def test_a_model_gives_its_words_answers_passages_and_documents(format_2, cli, name):
    assert_answers(cli, format_2["models"][name])


def test_subwords_spellings_fields_and_replicas_answer_as_recorded(format_2, cli):
    assert_answers(cli, format_2["answers"])
    assert_values(format_2["losses"])


@pytest.mark.filterwarnings("ignore:The run learned next to nothing")
def test_a_model_that_is_saved_again_loses_nothing(format_2, cli):
    for name in format_2["models"]:
        w2vtui.load(f"{name}.w2v").save("again.w2v")
        Path("again.w2v").replace(f"{name}.w2v")
    assert_answers(cli, format_2["answers"])
    assert_values(format_2["losses"])
    for name in ("limited", "limited-tree", "imported", "stdin", "folder-selected"):
        assert_answers(cli, format_2["models"][name])


@pytest.mark.filterwarnings("ignore:.*books.csv")
def test_a_model_knows_its_documents_and_spellings_without_their_tables(format_2, cli):
    Path("spellings.csv").unlink()
    Path("books.csv").unlink()
    assert_answers(cli, {line: answer for line, answer in format_2["answers"].items() if "selected.w2v shippe" in line})
    passages = w2vtui.load("selected.w2v").passages("ship", top=None)
    assert {Path(passage["file"]).stem[-4:] for passage in passages} == {str(year) for year in range(1860, 1920, 10)}


def test_a_changed_text_is_noticed(format_2, cli):
    Path("readers/page.html").write_text("<p>The ship of another text.</p>" * 9)
    result = cli("passages", "html.w2v", "ship")
    assert result.status == 1 and "page.html" in result.err


@pytest.mark.parametrize("name", RECORDED["runs"])
def test_a_run_stopped_inside_a_ticket_ends_where_the_unbroken_one_did(format_2, cli, name):
    path = f"stopped/{name}/run.w2v"
    stopped = w2vtui.load(f"{path}.partial")
    assert cli("resume", path).status == 0
    assert_finished_as_twin(stopped, path, f"{name}.w2v")
    assert w2vtui.load(path).passages("ship") == w2vtui.load(f"{name}.w2v").passages("ship")


def test_sweeps_are_known_to_be_done(format_2, cli):
    before = contents("sweep*/*=*")
    assert_answers(cli, format_2["sweeps"])
    assert contents("sweep*/*=*") == before


def test_a_half_finished_sweep_goes_on(format_2, cli):
    ((done, content),) = contents("sweep-half/*.w2v").items()
    (partial,) = contents("sweep-half/*.partial")
    stopped = w2vtui.load(partial)
    began = json.loads(load_file(partial)["record"].tobytes())["started"]
    trials = cli(*format_2["half_sweep"]["line"].split(), "--json").json
    models = {trial["settings"]["window"]: trial["model"] for trial in trials}
    (unbroken,) = format_2["half_sweep"]["unbroken"].values()
    twins = {trial["settings"]["window"]: trial["model"] for trial in unbroken}
    assert [trial["state"] for trial in trials] == ["done"] * 3
    assert done.samefile(models[2]) and done.read_bytes() == content
    assert not partial.exists()
    assert_finished_as_twin(stopped, models[3], twins[3])
    started = {Path(run["model"]): run["started"] for run in cli("runs", "--json").json}
    assert started[Path(models[3]).absolute()] == began  # so it was resumed, and not begun again


@pytest.mark.parametrize(("name", "by"), [("fields", "documents"), ("stop-words", "seed")])
def test_replicas_are_kept_and_added_to(format_2, cli, name, by):
    before = contents(f"{name}.w2v.replicas/*")
    replicas = cli("replicas", f"{name}.w2v", "-n", 3, "--by", by, "--json").json
    assert before.items() < contents(f"{name}.w2v.replicas/*").items()
    assert cli("query", f"{name}.w2v", "ship", "--json").json["replicas"] == len(replicas) == 3


def test_replicas_use_the_stop_words_that_the_model_was_trained_with(format_2, cli):
    Path("stop.txt").write_text("ship\n")
    for replica in cli("replicas", "stop-words.w2v", "-n", 3, "--by", "seed", "--json").json:
        assert w2vtui.load(replica["model"]).vectors.words == w2vtui.load("stop-words.w2v").vectors.words


def test_the_list_of_runs_keeps_its_names_and_scores(format_2, cli):
    ((line, expected),) = format_2["index"].items()
    found = {run["model"]: run for run in cli(*line.split(), "--json").json}
    assert_holds(found, {run["model"]: run for run in expected}, line)
    assert len(found) == len(expected)
    assert cli("runs", "--rename", "Twelve", "Thirteen").status == 0
    assert cli("runs", "--rename", "sample.w2v", "Fourteen").status == 0  # found by its path


def test_a_child_names_its_parent(format_2, cli):
    assert "positions.w2v" in cli("runs", "--command", "child").out
    assert "--limit" in cli("runs", "--command", "limited-child").out


def test_word_lists_keep_their_words_and_rejections(format_2, cli):
    assert_answers(cli, format_2["lists"])
    assert cli("lists", "sea", "--add", "mast").status == 0
    assert "# rejected: oven" in Path("home/config/lists/sea.txt").read_text()


def test_a_settings_file_means_the_same(format_2, cli):
    again = cli("train", "odd.txt", "--config", "settings/small.toml", "-o", "again.w2v", "--json").json
    assert again["settings"] == w2vtui.load("stop-words.w2v").settings | {"tokenizer_version": 3}  # it names none


def test_figures_and_their_numbers_are_known_as_ours_and_replaced(format_2, cli):
    before = contents("figures/*")
    for line in format_2["figures"]:
        assert cli(*line.replace("ship", "king").split()).status == 0
    assert all(path.read_bytes() != content for path, content in before.items())


async def test_the_app_remembers_its_preferences(format_2):
    async with running("plain.w2v") as (app, pilot):
        await sees(app, "Words used like")
        await pilot.press("up")
        await sees(app, "ship ~ sail")
        assert app.theme == "nord"


def test_the_files_of_compat_open(format_2):
    assert_values(format_2["compat"])


@pytest.mark.parametrize(("kind", "name"), [("Word2Vec", "skipgram"), ("FastText", "fasttext")])
def test_a_model_of_compat_trains_on_and_opens_in_commands(format_2, cli, kind, name):
    model = getattr(compat, kind).load(f"compat/{name}.model")
    listed = cli("words", f"compat/{name}.model", "--json").json
    assert {entry["word"] for entry in listed} == set(model.wv.index_to_key)
    before = model.wv.similarity("ship", "oven")
    model.train([["ship", "oven"] * 4] * 100, total_examples=100, epochs=5)
    assert model.wv.similarity("ship", "oven") > before


def test_clearing_the_cache_spares_the_copies_of_its_text(format_2, cli):
    Path("stdin.w2v").rename(Path("..") / f"{Path.cwd().name}.w2v")  # where nothing could find it
    assert cli("cache", "--clear").status == 0 and "run.w2v.partial" in cli("cache", "--clear", "input").err
    assert cli("passages", f"../{Path.cwd().name}.w2v", "ship", "--json").json


def test_saving_a_model_again_leaves_its_private_facts_behind(format_2, cli, tmp_path):
    assert b"swordfish" in Path("plain.w2v").read_bytes()
    w2vtui.load("plain.w2v").save("plain.w2v")
    assert not any(secret in Path("plain.w2v").read_bytes() for secret in (b"swordfish", tmp_path.name.encode()))
    assert "Seen 1 time" in cli("query", "plain.w2v", "swordfish").err
