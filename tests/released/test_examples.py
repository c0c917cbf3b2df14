"""The examples in the docs of releases 0.1.0 and 0.2.0 still run."""

import inspect
import json
import pkgutil
import random
import re
import shlex
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import w2vtui
from tests.helpers import SMALL, write
from w2vtui.cli.parser import parse_arguments

EXAMPLES = tomllib.loads(Path(__file__).with_name("examples.toml").read_text("utf-8"))
each_release = pytest.mark.parametrize("examples", EXAMPLES.values(), ids=list(EXAMPLES))

TOPICS = [
    "king queen prince empress man woman boy girl he she aunt actor nurse doctor poor rich",
    "paris france rome italy ship boat vessel carriage train car war army sword battle",
    "pen ink warrington awfully anger rage fury wrath jealousy refused his offer of marriage",
    "the cat dog sat on throne apple bread butter home house garden",
]
EARLY = ["Austen", "Bronte", "Dickens", "Eliot", "Gaskell"]
LATE = ["Conrad", "Galsworthy", "Hardy", "James", "Kipling", "Wells"]


def text(lines, rng):
    return "".join(" ".join(rng.choices(rng.choice(TOPICS).split(), k=8)) + ".\n" for _ in range(lines))


@pytest.fixture
def files(cli):
    """Small made-up files, under the names that the examples use."""
    rng = random.Random(0)
    novels = {f"early/{author}_Novel_{1830 + 9 * at}": 1830 + 9 * at for at, author in enumerate(EARLY)}
    novels |= {f"late/{author}_Novel_{1880 + 9 * at}": 1880 + 9 * at for at, author in enumerate(LATE)}
    for name in ["my-texts/a", "letters/new", "wiki17m", *(f"novels/{name}" for name in novels)]:
        write(f"{name}.txt", text(300, rng))
    write(
        "wiki.txt",
        text(2000, rng) + "".join(f"w{at % 200} w{at % 200 + 1}.\n" for at in range(1200)) + "New York.\n" * 20,
    )
    write("novels.csv", "file,year\n" + "".join(f"{name},{year}\n" for name, year in novels.items()))
    write("letters/old/a.txt", "The café.\n".encode("cp1252"))
    write("letters/export.txt", "The café.\n".encode("utf-16"))
    write("sentences.txt", text(3, rng))
    write("questions-words", ": family\nman king woman queen\nhe she boy girl\nparis france rome italy\n")
    write("home.txt", "home\nhouse\ngarden\n")
    write("stop.txt", "the\n")
    write("settings.toml", 'preset = "best"\ndim = 300\nstop-words = "stop.txt"   # relative to this file\n')
    reviews = pd.DataFrame({"review": text(500, rng).splitlines(), "stars": [1, 2, 3, 4, 5] * 100})
    reviews.to_csv("reviews.csv", index=False)
    reviews.to_parquet("reviews.parquet")
    write("events.csv", "user,item,time\n" + "".join(f"u{at % 200},{rng.randrange(30)},{at}\n" for at in range(1200)))
    write("titles.csv", "id,title\n0,Toy Story\n1,Aladdin\n")
    w2vtui.train("wiki.txt", **SMALL, output="stopped.w2v", callback=lambda model: model.stop())
    for seed, name in enumerate(["wiki", "a", "b"]):
        w2vtui.train("wiki.txt", **SMALL, seed=seed).save(f"{name}.w2v")
    w2vtui.train("novels", **SMALL).save("novels.w2v")
    w2vtui.load("wiki.w2v").export("c.vec")
    for name, words in {"men": "he man boy", "women": "she woman girl", "jobs": "nurse doctor judge"}.items():
        assert cli("lists", name, "--save", *words.split()).status == 0


def arguments_of(*blocks):
    return [shlex.split(line)[1:] for block in blocks for line in block.splitlines()]


def assert_has_keys(found, outline, place):
    """`outline` is written as in the docs: [{word, seconds: {read, train}}]."""

    def check(found, shape):
        if isinstance(shape, list):
            assert isinstance(found, list) and found, place
            for item in found:
                check(item, shape[0])
        elif shape:
            for key, inner in shape.items():
                assert key in found, f"{place} has lost {key}"
                check(found[key], inner)

    with_values = re.sub(r"(\w+)(?=[,}])", r"\1: {}", outline)
    check(found, json.loads(re.sub(r"(\w+)", r'"\1"', with_values)))


@each_release
def test_every_command_line_parses(examples):
    for arguments in arguments_of(examples["commands"], examples["outlines"], examples["not_run"]):
        parse_arguments(arguments)


@each_release
def test_every_python_name_keeps_its_arguments(examples, topics):
    model = w2vtui.train(topics, **SMALL)
    owners = {"model": model, "vectors": model.vectors}
    for signature in examples["signatures"]:
        name, _, listed = signature.removesuffix(")").partition("(")
        owner, _, member = name.partition(".")
        found = getattr(owners[owner], member) if owner in owners else pkgutil.resolve_name(f"w2vtui.{name}")
        if listed:
            positional, _, keywords = (re.findall(r"\w+", part) for part in listed.partition("*"))
            assert list(inspect.signature(found).parameters)[: len(positional)] == positional, name
            inspect.signature(found).bind(*positional, **dict.fromkeys(keywords))


@pytest.mark.slow
@each_release
def test_every_command_runs_and_prints_its_keys(examples, files, cli):
    for arguments in arguments_of(examples["commands"], examples["outlines"]):
        place = shlex.join(arguments)
        if arguments[0] == "resume":  # it can be done only once
            arguments.append("--json")
        result = cli(*arguments)
        assert result.status == 0, f"{place}: {result.err}"
        # These flags ask for another answer than the one in the table of commands.
        is_usual = not {"--word", "--csv", "--clear"} & set(arguments) and not re.match("runs --|info .* -o ", place)
        if is_usual and (outline := examples["json"].get(arguments[0])):
            result = result if "--json" in arguments else cli(*arguments, "--json")
            assert_has_keys(result.json, outline, place)


@pytest.mark.slow
@each_release
def test_every_query_gives_its_keys(examples, files, cli):
    for query, outline in examples["queries"].items():
        assert_has_keys(cli("query", "wiki.w2v", query, "--json").json, outline, query)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
@each_release
def test_every_python_block_runs(examples, files):
    variables = {}
    for block in examples["python"]:
        exec(block, variables)
