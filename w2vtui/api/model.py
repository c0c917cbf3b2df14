"""A model, as programs see it. Each question calls what its command calls, and returns what that prints as JSON."""

import inspect
import os
import re
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from keyword import iskeyword
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from w2vtui.analysis.exports import FORMATS, Export, format_by_ending
from w2vtui.analysis.question import Question, Subject
from w2vtui.analysis.registry import QUESTIONS, Listing
from w2vtui.errors import UsageError, W2VError
from w2vtui.experiments.run_index import pin_scores
from w2vtui.files.copies import prolong_leases
from w2vtui.model import model as data
from w2vtui.model.tables import Floats
from w2vtui.results.charts import figure_format
from w2vtui.results.finding import Finding
from w2vtui.results.table import LazyList
from w2vtui.settings import Option, flag, parts
from w2vtui.storage.embedded_documents import outputs_of_documents
from w2vtui.storage.figure_files import save_figure
from w2vtui.storage.outputs import MODEL, PICTURE, Claim, Holds, Inputs, Output, Policy, replace_any, replacing
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.recommending import Items, recommend
from w2vtui.vectors.vectors import Vectors
from w2vtui.vectors.wording import Wording

PathLike = str | os.PathLike[str]
_FIGURE_KEYWORDS = {"output": "", "title": "", "force": False}  # of each question that draws, with their defaults


def warn(notes: Iterable[str], depth: int = 1) -> None:
    """Give notes as warnings at the caller's line, which is `depth` of our functions up."""
    for note in notes:
        warnings.warn(note, stacklevel=depth + 2)


def policy_of(force: bool) -> Policy:
    """Our own files are replaced, and any other only by force."""
    return replace_any if force else replacing(Holds.OWN, override="force=True")


def _listed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _listed(part) for key, part in value.items()}
    return list(value) if isinstance(value, LazyList) else value


def _plain(finding: Finding) -> Any:
    warn(finding.notes, depth=2)
    return _listed(finding.plain())


def _one_of(name: str, value: object, choices: Iterable[str]) -> None:
    if value not in list(choices):
        raise UsageError(f"There is no {name} called {value!r:.60}.", f"Choose from: {', '.join(choices)}.")


class Model:
    """Word vectors, trained here or imported."""

    def __init__(self, model: data.Model, path: Path | None = None, stop: Callable[[], None] = lambda: None) -> None:
        self._model = model
        self._path = path and path.absolute()
        self._name = str(path or "")
        self._stop = stop
        self._embedding = Embedding(model)

    @property
    def vectors(self) -> Vectors:
        """The vectors of the model's default matrix."""
        return self._embedding.vectors()

    def vectors_of(self, matrix: str) -> Vectors:
        """The vectors of "in", "out", "mean", "blend", "tapered" or "concat"."""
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
        return list(self._model.record.progress.held_out_loss[: len(self.loss)]) if self._model.record else []

    def tokenize(self, texts: Iterable[str], *, known: bool = False) -> list[list[str]]:
        """The model's own words for each text, with its terms and phrases. `known` keeps only those with vectors."""
        return list(self._wording.words(texts, known))

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self._embedding)

    def embed(
        self,
        texts: Iterable[str] | None = None,
        *,
        documents: bool = False,
        matrix: str | None = None,
        where: str = "",
        metadata: PathLike = "",
        fields_from: str = "",
        output: PathLike | None = None,
        force: bool = False,
    ) -> Floats:
        """A row for each text or, with `documents`, for each that `documents()` lists. `output` saves the latter."""
        from w2vtui.analysis.document_vectors import DocumentVectors

        if bool(documents) == (texts is not None):
            raise UsageError("embed takes either a list of texts or documents=True.")
        if texts is not None:
            if where or metadata or fields_from or output:
                raise UsageError("where, metadata, fields_from and output need documents=True.")
            return self._embedding.vectors(matrix).text_vectors.embed(texts)
        question = DocumentVectors(matrix=matrix, where=where, metadata=os.fspath(metadata), fields_from=fields_from)
        inputs = question.inputs_with(self._subject)
        claim = output and Claim(outputs_of_documents(Path(output)), inputs, policy_of(force))
        embedded = question.embedded(self._subject)
        parts = list(embedded.vectors)
        warn(embedded._replace(vectors=iter(parts)).write(claim) if claim else embedded.notes)
        return np.concatenate(parts)

    def recommend(
        self, baskets: Iterable[Items], top: int = 10, allowed: Items | None = None, exclude: Items | None = None
    ) -> list[list[tuple[str, float]]]:
        """For each basket, latest item last, the `(item, score)` that `basket(…)` ranks first among those allowed."""
        top = Option("", kind=int, low=1).checked("top", top, 10)
        found, notes = recommend(self._embedding, baskets, top, allowed, exclude)
        warn(notes)
        return found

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
        vars(self).pop("_subject", None)  # which knew no file

    def export(
        self,
        path: PathLike,
        format: str | None = None,
        *,
        matrix: str | None = None,
        top: int = 10,
        with_text: bool = False,
        metadata: PathLike = "",
        fields_from: str = "",
        lists: Iterable[str] | None = None,
        force: bool = False,
    ) -> None:
        """Write the vectors for other tools. By default the path's ending chooses the format."""
        _one_of("format", format := format or format_by_ending(Path(path)) or "text", FORMATS)
        top = Option("", kind=int, low=1).checked("top", top, 10)
        export = Export(
            self._subject,
            Path(path),
            format,
            matrix,
            top,
            with_text=with_text,
            fields_from=fields_from,
            metadata=os.fspath(metadata),
        )
        if lists is not None:
            export = replace(export, lists=parts(lists) if isinstance(lists, str) else list(map(os.fspath, lists)))
        claim = Claim(export.outputs(), export.spared(Inputs().with_model(self._model, self._path)), policy_of(force))
        warn(export.write(claim))

    def align(
        self,
        other: "Model | PathLike",
        *,
        dictionary: PathLike | None = None,
        output: PathLike | None = None,
        force: bool = False,
    ) -> "Model":
        """These vectors in the other's space, by shared words or a dictionary. Its `info()` has the precision."""
        from w2vtui.analysis.alignment import align, inputs_of_alignment

        named = Option("").checked
        second = other._subject if isinstance(other, Model) else named("other", other, "")
        models = self._subject, self._subject.beside(second, lambda _: None)
        file = Path(named("dictionary", dictionary, "")) if dictionary else None
        claim = output and Claim([Output(Path(output), MODEL)], inputs_of_alignment(*models, file), policy_of(force))
        finding = align(*models, file)
        warn(finding.notes)
        if not claim:
            return Model(finding.details)
        pin_scores(claim.path)
        claim.save_model(finding.details, claim.path)
        return Model(finding.details, claim.path)

    @cached_property
    def _subject(self) -> Subject:
        return Subject(self._embedding, self._path, self._name)

    if TYPE_CHECKING:  # each declared question is a method

        def __getattr__(self, name: str) -> Callable[..., Any]: ...

    def __getstate__(self) -> tuple[data.Model, Path | None]:
        """Without what questions left behind. The copy of its text must outlive it, for the process that gets it."""
        prolong_leases(self._model.record.origin.sources if self._model.record else ())
        return self._model, self._path

    def __setstate__(self, state: tuple[data.Model, Path | None]) -> None:
        Model.__init__(self, *state)
        prolong_leases(self._model.record.origin.sources if self._model.record else ())

    def __repr__(self) -> str:
        return f"<w2vtui.Model: {len(self._model.vocabulary):,} words, {self._model.dim} dimensions>"


def _given(value: Any) -> Any:
    """An argument as a question takes it: another model is a subject."""
    if isinstance(value, list | tuple):
        return [_given(one) for one in value]
    return value._subject if isinstance(value, Model) else value


def _with_keywords(message: str, question: type[Question]) -> str:
    """A message that names a question's keywords in place of its flags."""
    keywords = {flag(name): name for name in question.options()}
    return re.sub(r"(?<!\S)--[a-z-]+", lambda match: keywords.get(match[0], match[0]), message)


def _drawn(question: Question, subject: Subject, output: PathLike, title: str, force: bool) -> Finding:
    """The answer, whose figure is saved if there is an output."""
    output, title = Option("").checked("output", output or "", ""), Option("").checked("title", title, "")
    if not output:
        if title:
            raise UsageError("A title is for a figure.", 'Add output="figure.pdf".')
        return question.ask(subject)
    figure_format(path := Path(output))
    finding = question.for_figure().ask(subject)
    if finding.chart is None:
        raise W2VError("This result has nothing to draw.", "Leave out output.")
    inputs = Inputs().with_model(subject.embedding.model, subject.path).with_finding(finding)
    _, notes = save_figure(finding, Claim([Output(path, PICTURE)], inputs, policy_of(force)), inputs, title)
    return replace(finding, notes=[*finding.notes, *notes])


def _method(name: str, question: type[Question]) -> Callable[..., Any]:
    signature = inspect.signature(question)
    for_figure = _FIGURE_KEYWORDS if question.HAS_FIGURE else {}

    def ask(self: Model, /, *arguments: Any, **keywords: Any) -> Any:
        keywords = {f"{key}_" if iskeyword(key) else key: value for key, value in keywords.items()}
        for keyword in keywords:
            _one_of("keyword", keyword, [*question.options(), *for_figure])
        figure: dict[str, Any] = {key: keywords.pop(key, default) for key, default in for_figure.items()}
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            names = ", ".join(name for name, part in signature.parameters.items() if part.kind != part.KEYWORD_ONLY)
            raise _CallError(f"{name}(): {error}.", f"Call it as {name}({names}), and then keywords.") from None
        try:
            asked = question(**{key: _given(value) for key, value in given.items()})
            return _plain(_drawn(asked, self._subject, **figure) if figure else asked.ask(self._subject))
        except W2VError as error:
            error.args = tuple(_with_keywords(part, question) for part in (error.cause, error.remedy))
            error.cause, error.remedy = error.args
            raise

    own = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY), *signature.parameters.values()]
    own += [inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=each) for key, each in for_figure.items()]
    ask.__name__ = name
    ask.__doc__ = question.__doc__
    ask.__dict__["__signature__"] = inspect.Signature(own)
    return ask


class _CallError(UsageError, TypeError):
    """An argument is missing or one too many, for which Python's own error is a TypeError."""


@dataclass
class _LazyMethod:
    """Stands for a question's method until that is first used, so that loading a model imports no analysis."""

    name: str
    listing: Listing

    def __get__(self, model: Model | None, owner: type) -> Any:
        setattr(Model, self.name, _method(self.name, self.listing.load()))
        return getattr(owner if model is None else model, self.name)


for _command, _listing in QUESTIONS.items():
    _name = _listing.method or _command
    setattr(Model, _name, _LazyMethod(_name, _listing))
