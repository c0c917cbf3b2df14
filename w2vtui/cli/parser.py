"""Every command and flag."""

import argparse
import difflib
import os
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

from w2vtui.errors import UsageError
from w2vtui.settings import MATRICES, OPTIONS, RESUMABLE, checked_choices, flag, read_config

_CORPUS = "a file, folder or archive, - for standard input, or the name of a sample or catalog entry"
_SET = "a file of analogies or word pairs, a catalog entry, or hit@K"
_FORMATS = ("text", "binary", "glove", "projector", "npy", "clusters", "neighbours")


class _Parser(ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


def _count(text: str, least: int = 0) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least {least}, not {text!r}")
    return int(text)


def _positive(text: str) -> int:
    return _count(text, 1)


def _add_settings(parser: ArgumentParser, names: Iterable[str] = OPTIONS) -> None:
    groups = {group: parser.add_argument_group(group) for group in dict.fromkeys(OPTIONS[name].group for name in names)}
    for name in names:
        option = OPTIONS[name]
        details: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
        if option.kind is not bool:
            plain = "FILE" if option.path else "TEXT" if option.kind is str else "N"
            details = {
                "action": "append" if option.repeatable else "store",
                "metavar": "|".join(option.choices) or plain,
            }
        groups[option.group].add_argument(
            flag(name), dest=f"setting_{name}", default=SUPPRESS, help=option.help, **details
        )
    if names is OPTIONS:
        parser.add_argument("--config", type=Path, metavar="FILE.toml", help="settings in a file; flags override it")


def choices_of(given: Namespace) -> dict[str, Any]:
    flags = {name.removeprefix("setting_"): value for name, value in vars(given).items() if name.startswith("setting_")}
    return {**(read_config(given.config) if getattr(given, "config", None) else {}), **checked_choices(flags)}


class _Commands:
    def __init__(self, parser: ArgumentParser) -> None:
        self._subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
        self.parsers: dict[str, ArgumentParser] = {}

    def add(self, name: str, handler: str, help: str, *shared: str) -> ArgumentParser:
        """`shared` names the common arguments that the command takes."""
        parser = self.parsers[name] = self._subparsers.add_parser(name, help=help, description=help)
        parser.set_defaults(handler=handler, json=False, csv=False, limit=None)
        if "corpus" in shared:
            parser.add_argument("corpus", nargs="+", metavar="CORPUS", help=_CORPUS)
        if "model" in shared:
            parser.add_argument("model", metavar="MODEL", help="a model, or another tool's vector file")
        if "model" in shared or "limit" in shared:
            parser.add_argument("--limit", type=_positive, metavar="N", help="load only the first N vectors")
        if "matrix" in shared:
            parser.add_argument("--matrix", choices=MATRICES, help="which vectors to use (default: the model's own)")
        if "labels" in shared:
            parser.add_argument("--labels", type=Path, metavar="FILE", help=OPTIONS["labels"].help)
        if "clusters" in shared:
            parser.add_argument(
                "-k", "--clusters", type=_positive, metavar="K", help="how many clusters (default: by size)"
            )
        if "restrict" in shared:
            parser.add_argument(
                "--restrict", type=_positive, default=300_000, metavar="N", help="score within the first N words"
            )
        if "scheduler" in shared:
            parser.add_argument(
                "--scheduler", metavar="ADDRESS", help="train on this dask cluster, on a trusted network"
            )
        if "json" in shared or "table" in shared:
            parser.add_argument("--json", action="store_true", help="print JSON")
        if "table" in shared:
            parser.add_argument("--csv", action="store_true", help="print CSV")
        return parser


def _add_top(parser: ArgumentParser, default: int | None, things: str) -> None:
    parser.add_argument(
        "--top", type=_positive, default=default, metavar="N", help=f"how many {things} (default: {default or 'all'})"
    )


def _add_surveying(commands: _Commands) -> None:
    words = commands.add("words", "surveying.words", "list a model's words", "model", "matrix", "table")
    words.add_argument("--pattern", default="", metavar="REGEX", help="only words that match")
    words.add_argument("--sort", choices=("rank", "norm", "word"), default="rank")
    _add_top(words, None, "words")
    commands.add("clusters", "surveying.clusters", "group the words by k-means", "model", "matrix", "clusters", "table")
    plane = commands.add("map", "surveying.draw_map", "place words on a plane", "model", "matrix", "clusters", "table")
    plane.add_argument(
        "expression", nargs="?", metavar="EXPRESSION", help="a query; without one, the clusters are drawn"
    )
    plane.add_argument("-o", "--output", type=Path, metavar="FILE.svg", help="save the picture")
    for axis in ("--x", "--y"):
        plane.add_argument(axis, metavar="PAIRS", help="an axis such as 'he:she, man:woman', in place of PCA")
    _add_top(plane, 40, "neighbours")


def _add_experiments(commands: _Commands) -> None:
    runs = commands.add("runs", "experimenting.runs", "list and manage past runs", "table")
    runs.add_argument("--sort", default="date", metavar="BY", help="date, name, corpus, time, dim, or a score's name")
    action = runs.add_mutually_exclusive_group()
    action.add_argument("--rename", nargs=2, metavar=("RUN", "NAME"), help="RUN is a name or a path")
    action.add_argument("--delete", metavar="RUN", help="delete its model and replicas")
    action.add_argument("--command", metavar="RUN", help="print a command that trains it again")
    action.add_argument("--diff", nargs="+", metavar="RUN", help="show the settings that differ")
    runs.add_argument("--yes", action="store_true", help="confirm --delete")
    compare = commands.add(
        "compare", "experimenting.compare_models", "rank words by change", "limit", "matrix", "table"
    )
    compare.add_argument("first", metavar="A")
    compare.add_argument("second", metavar="B")
    compare.add_argument("--min-count", type=_count, metavar="N", help="the frequency floor (default: by corpus size)")
    compare.add_argument("--word", help="show this word's neighbours side by side")
    _add_top(compare, 20, "words")
    replicas = commands.add(
        "replicas", "experimenting.replicas", "train a model again several times", "scheduler", "json"
    )
    replicas.add_argument("model", type=Path, metavar="MODEL")
    replicas.add_argument("-n", "--count", type=_positive, default=5, metavar="N", help="how many (default: 5)")
    replicas.add_argument(
        "--by", choices=("seed", "documents"), default="seed", help="documents also resamples the text"
    )
    sweep = commands.add(
        "sweep", "experimenting.sweep", "train and rank variations", "corpus", "restrict", "scheduler", "table"
    )
    sweep.add_argument(
        "--vary", action="append", required=True, metavar="NAME=VALUES", help="dim=50,100 or lr=0.01..0.1"
    )
    sweep.add_argument("--random", type=_positive, metavar="N", help="try N random points, not the whole grid")
    sweep.add_argument(
        "--eval", dest="sets", action="append", required=True, metavar="SET", help=f"{_SET}; the first ranks"
    )
    sweep.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="a folder for the models")
    _add_settings(sweep)


def _add_training(commands: _Commands) -> None:
    train = commands.add("train", "training.train", "train a model and save it", "corpus", "limit", "json")
    train.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL", help="where to save the model")
    train.add_argument("--from", dest="parent", metavar="MODEL", help="go on from a model or from imported vectors")
    _add_settings(train)
    resume = commands.add("resume", "training.resume", "finish the stopped run in MODEL.partial", "json")
    resume.add_argument("model", type=Path, metavar="MODEL")
    _add_settings(resume, RESUMABLE)
    _add_settings(commands.add("vocab", "training.vocab", "count words as train would", "corpus", "table"))
    _add_settings(commands.add("phrases", "training.phrases", "preview what --phrases would join", "corpus", "table"))


def _add_housekeeping(commands: _Commands) -> None:
    fetch = commands.add("fetch", "housekeeping.fetch", "list the catalog, or download an entry", "table")
    fetch.add_argument("name", nargs="?", metavar="NAME")
    cache = commands.add("cache", "housekeeping.show_cache", "show the cache's size, or clear it", "json")
    kinds = ("corpora", "kernels", "samples", "input", "downloads")
    cache.add_argument(
        "--clear", nargs="*", choices=kinds, help="default: the first three, which are made again when needed"
    )


def _add_exploring(commands: _Commands) -> None:
    query = commands.add("query", "exploring.query", "answer a query", "model", "labels", "matrix", "table")
    query.add_argument("expression", metavar="EXPRESSION", help="such as 'king - man + woman'; - reads one a line")
    _add_top(query, 10, "answers")
    query.add_argument("--method", choices=("3cosadd", "3cosmul"), default="3cosadd", help="how to solve analogies")
    query.add_argument("--include-inputs", action="store_true", help="let the query's own words be answers")
    query.add_argument("--min-count", type=_positive, default=0, metavar="N", help="only answers seen this often")
    query.add_argument("--pattern", default="", metavar="REGEX", help="only answers that match, such as 'ing$'")
    found = commands.add("passages", "exploring.passages", "show a word in the source text", "model", "table")
    found.add_argument("word", metavar="WORD")
    found.add_argument("neighbour", nargs="?", metavar="NEIGHBOUR", help="show only where the two are close together")
    _add_top(found, 20, "passages")
    found.add_argument("--skip", type=_count, default=0, metavar="N", help="start after so many")
    score = commands.add(
        "eval", "exploring.evaluate_sets", "score a model on questions", "model", "restrict", "matrix", "table"
    )
    score.add_argument("sets", nargs="+", metavar="SET", help=_SET)
    score.add_argument("--sections", action="store_true", help="show each section of the analogies")
    score.add_argument("--mistakes", action="store_true", help="list the analogies that were answered wrongly")
    commands.add("info", "exploring.info", "describe a model or vector file", "model", "json")
    export = commands.add(
        "export", "exporting.export_model", "write vectors for other tools", "model", "matrix", "labels", "clusters"
    )
    _add_top(export, 10, "neighbours of each word")
    export.add_argument("output", type=Path, metavar="OUT")
    export.add_argument("--format", choices=_FORMATS, default="text", help="default: text")


class _Version(argparse.Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"w2vtui {version('w2vtui')}")
        parser.exit()


def parse_arguments(arguments: list[str]) -> Namespace:
    parser = _Parser(
        prog="w2vtui",
        usage="w2vtui [PATH]\n       w2vtui COMMAND ...",
        description="Train word2vec and explore the result. With no command the app opens: on Setup if PATH is a "
        "corpus, on Explore if it is a model or vector file.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.usage, usage = None, parser.usage  # subcommands would take the usage for their prefix
    commands = _Commands(parser)
    parser.usage = usage
    for add in (_add_training, _add_exploring, _add_surveying, _add_experiments, _add_housekeeping):
        add(commands)
    first = arguments[0] if arguments else ""
    if first in commands.parsers:
        return commands.parsers[first].parse_intermixed_args(arguments[1:])
    if first in ("-h", "--help", "--version"):
        parser.parse_args([first])
    if not os.path.lexists(first) and (close := difflib.get_close_matches(first, commands.parsers, 1, 0.75)):
        raise UsageError(f"There is no command or file called {first!r}.", f"Did you mean `w2vtui {close[0]}`?")
    app = _Parser(prog="w2vtui")
    app.set_defaults(handler="launching.open_app")
    app.add_argument("path", nargs="?", metavar="PATH")
    app.add_argument("--limit", type=_positive, metavar="N", help="load only the first N vectors")
    return app.parse_args(arguments)
