"""The list of commands. Only the module of the one that is asked for is imported, so each starts quickly."""

import argparse
import difflib
import os
from argparse import ArgumentParser, Namespace
from importlib import import_module
from typing import Any, NoReturn

from w2vtui.cli.flags import Command
from w2vtui.errors import UsageError

COMMANDS = {
    "train": ("training.train", "train a model and save it"),
    "resume": ("training.resume", "finish the stopped run in MODEL.partial"),
    "documents": ("corpus_views.documents", "list a corpus's documents and their fields"),
    "vocab": ("corpus_views.vocab", "count words as train would"),
    "phrases": ("corpus_views.phrases", "preview what --phrases would join"),
    "query": ("querying.query", "answer a query"),
    "passages": ("findings.passages", "show a word in the source text"),
    "counts": ("findings.counts", "count a word by document or by field"),
    "timeline": ("findings.timeline", "follow a word through periods or categories"),
    "contrast": ("findings.contrast", "test which words two groups use differently"),
    "search": ("searching.search", "find the passages nearest in meaning to a text"),
    "embed": ("searching.embed", "write a vector for each line of a file"),
    "lists": ("word_lists.lists", "show, save and grow lists of words"),
    "weat": ("word_lists.weat", "test an association between lists of words"),
    "eval": ("evaluating.evaluate_sets", "score a model on questions"),
    "info": ("model_views.info", "describe a model or vector file"),
    "export": ("exporting.export_model", "write vectors for other tools"),
    "words": ("model_views.words", "list a model's words"),
    "clusters": ("model_views.clusters", "group the words by k-means"),
    "map": ("model_views.draw_map", "place words on a plane"),
    "runs": ("experimenting.runs", "list and manage past runs"),
    "compare": ("experimenting.compare_models", "rank words by change"),
    "replicas": ("experimenting.replicas", "train a model again several times"),
    "sweep": ("experimenting.sweep", "train and rank variations"),
    "fetch": ("fetch_and_cache.fetch", "list the catalog, or download an entry"),
    "cache": ("fetch_and_cache.show_cache", "show the cache's size, or clear it"),
}


class _Parser(ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


class _Version(argparse.Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"w2vtui {version('w2vtui')}")
        parser.exit()


def _overview() -> ArgumentParser:
    parser = _Parser(
        prog="w2vtui",
        usage="w2vtui [PATH]\n       w2vtui COMMAND ...",
        description="Train word2vec and explore the result. With no command the app opens: on Setup if PATH is a "
        "corpus, on Explore if it is a model or vector file.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (_, help) in COMMANDS.items():
        commands.add_parser(name, help=help)
    return parser


def _parser_of(place: str, **details: Any) -> ArgumentParser:
    module, _, name = place.partition(".")
    command: Command = getattr(import_module(f"w2vtui.cli.{module}"), name)
    parser = _Parser(**details)
    parser.set_defaults(handler=command.handler, json=False, csv=False)
    for add in command.flags:
        add(parser)
    return parser


def parse_arguments(arguments: list[str]) -> Namespace:
    first = arguments[0] if arguments else ""
    if first in COMMANDS:
        place, help = COMMANDS[first]
        return _parser_of(place, prog=f"w2vtui {first}", description=help).parse_intermixed_args(arguments[1:])
    if first in ("-h", "--help", "--version"):
        _overview().parse_args([first])
    if not os.path.lexists(first) and (close := difflib.get_close_matches(first, COMMANDS, 1, 0.75)):
        raise UsageError(f"There is no command or file called {first!r}.", f"Did you mean `w2vtui {close[0]}`?")
    return _parser_of("app.open_app", prog="w2vtui").parse_args(arguments)
