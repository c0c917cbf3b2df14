"""The library, comparing two models, and replicas."""

import json
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, same_weights, shell_words, topics_text, write, write_vectors
from w2vtui.analysis import comparison
from w2vtui.experiments import run_index
from w2vtui.model.model import Model
from w2vtui.model.vocabulary import Vocabulary


def train(cli, corpus, name, *flags):
    assert cli("train", corpus, "-o", name, *SMALL_FLAGS, *flags).status == 0


def test_runs_are_listed_scored_sorted_renamed_and_deleted(cli, topics):
    train(cli, topics, "one.w2v")
    train(cli, topics, "two.w2v", "--window=2")
    cli("eval", "two.w2v", write("pairs.txt", "a1 a2 9\na1 b2 1\nc1 c2 8\nc1 d1 2\n"))
    listed = cli("runs", "--sort", "pairs", "--json").json
    assert [run["name"] for run in listed] == ["two", "one"] and listed[0]["scores"]["pairs"] > 0.5
    cli(
        "eval",
        "one.w2v",
        write("kinds.csv", "category,word\n" + "".join(f"{k},{k}{n}\n" for k in "ab" for n in range(6))),
    )
    found = next(run for run in cli("runs", "--json").json if run["name"] == "one")["details"]["kinds"]
    assert 0.5 <= found["baselines"]["random"] < found["low"] + 0.1 < found["high"]
    assert "kinds low,kinds high,kinds random" in cli("runs", "--csv").out and "kinds random" in cli("runs").out
    assert cli("runs", "--diff", "one", "two", "--json").json == [{"setting": "window", "one": "5", "two": "2"}]
    cli("runs", "--rename", "one", "[b] first")
    assert cli("runs", "--delete", "two").status == 2 and Path("two.w2v").exists()
    assert cli("runs", "--delete", "two", "--yes").status == 0 and not Path("two.w2v").exists()
    assert [run["name"] for run in cli("runs", "--json").json] == ["[b] first"]


def as_release_0_1_kept_them(home, scores):
    for card in home.glob("runs/index/*.json"):
        stored = json.loads(card.read_text())
        card.write_text(json.dumps({"name": stored["name"], "path": stored["path"], "scores": scores[stored["name"]]}))


def test_runs_are_ranked_on_the_same_questions_whoever_kept_their_scores(cli, topics, home):
    def ranked():
        result = cli("runs", "--sort", "rated", "--json")
        return [(run["name"], run["details"]["rated"]["verdict"]) for run in result.json], result.err

    # Only `more` knows the rare words, which are rated against their use. It is right about all the rest.
    corpus = write("more.txt", topics.read_text() + "".join(f"r{n} a{n} a{n + 1}\n" * 3 for n in range(9)))
    usual = "".join(f"{k}{n} {k}{n + 1} 9\n{k}{n} d{n} 1\n" for k in "abc" for n in range(9))
    rated = write("rated.txt", usual + "".join(f"r{n} d{m} 10\n" for n in range(9) for m in range(9)))
    train(cli, corpus, "more.w2v", "--min-count=1")
    train(cli, corpus, "untrained.w2v", "--lr=1e-9", "--min-lr=0")
    own = {name: cli("eval", f"{name}.w2v", rated, "--json").json[0]["score"] for name in ("more", "untrained")}
    assert own["more"] < own["untrained"]
    assert ranked()[0] == [("more", "best"), ("untrained", "worse")] and "54 of 135" in ranked()[1]
    train(cli, corpus, "twin.w2v", "--seed=2")
    as_release_0_1_kept_them(home, {name: {"rated": own.get(name, 0.99)} for name in (*own, "twin")})
    assert [verdict for _, verdict in ranked()[0]] == ["within chance", "within chance", "worse"]
    rated.unlink()
    assert {verdict for _, verdict in ranked()[0]} == {"not ranked"} and "different questions" in ranked()[1]


def test_an_earlier_releases_hit_rate_is_marked_and_then_scored_again(cli, topics, home):
    train(cli, topics, "all.w2v", "--hold-out")
    train(cli, topics, "few.w2v", "--hold-out", "--max-vocab=10")
    as_release_0_1_kept_them(home, {"all": {"hit@9": 0.9}, "few": {"hit@9": 1.0}})
    assert "hit@9 (known items)" in cli("runs").out
    first, second = cli("runs", "--sort", "hit@9", "--json").json
    assert first["name"] == "all" and second["scores"]["hit@9"] < 0.3 and "known items" not in cli("runs").out


def test_a_runs_command_trains_it_again(cli):
    train(cli, write("it's $(here).txt", topics_text()), "first.w2v", "--fixed-window", "--ns-exponent=-0.5")
    first = w2vtui.load("first.w2v")
    Path("first.w2v").rename("kept.w2v")
    first.save("first.w2v")
    assert cli(*shell_words(cli("runs", "--command", "first").out)[1:]).status == 0
    assert w2vtui.load("first.w2v")._model.record.progress.seconds != first._model.record.progress.seconds
    assert same_weights(w2vtui.load("first.w2v"), first)


@pytest.mark.parametrize("names_its_model", [True, False])
def test_scores_stay_with_the_model_that_earned_them(cli, topics, pairs, home, names_its_model):
    def scores():
        return cli("runs", "--json").json[0]["scores"]

    train(cli, topics, "s.w2v")
    cli("eval", "s.w2v", pairs)
    if not names_its_model:
        (card,) = home.glob("runs/index/*.json")
        stored = json.loads(card.read_text())
        card.write_text(json.dumps({key: stored[key] for key in ("name", "path", "scores")}))
    assert scores()["pairs"] > 0.5
    w2vtui.load("s.w2v").save("s.w2v")
    assert scores()["pairs"] > 0.5
    w2vtui.train(topics, **SMALL, epochs=1).save("s.w2v")
    assert scores() == {}
    cli("eval", "s.w2v", write("other.txt", pairs.read_text()))
    assert list(scores()) == ["other"]


def test_python_records_the_parent(cli, topics):
    parent = w2vtui.train(topics, **SMALL)
    parent.save("m.w2v")
    for start in ("m.w2v", parent):
        w2vtui.train(topics, start_from=start, output="child.w2v", threads=1)
        assert f"--from={Path('m.w2v').absolute()}" in shell_words(cli("runs", "--command", "child").out)


def test_a_model_continued_in_place_has_none_of_its_parents_replicas(cli, topics):
    train(cli, topics, "r.w2v")
    cli("replicas", "r.w2v", "-n", 2)
    assert "in_top_ten" in cli("query", "r.w2v", "a1", "--csv").out
    train(cli, topics, "r.w2v", "--from=r.w2v")
    assert "in_top_ten" not in cli("query", "r.w2v", "a1", "--csv").out


def test_a_rotated_reordered_copy_shows_no_change(cli):
    rng = np.random.default_rng(0)
    words, matrix, order = (
        np.array([f"w{n}" for n in range(200)]),
        rng.normal(size=(200, 10)),
        rng.permutation(200),
    )
    rotated = matrix @ np.linalg.qr(rng.normal(size=(10, 10)))[0]
    first = write_vectors("a.txt", words, matrix)
    for other, method in ((rotated, "alignment"), (np.pad(rotated, ((0, 0), (0, 3))), "neighbours")):
        result = cli("compare", first, write_vectors("b.txt", words[order], other[order]), "--json").json
        assert (result["method"], result["shared"]) == (method, 200) and result["changed"][0]["distance"] < 1e-5


def test_comparing_copies_no_matrix():
    rng = np.random.default_rng(0)
    words = [f"w{n}" for n in range(10_000)]
    matrix = rng.normal(size=(len(words), 300)).astype(np.float32)
    moved = -matrix
    moved[7] = matrix[7]
    first, second = (w2vtui.Model(Model(Vocabulary(words), {"in": rows})) for rows in (matrix, moved))
    tracemalloc.start()
    try:
        found = first.compare(second, top=2)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 0.75 * matrix.nbytes
    assert found["shared"] == len(words) and found["changed"][0]["word"] == "w7"
    assert [row["distance"] for row in found["changed"]] == pytest.approx([2, 0], abs=0.01)


def test_a_second_model_is_an_input_and_python_takes_it_open_or_by_name(cli, topics, pairs):
    train(cli, topics, "a.w2v")
    train(cli, write("most.csv", "text\n" + topics_text()), "b.w2v", "--text-column=text")
    first, second = w2vtui.load("a.w2v"), w2vtui.load("b.w2v")
    assert first.compare(second) == first.compare("b.w2v") == cli("compare", "a.w2v", "b.w2v", "--json").json
    printed = cli("eval", "a.w2v", pairs, "--against", "b.w2v", "--json").json
    assert [row["score"] for row in first.evaluate(pairs, against=[second])] == [row["score"] for row in printed]
    cli("compare", "a.w2v", "b.w2v", "-o", "most.svg", "--force")
    assert Path("most.svg").exists() and Path("most.csv").read_text().startswith("text\n")


def test_listing_again_reads_only_the_models_that_changed(cli, topics, monkeypatch):
    train(cli, topics, "a.w2v")
    train(cli, topics, "b.w2v")
    read = run_index.record_cache()
    run_index.entries(read)
    train(cli, topics, "b.w2v", "--window=2")
    opened, read_record = [], run_index.read_record
    monkeypatch.setattr(run_index, "read_record", lambda path: opened.append(path.name) or read_record(path))
    assert {run.name: run.record.settings.window for run in run_index.entries(read)} == {"a": 5, "b": 2}
    assert opened == ["b.w2v"]


@pytest.mark.parametrize("dim", [16, 13])
def test_two_words_swapped_in_one_corpus_rank_first(cli, topics, dim):
    swapped = write("swapped.txt", topics_text().replace("a1", "#").replace("b1", "a1").replace("#", "b1"))
    train(cli, topics, "a.w2v")
    train(cli, swapped, "b.w2v", f"--dim={dim}", "--seed=2")
    assert {row["word"] for row in cli("compare", "a.w2v", "b.w2v", "--top", 2, "--json").json["changed"]} == {
        "a1",
        "b1",
    }
    sides = cli("compare", "a.w2v", "b.w2v", "--word", "a1", "--top", 3, "--json").json
    assert [{row["word"][0] for row in sides[side]} for side in "ab"] == [{"a"}, {"b"}]
    assert "share only 0 words" in cli("compare", "a.w2v", "b.w2v", "--min-count", 10**6).err


@pytest.mark.parametrize("kind", ["seed", "documents"])
def test_replicas_tell_stable_neighbours_and_noise(cli, topics, kind):
    train(cli, topics, "m.w2v")
    replicas = [w2vtui.load(item["model"]) for item in cli("replicas", "m.w2v", "-n", 3, "--by", kind, "--json").json]
    assert not same_weights(replicas[0], replicas[1])
    counts = [replica._model.vocabulary.counts.tolist() for replica in replicas]
    assert (counts[0] == counts[1]) == (kind == "seed")
    rows = cli("query", "m.w2v", "a1", "--top", 39, "--json").json["results"]
    assert [row["in_top_ten"] for row in rows[:9]] == [3] * 9 and sum(row["in_top_ten"] for row in rows) == 30
    cosines = [replica.vectors.similarity("a1", rows[0]["word"]) for replica in replicas]
    assert rows[0]["spread"] == pytest.approx(np.std(cosines, ddof=1), abs=1e-6)

    w2vtui.train(topics, **SMALL, seed=9).save("other.w2v")
    changed = cli("compare", "m.w2v", "other.w2v", "--json").json["changed"]
    assert all(row["noise"] > 0 and row["excess"] == pytest.approx(row["distance"] - row["noise"]) for row in changed)
    train(cli, topics, "m.w2v", "--window=2")
    assert "replicas" not in cli("query", "m.w2v", "a1", "--json").json


def test_unrelated_models_are_far_apart_however_few_their_words(cli, monkeypatch):
    rng, words = np.random.default_rng(0), [f"w{at}" for at in range(100)]
    files = [write_vectors(name, words, rng.normal(size=(100, 128))) for name in ("a.txt", "b.txt")]
    found = cli("compare", *files, "--top", 100, "--json").json
    assert found["method"] == "neighbours" and min(row["distance"] for row in found["changed"]) > 0.5
    monkeypatch.setattr(comparison, "_SHARED_NEIGHBOURS", replace(comparison._SHARED_NEIGHBOURS, most_words=60))
    assert "the commonest 60 of 100 shared words" in cli("compare", *files).err
