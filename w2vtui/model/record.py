"""How a model was trained, and on what."""

from dataclasses import dataclass, field
from typing import NamedTuple

from w2vtui.model.progress import Progress
from w2vtui.settings import Settings


@dataclass(frozen=True)
class Origin:
    """Where a corpus came from: enough to find it again and to tell whether it has changed."""

    name: str
    sources: list[str]  # absolute paths, and the names of samples and catalog entries
    digest: str  # of the text and its ids
    tokens: int
    sentences: int
    sentence_rule: str
    synthetic: bool = False
    notes: list[str] = field(default_factory=list)
    rule_was_guessed: bool = False
    reading: int = 1  # the earliest version of the reading rules that gives these ids
    text_digest: str = ""  # of the text alone, if it is known
    checksums: dict[str, int] = field(default_factory=dict)  # of each file's text, unless there are very many
    selection: list[int] = field(default_factory=list)  # under --where: where runs of chosen documents start and end
    replacements: dict[str, str] = field(default_factory=dict)  # under --replace

    def title(self) -> str:
        return f"{self.name} (synthetic)" if self.synthetic else self.name


class Phrase(NamedTuple):
    first: str
    second: str
    seen: int
    score: float

    @property
    def joined(self) -> str:
        return f"{self.first}_{self.second}"


@dataclass(frozen=True)
class Record:
    settings: Settings
    origin: Origin
    progress: Progress
    started: str  # ISO 8601, in UTC
    continued: bool = False  # from another model's weights
    parent: list[str] = field(default_factory=list)  # the flags that name that model, if it had a file
    warnings: list[str] = field(default_factory=list)  # for whoever opens the model
