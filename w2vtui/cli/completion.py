"""Tab completion. The shell calls w2vtui for each Tab, so it never falls behind the flags."""

import os
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from argcomplete.finders import CompletionFinder
from argcomplete.shell_integration import shellcode

from w2vtui.cli.flags import command, option
from w2vtui.cli.parser import COMMANDS, command_parser


@command(option("shell", choices=("bash", "zsh", "fish", "powershell")))
def completion(args: Namespace) -> None:
    print(shellcode(["w2vtui"], shell=args.shell))


def _paths(prefix: str, **_: Any) -> list[str]:
    """argcomplete's own completer of files runs bash, which Windows lacks."""
    folder, start = os.path.split(prefix)
    with suppress(OSError, RuntimeError):
        return [
            prefix.removesuffix(start) + (path.name + os.sep if path.is_dir() else path.name)
            for path in Path(folder).expanduser().iterdir()
            if path.name.startswith(start) and (start or not path.name.startswith("."))
        ]
    return []


def _commands_or_paths(prefix: str, **_: Any) -> dict[str, str]:
    return dict.fromkeys(_paths(prefix) if prefix else [], "") | {name: help for name, (_, help) in COMMANDS.items()}


def complete() -> None:
    """Answers the shell, and exits. Only the module of the command on the line is imported."""
    name = [*os.environ.get("COMP_LINE", "").split(), "", ""][1]
    parser = ArgumentParser(prog="w2vtui")
    if name in COMMANDS:
        parser.add_subparsers().add_parser(name, add_help=False, parents=[command_parser(name)])
    else:
        parser.add_argument("first")
    completer: Any = _paths if name in COMMANDS else _commands_or_paths
    CompletionFinder()(parser, always_complete_options=False, default_completer=completer)
