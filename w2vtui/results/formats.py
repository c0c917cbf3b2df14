"""The kinds of file that a figure can be."""

from pathlib import Path

from w2vtui.errors import UsageError

FORMATS = ("svg", "pdf", "png")


def named_format(path: Path) -> str | None:
    ending = path.suffix.lower().removeprefix(".")
    return ending if ending in FORMATS else None


def figure_format(path: Path) -> str:
    if format := named_format(path):
        return format
    raise UsageError(f"A figure cannot be saved as {path.name or path}.", "End the name with .svg, .pdf or .png.")
