"""The list of commands. Only the module of the one that is asked for is imported, so each starts quickly."""

import argparse
import difflib
import os
from argparse import ArgumentParser, Namespace
from importlib import import_module
from typing import Any, NoReturn

from w2vtui.analysis.registry import QUESTIONS
from w2vtui.cli.flags import Command
from w2vtui.errors import UsageError

# By job: each command's place in this package, and its help.
_OTHER_COMMANDS: dict[str, dict[str, tuple[str, str]]] = {
    "Check a corpus": {
        "documents": ("corpus_views.documents", QUESTIONS["documents"].help),
        "vocab": ("corpus_views.vocab", "count words as train would"),
        "terms": ("corpus_views.terms", "count each term of --terms, found or not"),
        "phrases": ("corpus_views.phrases", "preview what --phrases would join"),
    },
    "Train": {
        "train": ("training.train", "train a model and save it"),
        "resume": ("training.resume", "finish the stopped run in MODEL.partial"),
    },
    "Ask a model": {},
    "Go back to the text": {},
    "Study concepts": {
        "lists": ("word_lists.lists", "show, save and grow lists of words"),
    },
    "Score and compare": {
        "runs": ("experimenting.runs", "list and manage past runs"),
        "replicas": ("experimenting.replicas", "train a model again several times"),
        "align": ("aligning.align", "turn one model into another's space"),
        "sweep": ("experimenting.sweep", "train and rank variations"),
    },
    "Take vectors away": {
        "export": ("exporting.export_model", "write vectors for other tools"),
        "embed": ("exporting.embed", "write a vector for each line of a file, or each document"),
        "tokenize": ("exporting.tokenize", "print a model's own words for each line of a file"),
    },
    "Housekeeping": {
        "fetch": ("fetch_and_cache.fetch", "list the catalog, or download an entry"),
        "cache": ("fetch_and_cache.show_cache", "show the cache's size, clear it, or compile ahead"),
        "completion": ("completion.completion", "print a script that makes Tab complete commands"),
    },
}


def _with_questions(job: str, commands: dict[str, tuple[str, str]]) -> dict[str, tuple[str, str]]:
    """A job's questions come first. One that is named above too has more to its command than its declaration."""
    return {name: (name, listing.help) for name, listing in QUESTIONS.items() if listing.job == job} | commands


JOBS = {job: _with_questions(job, commands) for job, commands in _OTHER_COMMANDS.items()}
COMMANDS = {name: command for commands in JOBS.values() for name, command in commands.items()}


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
    jobs = (
        "\n".join([f"{job}:", *(f"  {name:<12}{help}" for name, (_, help) in commands.items())])
        for job, commands in JOBS.items()
    )
    parser = _Parser(
        prog="w2vtui",
        usage="w2vtui [PATH]\n       w2vtui COMMAND ...",
        description="Train word2vec and explore the result. With no command the app opens: on Setup\n"
        "if PATH is a corpus, on Explore if it is a model, a vector file or a run.",
        epilog="\n\n".join([*jobs, "`w2vtui COMMAND --help` lists a command's flags."]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    return parser


def _parser_of(place: str, **details: Any) -> ArgumentParser:
    module, _, name = place.partition(".")
    if place in QUESTIONS:
        command: Command = import_module("w2vtui.cli.questions").command_of(QUESTIONS[place].load())
    else:
        command = getattr(import_module(f"w2vtui.cli.{module}"), name)
    parser = _Parser(**details)
    parser.set_defaults(handler=command.handler, json=False, csv=False, quiet=False)
    for add in command.flags:
        add(parser)
    return parser


def command_parser(name: str) -> ArgumentParser:
    place, help = COMMANDS[name]
    parser = _parser_of(place, prog=f"w2vtui {name}", description=help)
    parser.add_argument("--quiet", action="store_true", help="print only results, warnings and errors")
    return parser


def _parsed(parser: ArgumentParser, arguments: list[str]) -> Namespace:
    """The word -- is common in texts, but older versions of argparse drop it even after the -- that ends the flags.

    So it goes through with a zero byte at its end, which no argument can hold.
    """
    end = arguments.index("--") if "--" in arguments else len(arguments)
    marked = [f"{word}\0" if at > end and word == "--" else word for at, word in enumerate(arguments)]
    args = parser.parse_intermixed_args(marked)

    def restored(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(restored, value))
        return value.removesuffix("\0") if isinstance(value, str) else value

    return Namespace(**{name: restored(value) for name, value in vars(args).items()})


def parse_arguments(arguments: list[str]) -> Namespace:
    if arguments[:1] == ["--quiet"] and arguments[1:2] and arguments[1] in COMMANDS:
        arguments = [arguments[1], "--quiet", *arguments[2:]]
    first = arguments[0] if arguments else ""
    if first in COMMANDS:
        return _parsed(command_parser(first), arguments[1:])
    if first in ("-h", "--help", "--version"):
        _overview().parse_args([first])
    if not os.path.lexists(first) and (close := difflib.get_close_matches(first, COMMANDS, 1, 0.75)):
        raise UsageError(f"There is no command or file called {first!r}.", f"Did you mean `w2vtui {close[0]}`?")
    return _parser_of("app.open_app", prog="w2vtui").parse_args(arguments)
