"""How a model was trained, and on what."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from w2vtui.lists.saved_lists import AtHand
from w2vtui.model.progress import Progress
from w2vtui.settings import Settings


def word_of(term: str) -> str:
    return term.replace(" ", "_")


@dataclass(frozen=True)
class Origin:
    """Where a corpus came from: enough to find it again and to tell whether it has changed."""

    name: str
    sources: list[str]  # absolute paths, and the names of samples and catalog entries
    digest: str  # of the text and its ids as they were first read; after a +, of what --where and --replace did
    tokens: int
    sentences: int
    sentence_rule: str
    synthetic: bool = False
    rule_was_guessed: bool = False
    text_digest: str = ""  # of the text alone, however it was split
    hashes: list[str] = field(default_factory=list)  # of the files that gave its documents. Formats 1 and 2 have none.
    terms: list[str] = field(default_factory=list)  # of --terms, those that it has. Others see only those with rows.

    # The rest is private. It has these values where someone else opens the model.
    notes: list[str] = field(default_factory=list)
    files: dict[str, str] | None = None  # by name: a hash, "" if it was skipped, or "?" if the format had no hashes
    selection: list[int] = field(default_factory=list)  # under --where: where runs of chosen documents start and end
    chosen_keys: bytes = b""  # the same documents by `Documents.keys`, which a fix to a reader does not shift
    replacements: dict[str, str] = field(default_factory=dict)  # under --replace
    terms_hash: str = ""  # of the whole list, by which the cache knows the corpus
    reread_with: dict[str, Any] = field(default_factory=dict)  # settings that an upgrade adds, to get the same text

    def term_words(self) -> set[str]:
        """The words that its terms became, which no count leaves out and no phrase takes in."""
        return {self.replacements.get(word, word) for word in map(word_of, self.terms)}

    def title(self) -> str:
        return f"{self.name} (synthetic)" if self.synthetic else self.name


class Phrase(NamedTuple):
    first: str
    second: str
    seen: int
    score: float
    link: str = "_"  # none in a script without spaces

    @property
    def joined(self) -> str:
        return self.first + self.link + self.second


@dataclass(frozen=True)
class Ancestor:
    """What an earlier model was trained on. Its owner's private facts say where that text lies."""

    settings: Settings
    origin: Origin


UNKNOWN_ANCESTOR = Ancestor(Settings(), Origin("", [], "", 1, 1, ""))


class Carried(NamedTuple):
    """What a study file holds beside its model and its text."""

    lists: dict[str, Path]
    senses: bytes


@dataclass(frozen=True)
class Record:
    settings: Settings
    origin: Origin
    progress: Progress
    started: str  # ISO 8601, in UTC
    continued: bool = False  # from another model's weights
    parent: list[str] = field(default_factory=list)  # the flags that name that model, if it had a file
    warnings: list[str] = field(default_factory=list)  # for whoever opens the model
    chosen: list[str] | None = None  # the settings that the user chose; a preset gave the rest. None if unknown.
    ancestors: list[Ancestor] | None = None  # through every --from, the latest first. None if they were not recorded.
    saw_answers: bool | None = None  # whether one was trained on the items held out here. None if it is not known.
    withholds_copies: bool = False  # under --validate. Earlier releases did not, and their stopped runs go on so.
    is_paced: bool = False  # whether its steps suit its corpus. Likewise.
    trained_with: str = "w2vtui"  # or gensim, for a model that was converted
    carried: Carried | None = None  # by the study file that it was read from. It is not stored.

    def identity(self) -> str:
        """The same for a copy of the model, and at every stage of its run. A study's also depends on its senses."""
        facts = [self.started, self.origin.digest, self.settings.seed, self.settings.architecture, self.settings.dim]
        senses = self.carried.senses if self.carried else b""
        return hashlib.sha256(json.dumps(facts).encode() + senses).hexdigest()[:32]

    def lists_at_hand(self) -> AtHand:
        return AtHand(self.identity(), self.carried.lists if self.carried else {})

    def known_ancestors(self) -> list[Ancestor]:
        return [UNKNOWN_ANCESTOR] if self.ancestors is None and self.continued else self.ancestors or []

    def lineage(self) -> list[Ancestor]:
        """The ancestors of a model that goes on from this one."""
        own = Ancestor(self.settings, self.origin)
        return [own, *(ancestor for ancestor in self.known_ancestors() if ancestor != own)]


class Precision(NamedTuple):
    """How often a way of guessing finds a word's match in another model."""

    method: str
    first: float
    low: float  # of the 95% interval of `first`
    high: float
    in_ten: float


@dataclass(frozen=True)
class Alignment:
    """How vectors were turned into another model's space. It names the two files, but not their folders."""

    source: str
    target: str
    basis: str  # such as "5,000 shared words"
    held_back: int  # words
    scores: list[Precision]  # on those: the alignment's, and then the baselines'
    landmark: list[float]  # by which the target's space is known
    synthetic: bool = False

    def verdict(self) -> str:
        ours, *baselines = self.scores
        best = max(baselines, key=lambda score: score.first)
        return (
            f"Of {self.held_back:,} held back, {ours.first:.1%} find their match first and {ours.in_ten:.1%} in the "
            f"first ten. The best baseline ({best.method}) finds {best.first:.1%} first."
        )
