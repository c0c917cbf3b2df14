"""What a page may ask of the app, by posting one of these to it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from textual.message import Message

if TYPE_CHECKING:
    from w2vtui.pipeline.plan import Plan


@dataclass
class Explore(Message):
    """With no text, the query box just gets the focus."""

    text: str | None = None
    is_word: bool = False


@dataclass
class MapClusters(Message):
    count: int | None  # None for the usual number


@dataclass
class SetUp(Message):
    names: tuple[str, ...]
    choices: dict[str, Any] | None = None


class GoOn(Message):
    """To Setup, to choose the text on which the open model trains on."""


@dataclass
class Train(Message):
    plan: "Plan"


@dataclass
class Open(Message):
    name: str
