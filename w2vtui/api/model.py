"""A model, as programs see it. Each question calls what its command calls, and returns what that prints as JSON."""

import inspect
import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from w2vtui.analysis.contrast import contrast
from w2vtui.analysis.passage_index import open_index
from w2vtui.analysis.passages import ORDERS, find_passages
from w2vtui.analysis.question import Subject
from w2vtui.analysis.registry import QUESTIONS, Listing
from w2vtui.analysis.search import search
from w2vtui.analysis.sides import choose_sides
from w2vtui.analysis.study import Scope, Study
from w2vtui.analysis.timeline import timeline
from w2vtui.errors import UsageError
from w2vtui.experiments.replicas import load_replicas
from w2vtui.experiments.run_index import pin_scores
from w2vtui.model import model as data
from w2vtui.results.finding import Finding
from w2vtui.settings import checked_choices
from w2vtui.storage.exporters import FORMATS, Export, format_by_ending
from w2vtui.storage.outputs import MODEL, Claim, Holds, Inputs, Output, Policy, replace_any, replacing
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.vectors import Vectors

PathLike = str | os.PathLike[str]
Record = dict[str, Any]


class Documents(TypedDict, total=False):
    where: str | Sequence[str]
    metadata: PathLike
    fields_from: str


def warn(notes: Iterable[str], depth: int = 1) -> None:
    """At the caller's line, so many of our functions up."""
    for note in notes:
        warnings.warn(note, stacklevel=depth + 2)


def policy_of(force: bool) -> Policy:
    """Our own files are replaced, and any other only by force."""
    return replace_any if force else replacing(Holds.OWN, override="force=True")


def _plain(finding: Finding) -> Any:
    warn(finding.notes, depth=2)
    return finding.table.records() if finding.as_json is None else finding.as_json


def _one_of(name: str, value: object, choices: Iterable[str]) -> None:
    if value not in list(choices):
        raise UsageError(f"There is no {name} called {value!r:.60}.", f"Choose from: {', '.join(choices)}.")


def _positive(top: Any) -> Any:
    if top is not None and (isinstance(top, bool) or not hasattr(top, "__index__") or top < 1):
        raise UsageError(f"top must be a whole number of at least 1, not {top!r:.60}.")
    return top


class Model:
    """Word vectors, trained here or imported."""

    def __init__(self, model: data.Model, path: Path | None = None, stop: Callable[[], None] = lambda: None) -> None:
        self._model, self._path, self._stop = model, path and path.absolute(), stop
        self._embedding = Embedding(model)
        self._replicas: list[Embedding] | None = None

    @property
    def vectors(self) -> Vectors:
        """The vectors of the model's default matrix."""
        return self._embedding.vectors()

    def vectors_of(self, matrix: str) -> Vectors:
        """The vectors of "in", "out", "mean", "blend" or "concat"."""
        return self._embedding.vectors(matrix)

    @property
    def settings(self) -> dict[str, Any]:
        """Every resolved setting, by the name of its keyword. Empty for imported vectors."""
        return self._model.settings.as_dict() if self._model.settings else {}

    @property
    def complete(self) -> bool:
        return self._model.complete

    @property
    def loss(self) -> list[float | None]:
        """The mean loss of each epoch so far. Empty for imported vectors."""
        return self._model.record.progress.loss_by_epoch() if self._model.record else []

    @property
    def held_out_loss(self) -> list[float]:
        """After each epoch, if it was trained with `validate=True`."""
        return list(self._model.record.progress.held_out_loss) if self._model.record else []

    def stop(self) -> None:
        """Within a callback: end the run when the callback returns."""
        self._stop()

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the model atomically, though never over what it was made from."""
        output = Output(Path(path), MODEL, self._model.record)
        claim = Claim([output], Inputs().with_parent(self._model, self._path), policy_of(force))
        pin_scores(claim.path)
        claim.save_model(self._model, claim.path)
        self._path = self._path or claim.path.absolute()

    def export(
        self,
        path: PathLike,
        format: str | None = None,
        *,
        matrix: str | None = None,
        top: int = 10,
        force: bool = False,
    ) -> None:
        """Write the vectors for other tools. By default the path's ending chooses the format."""
        _one_of("format", format := format or format_by_ending(Path(path)) or "text", FORMATS)
        export = Export(self._embedding, Path(path), format, matrix, _positive(top))
        claim = Claim(export.outputs(), Inputs().with_model(self._model, self._path), policy_of(force))
        warn([*claim.warnings, *export.write(claim)])

    def _own_replicas(self) -> list[Embedding]:
        if self._replicas is None:
            self._replicas = load_replicas(self._path, self._model)
        return self._replicas

    def _study(self, documents: Documents) -> Study:
        for name in documents:
            _one_of("keyword", name, Documents.__annotations__)
        study = Study(self._embedding, Scope(**checked_choices(documents)))
        warn(study.notes, depth=2)
        return study

    def passages(
        self,
        word: str,
        neighbour: str | None = None,
        *,
        top: int | None = 20,
        order: str = "spread",
        **documents: Unpack[Documents],
    ) -> list[Record]:
        """The word in the original text. `top=None` gives every passage."""
        _one_of("order", order, ORDERS)
        found = find_passages(self._study(documents), word, neighbour, order)
        return list(_plain(found.finding(found.sample(_positive(top)))))

    def timeline(self, word: str, by: str, *, step: float | str = "", **documents: Unpack[Documents]) -> list[Record]:
        """The word's rate and contexts through the values of a field."""
        return list(_plain(timeline(self._study(documents), self.vectors, word, by, str(step))))

    def contrast(self, a: str, b: str = "", *, unit: str = "", **documents: Unpack[Documents]) -> Record:
        """Test which words two groups of documents use differently. Each group is a condition, such as "year<1880"."""
        study = self._study(documents)
        return dict(_plain(contrast(study, self.vectors, choose_sides(study, a, b, unit)).finding()))

    def search(self, text: str, *, top: int = 10, **documents: Unpack[Documents]) -> list[Record]:
        """The passages nearest in meaning."""
        study, vectors = self._study(documents), self.vectors
        index = open_index(study, vectors.text_vectors, lambda _: None)
        return list(_plain(search(study, index, text, _positive(top)).finding))

    @cached_property
    def _subject(self) -> Subject:
        return Subject(self._embedding, self._path)

    if TYPE_CHECKING:  # each declared question is a method

        def __getattr__(self, name: str) -> Callable[..., Any]: ...

    def __repr__(self) -> str:
        return f"<w2vtui.Model: {len(self._model.vocabulary):,} words, {self._model.dim} dimensions>"


def _given(value: Any) -> Any:
    """An argument as a question takes it: another model is a subject."""
    if isinstance(value, list | tuple):
        return [_given(one) for one in value]
    return value._subject if isinstance(value, Model) else value


def _method(name: str, listing: Listing) -> Callable[..., Any]:
    question = listing.load()

    def ask(self: Model, /, *arguments: Any, **keywords: Any) -> Any:
        if unknown := keywords.keys() - question.options().keys():
            _one_of("keyword", min(unknown), question.options())
        asked = question(*map(_given, arguments), **{key: _given(value) for key, value in keywords.items()})
        return _plain(asked.ask(self._subject))

    own = inspect.signature(question).parameters.values()
    signature = inspect.Signature([inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY), *own])
    ask.__name__, ask.__doc__, ask.__dict__["__signature__"] = name, question.__doc__, signature
    return ask


for _name, _listing in QUESTIONS.items():
    setattr(Model, _listing.method or _name, _method(_listing.method or _name, _listing))
