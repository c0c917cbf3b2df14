import json
import subprocess
import sys
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import COMMAND, SMALL, SMALL_FLAGS, topics_text, write, write_vectors


def test_train_then_ask(cli, topics):
    summary = cli("train", topics, "-o", "m.w2v", *SMALL_FLAGS, "--json").json
    assert (summary["words"], summary["tokens"], len(summary["loss"])) == (40, 24_000, 5)
    assert summary["loss"][-1] < summary["loss"][0] and set(summary["seconds"]) == {"read", "compile", "train"}
    assert summary["words_per_second"] == pytest.approx(24_000 * 5 / summary["seconds"]["train"])
    counts = {row["word"]: row["count"] for row in cli("vocab", topics, "--json").json}
    results = cli("query", "m.w2v", "a1", "--top", 3, "--json").json["results"]
    assert len(results) == 3 and all(row["count"] == counts[row["word"]] for row in results)
    info = cli("info", "m.w2v", "--json").json
    assert (info["words"], info["dim"], info["complete"], info["settings"]["sentences"]) == (40, 16, True, "line")
    assert cli("export", "m.w2v", "out.bin", "--format", "binary", "--matrix", "mean").status == 0
    assert (w2vtui.load("out.bin").vectors.matrix == w2vtui.load("m.w2v").vectors_of("mean").matrix).all()


def test_queries_and_scores_on_imported_vectors(cli, royal):
    assert cli("query", royal, "king ~ queen", "--json").json == {"similarity": pytest.approx(0.5)}
    assert cli("query", royal, "king", "--json").json["results"][0] == {
        "word": "prince",
        "score": pytest.approx(0.9487, abs=1e-4),
        "count": None,
    }
    write("royal-set.txt", ": a\nman king woman queen\nman king woman zzz\n")
    (score,) = cli("eval", royal, "royal-set.txt", "--json").json
    assert (score["name"], score["score"], score["answered"], score["total"]) == ("royal-set", 1, 1, 2)
    assert "n/a" in cli("eval", royal, "royal-set.txt", "--restrict", 2).out


def test_a_flag_overrides_the_file_the_file_the_sample_and_that_the_preset(cli):
    write("s.toml", "epochs = 7\nwindow = 3\nmin-count = 2\n")
    settings = cli(
        "train",
        "tiny",
        "-o",
        "m.w2v",
        "--config",
        "s.toml",
        "--epochs",
        9,
        "--negative",
        5,
        "--preset",
        "classic",
        "--json",
    ).json["settings"]
    assert [settings[name] for name in ("epochs", "window", "min_count", "dim", "ns_exponent")] == [9, 3, 2, 8, 0.75]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("train tiny -o m --threads 0", 2, "--threads must be at least 1"),
        ("train tiny -o m --negative 0", 2, "learns nothing"),
        ("train tiny -o m --dim many", 2, "whole number"),
        ("train tiny -o m --dim 1000000000", 2, "at most 10,000"),
        ("train tiny -o m --lr nan", 2, "must be a number"),
        ("train tiny -o m --min-lr 1", 2, "may only fall"),
        ("train tiny -o m --encoding klingon", 2, "not a text encoding"),
        ("train tiny -o m --architecture glove", 2, "skipgram, cbow"),
        ("train tiny -o m --config typo.toml", 2, "Did you mean epochs"),
        ("train tiny", 2, "-o"),
        ("trian", 2, "Did you mean `w2vtui train`"),
        ("train nowhere -o m", 1, "no file, folder or sample"),
        ("train tiny -o no/such/m", 1, "no folder"),
        ("train tiny -o .", 1, "is a folder"),
        ("train royal.txt -o royal.txt", 2, "would overwrite"),
        ("export royal.txt royal.txt", 2, "would overwrite"),
        ("query nowhere king", 1, "No such file"),
        ("query . king", 1, "Cannot read"),
        ("query royal.txt kingg", 1, "Did you mean king"),
        ("query royal.txt king --top 0", 2, "at least 1"),
        ("query royal.txt king --matrix out", 1, "no 'out' matrix"),
        ("eval royal.txt nowhere", 1, "nowhere"),
        ("resume royal.txt", 1, "nothing to resume"),
    ],
)
def test_bad_input_gets_one_message(cli, royal, arguments, status, message):
    write("typo.toml", "epocs = 3")
    result = cli(*arguments.split())
    assert (result.status, result.out, result.err.count("\n")) == (status, "", 1)
    assert message in result.err


def test_several_threads_are_said_to_differ(cli, topics):
    assert "runs will differ" in cli("train", topics, "-o", "m", *SMALL_FLAGS, "--threads", 2).err
    assert "runs will differ" not in cli("train", topics, "-o", "m", *SMALL_FLAGS).err


def test_words_stay_text_in_a_terminal_and_a_spreadsheet(cli):
    write_vectors("v.txt", ["a", "\x1b[31m", "[/s]", "=SUM(A1)"], [[1, 0], [1, 1], [1, 2], [1, 3]])
    printed = cli("query", "v.txt", "a").out
    assert "\x1b" not in printed and "\\x1b[31m" in printed and "[/s]" in printed
    assert "\n'=SUM(A1)," in cli("query", "v.txt", "a", "--csv").out
    assert cli("query", "v.txt", "a", "--json").json["results"][0]["word"] == "\x1b[31m"


def test_standard_input(royal):
    done = subprocess.run(
        [*COMMAND, "vocab", "-", "--json"], input=topics_text(), text=True, capture_output=True, check=True
    )
    assert sum(row["count"] for row in json.loads(done.stdout)) == 24_000
    done = subprocess.run(
        [*COMMAND, "query", royal, "-", "--json"], input="king\nzzz\nman ~ man\n", text=True, capture_output=True
    )
    assert [next(iter(json.loads(line))) for line in done.stdout.splitlines()] == ["results", "error", "similarity"]
    assert done.returncode == 1


@pytest.mark.parametrize("arguments", [["--help"], ["query", "MODEL", "king"]])
def test_light_commands_load_neither_numba_nor_textual(facts_file, arguments):
    arguments = [facts_file if argument == "MODEL" else argument for argument in arguments]
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True, text=True, check=True
    ).stderr
    packages = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports.splitlines()}
    assert "w2vtui" in packages and not packages & {"numba", "llvmlite", "textual"}


def test_the_public_names():
    assert sorted(w2vtui.__all__) == [
        "Model",
        "Vectors",
        "W2VError",
        "from_gensim",
        "load",
        "patch_gensim",
        "resume",
        "sweep",
        "train",
        "unpatch_gensim",
    ]
    assert all(getattr(w2vtui, name) for name in w2vtui.__all__)


def test_python_trains_on_a_generator_of_token_lists():
    model = w2vtui.train((line.upper().split() for line in topics_text().splitlines()), **SMALL, no_fixed_window=True)
    model.save(Path("m.w2v"))
    assert w2vtui.load("m.w2v").vectors.most_similar("A1", topn=1)[0][0].startswith("A")


@pytest.mark.parametrize(
    ("corpus", "settings", "message"),
    [
        (iter([["split"], "not split"]), {}, "list of tokens"),
        ([[1, 2]], {}, "must be a string"),
        ([], {}, "empty"),
        ("tiny", {"vector_size": 5}, "no setting"),
    ],
)
def test_python_refuses_bad_arguments(corpus, settings, message):
    with pytest.raises(w2vtui.W2VError, match=message):
        w2vtui.train(corpus, **settings)
