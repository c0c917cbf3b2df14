"""Every declared question gives one result: from its command, from the command that --explain prints, and in Python."""

import json
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL, shell_words, topics_text, write
from w2vtui.analysis.registry import QUESTIONS
from w2vtui.display import printable
from w2vtui.results.table import lazily
from w2vtui.settings import flag

# For each question, values with which it can be asked.
ASKED = {
    "query": {"expression": "a1 - a2 + b1"},
    "map": {"expression": "a1 - a2 + b1"},
    "passages": {"word": "bank"},
    "counts": {"word": "bank"},
    "timeline": {"word": "bank"},
    "senses": {"word": "bank"},
    "contrast": {"a": "year<1900"},
    "search": {"text": "a1 bank"},
    "weat": {"x": "a1,a2,a3", "y": "b1,b2,b3", "a": "a4,a5,a6", "b": "b4,b5,b6"},
    "eval": {"sets": ["pairs.txt"]},
    "compare": {"other": "other.w2v"},
}
# For each parameter, a value that is not its default, with any others that it needs.
SAMPLES = {
    "top": 3,
    "matrix": "out",
    "where": "author!=Author3",
    "metadata": "shelves.csv",
    "fields_from": "{writer}_{title}_{year}",
    "method": "3cosmul",
    "include_inputs": True,
    "min_count": 2,
    "pattern": "[1-5]$",
    "among": "a3,a4,b2,zz",
    "in_": "other.w2v",
    "clusters": 3,
    "neighbour": "a1",
    "all": True,
    "skip": 5,
    "anywhere": {"anywhere": True, "neighbour": "a1"},
    "order": "left",
    "context": 9,
    "by": "author",
    "step": {"step": 25, "by": "year"},
    "near": ["a1", "a1:b1"],
    "breaks": "1880,1900",
    "timeline unit": "document",
    "split": {"split": "shelf", "metadata": "shelves.csv"},
    "documents count": "bank",
    "documents remember": {"remember": True, "metadata": "shelves.csv"},
    "documents forget": True,
    "words sort": "norm",
    "map words": {"words": "a1, b1, c1", "expression": ""},
    "map x": {"x": "a1:b1", "y": "c1:d1"},
    "map y": {"x": "a1:b1", "y": "c1:d1"},
    "map clusters": {"clusters": 3, "expression": ""},
    "map documents": {"documents": True, "expression": ""},
    "map by": {"documents": True, "by": "author", "expression": ""},
    "map where": {"documents": True, "where": "year<1900", "expression": ""},
    "search documents": True,
    "search like": {"like": "Book3", "text": ""},
    "info chart": "loss",
    "contrast b": "year>1905",
    "contrast unit": "document",
    "contrast within": {"a": "author=Author0,Author2,Author7,Author9", "within": "year", "step": 100},
    "contrast step": {"a": "author=Author0,Author2,Author7,Author9", "within": "year", "step": 200},
    "contrast words": 12,
    "contrast measure": "frequency",
    "contrast replicas": True,
    "senses k": 3,
    "senses uses": True,
    "senses uncorrected": True,
    "senses forget": True,
    "word": "bank",
    "eval restrict": 30,
    "eval columns": "1,2,3",
    "eval against": ["other.w2v"],
    "eval sections": {"sections": True, "sets": ["analogies.txt"]},
    "eval mistakes": {"mistakes": True, "sets": ["analogies.txt"]},
}


def cases(name):
    """The plain question, and then one for each of its other parameters."""
    asked = ASKED.get(name, {})
    yield asked
    for parameter in QUESTIONS[name].load().options():
        if parameter not in asked:
            sample = SAMPLES.get(f"{name} {parameter}", SAMPLES.get(parameter))
            assert sample is not None, f"add a value for {parameter} to SAMPLES"
            yield asked | (sample if isinstance(sample, dict) else {parameter: sample})


def typed(name, values):
    options, words = QUESTIONS[name].load().options(), []
    for parameter, value in values.items():
        for one in value if isinstance(value, list) else [value]:
            if options[parameter].is_positional:
                words += [one] if one else []
            else:
                words.append(flag(parameter) if one is True else f"{flag(parameter)}={one}")
    return words


def printed(result):
    return result.err.partition("Command: w2vtui ")[2].removesuffix("\n")


@pytest.fixture
def model(library, pairs):
    for name in ("m.w2v", "other.w2v"):
        w2vtui.load(library).save(name)
    write("shelves.csv", "file,shelf\nAuthor0_Book0_1850,Top\n")
    write("analogies.txt", ": one\na1 a2 b1 b2\n: two\nc1 c2 d1 a2\n")
    return w2vtui.load("m.w2v")


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_command_its_repetition_and_python_agree(cli, model, name):
    for values in cases(name):
        first = cli(name, "m.w2v", *typed(name, values), "--json", "--explain")
        again = shell_words(printed(first))
        assert first.json and cli(*again, "--json").json == first.json, values
        options = QUESTIONS[name].load().options()
        assert {flag(key) for key in values if not options[key].is_positional} <= set(again), values
        assert str(Path.cwd()) not in printed(first), "paths stay as they were typed"
        with warnings.catch_warnings(action="ignore"):
            returned = getattr(model, QUESTIONS[name].method or name)(**values)
        assert json.loads(json.dumps(returned)) == first.json, values


def test_the_command_repeats_how_the_model_was_opened(cli, model):
    write("labels.csv", "id,title\na1,First\na2,Second\n")
    first = cli("query", "m.w2v", "a3", "--top=30", "--limit=35", "--labels=labels.csv", "--json", "--explain")
    assert "--limit=35 --labels=labels.csv" in printed(first)
    assert cli(*shell_words(printed(first)), "--json").json == first.json


def test_python_names_keywords_and_missing_arguments(model):
    assert len(model.passages("bank", top=None)) == 516
    for call, said in [
        (lambda: model.counts("bank", step=5), r"^step needs by\."),
        (lambda: model.search("bank", top=0), "^top must be at least 1"),
        (lambda: model.timeline(by="year"), r"missing a required argument: 'word'.*timeline\(word, by\)"),
        (lambda: model.timeline("bank", steps=5), "no keyword called 'steps'"),
    ]:
        with pytest.raises(w2vtui.W2VError, match=said):
            call()


@pytest.mark.skipif(not shutil.which("bash") or sys.platform == "win32", reason="needs bash")
def test_any_word_survives_the_printed_command_in_a_shell(cli):
    words = ["-x", "--help", "--", "-", "--top=1", "\x1b[31mred", "\u202eab", "it's\\\x07!1", "$(id)", "é\x9b"]
    text = topics_text(200) + "".join(f"a1 {word} b1\n" * (5 + at) for at, word in enumerate(words))
    w2vtui.train(write("t.txt", text), **SMALL, tokenizer="whitespace", output="m.w2v")
    for name in ("counts", "passages", "search"):
        firsts = [cli(name, "m.w2v", "--json", "--explain", "--", word) for word in words]
        assert all(printable(printed(first)) == printed(first) for first in firsts)
        script = "".join(f"printf '%s\\0' {printed(first)}; echo\n" for first in firsts)
        lines = subprocess.check_output(["bash", "-c", script]).decode().split("\0\n")[:-1]
        for word, first, line in zip(words, firsts, lines, strict=True):
            command, *rest = line.split("\0")
            assert word in rest and first.json and cli(command, "--json", *rest).json == first.json, (name, word)


def test_a_long_list_is_printed_in_parts_as_it_is_made(cli, model, monkeypatch):
    line = ("passages", "m.w2v", "bank", "--all", "--order=left")
    whole = [cli(*line, form).out for form in ("--json", "--csv")]
    monkeypatch.setattr("w2vtui.results.table._BATCH", 100)
    assert [cli(*line, form).out for form in ("--json", "--csv")] == whole
    assert len(cli(*line).out.splitlines()) == 516 and cli(*line, "--skip=516", "--json").json == []
    made = []
    squares = lazily(lambda number: made.append(number) or number**2, range(10**9))
    assert (squares[-1], squares[3:5], next(iter(squares))) == ((10**9 - 1) ** 2, [9, 16], 0) and len(made) < 200
