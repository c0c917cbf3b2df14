"""How a command declares its flags, and those that several commands share."""

import argparse
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from w2vtui.results.charts import named_format
from w2vtui.settings import MATRICES, OPTIONS, Option, checked_choices, flag, read_config

Flag = Callable[[Any], object]  # adds itself to a parser
Handler = Callable[[Namespace], None]
_OTHER_FORMATS = (".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".webp", ".eps", ".ps", ".docx", ".csv")


@dataclass(frozen=True)
class Command:
    handler: Handler
    flags: Sequence[Flag]


def command(*flags: Flag) -> Callable[[Handler], Command]:
    return lambda handler: Command(handler, flags)


def option(*names: str, **details: Any) -> Flag:
    return lambda parser: parser.add_argument(*names, **details)


def switch(name: str, help: str) -> Flag:
    return option(name, action="store_true", help=help)


def together(*flags: Flag) -> Flag:
    return lambda parser: [add(parser) for add in flags]


def one_of(*flags: Flag) -> Flag:
    return lambda parser: together(*flags)(parser.add_mutually_exclusive_group())


def count(text: str, least: int = 0) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least {least}, not {text!r}")
    return int(text)


def positive(text: str) -> int:
    return count(text, 1)


def figure(text: str) -> Path:
    if not named_format(Path(text)):
        raise argparse.ArgumentTypeError(f"must end with .svg, .pdf or .png, which {text!r} does not")
    return Path(text)


def figure_or_svg(text: str) -> Path:
    """Any name will do, but for one whose ending promises a format that is not written."""
    return figure(text) if Path(text).suffix.lower() in _OTHER_FORMATS else Path(text)


def output(kind: Callable[[str], Path]) -> Flag:
    help = "save a .svg, .pdf or .png, and its numbers as CSV"
    title = option("--title", default="", metavar="TEXT", help="your own title for that figure")
    return together(option("-o", "--output", type=kind, metavar="FIGURE", help=help), title, FORCE)


def top(default: int | None, things: str) -> Flag:
    help = f"how many {things} (default: {default or 'all'})"
    return option("--top", type=positive, default=default, metavar="N", help=help)


def settings(names: Iterable[str] = OPTIONS) -> Flag:
    return lambda parser: _add_settings(parser, names)


def declared(name: str, option: Option, is_required: bool = False, dest: str = "") -> Flag:
    """The flag of a setting or of a question's parameter. It checks nothing, since their own messages are better."""
    details: dict[str, Any] = {"default": SUPPRESS, "help": option.help.replace("%", "%%")}
    if option.kind is bool:
        details["action"] = argparse.BooleanOptionalAction
    else:
        plain = "FILE" if option.path else "TEXT" if option.kind is str else "N"
        details["metavar"] = option.metavar or "|".join(option.choices) or plain
        details["action"] = "append" if option.repeatable or option.is_list else "store"
    if option.is_positional and option.is_list:
        details |= {"action": "store", "nargs": "+" if is_required else "*"}
    elif option.is_positional:
        details["nargs"] = None if is_required else "?"
    else:
        details |= {"dest": dest or name, "required": is_required}

    def add(parser: Any) -> None:
        names = [name] if option.is_positional else filter(None, (option.short, flag(name)))
        action = parser.add_argument(*names, **details)
        if option.choices:  # for Tab
            action.completer = lambda **_: option.choices

    return add


def _add_settings(parser: ArgumentParser, names: Iterable[str]) -> None:
    groups = {group: parser.add_argument_group(group) for group in dict.fromkeys(OPTIONS[name].group for name in names)}
    for name in names:
        declared(name, OPTIONS[name], dest=f"setting_{name}")(groups[OPTIONS[name].group])
    if names is OPTIONS:
        parser.add_argument("--config", type=Path, metavar="FILE.toml", help="settings in a file; flags override it")


def choices_of(args: Namespace) -> dict[str, Any]:
    flags = {name.removeprefix("setting_"): value for name, value in vars(args).items() if name.startswith("setting_")}
    return {**(read_config(args.config) if getattr(args, "config", None) else {}), **checked_choices(flags)}


CORPUS = option(
    "corpus",
    nargs="+",
    metavar="CORPUS",
    help="a file, folder or archive, - for standard input, or the name of a sample or catalog entry",
)
LIMIT = option("--limit", type=positive, metavar="N", help="load only the first N vectors")
MODEL = together(option("model", metavar="MODEL", help="a model, or another tool's vector file"), LIMIT)
TEXT_PLACE = option(
    "--corpus", dest="text_at", action="append", metavar="PATH", help="where the model's text is now; it is remembered"
)
MATRIX = option("--matrix", choices=MATRICES, help="which vectors to use (default: the model's own)")
LABELS = option("--labels", type=Path, metavar="FILE", help=OPTIONS["labels"].help)
CLUSTERS = option("-k", "--clusters", type=positive, metavar="K", help="how many clusters (default: by size)")
SCHEDULER = option("--scheduler", metavar="ADDRESS", help="train on this dask cluster, on a trusted network")
FORCE = switch("--force", "replace a file in the way, whatever it holds (never an input)")
JSON = switch("--json", "print JSON")
VERBATIM = switch("--verbatim", "in CSV, put no apostrophe before words that a spreadsheet would run, such as -5")
TABLE = together(JSON, switch("--csv", "print CSV"), VERBATIM)
FINDING = together(TABLE, switch("--explain", "also give a sentence of method, and the command that repeats this"))
FIGURE = output(figure)
