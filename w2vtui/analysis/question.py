"""A question about a model, declared once.

Its fields give the command's flags, the keywords in Python, the form in the app, the command that repeats a result,
and the files that saving a result must spare.
"""

from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, MISSING, Field, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from w2vtui.analysis.registry import QUESTIONS
from w2vtui.analysis.studies import Studies
from w2vtui.results.finding import Finding
from w2vtui.settings import MATRICES, OPTIONS, Option, flag

if TYPE_CHECKING:
    from w2vtui.analysis.study import Scope, Study
    from w2vtui.corpus.corpus import OnProgress
    from w2vtui.vectors.embedding import Embedding


def parameter(default: Any, help: str, kind: type = str, **details: Any) -> Any:
    """A field of a question. `details` are those of `Option`; a default of MISSING makes it required."""
    return field(default=default, metadata={"option": Option(help, kind=kind, **details)})


def argument(metavar: str, help: str, default: Any = MISSING, **details: Any) -> Any:
    """A field that the command takes by position."""
    return parameter(default, help, metavar=metavar, is_positional=True, **details)


def top(default: int | None, things: str) -> Any:
    return parameter(default, f"how many {things} (default: {default or 'all'})", int, low=1)


def matrix() -> Any:
    return parameter(None, "which vectors to use (default: the model's own)", choices=MATRICES)


class Subject:
    """What questions are asked of: a model, with its file, its replicas and its text."""

    def __init__(
        self, embedding: "Embedding", path: Path | None = None, name: str = "", limit: int | None = None
    ) -> None:
        """`limit` is how many of its vectors were loaded."""
        self.embedding = embedding
        self.path = path
        self.name = name or str(self)
        self.limit = limit
        self._studies = Studies()
        self._last_beside: tuple[object, Subject] | None = None

    def __str__(self) -> str:
        """As a command names it."""
        return str(self.path or "MODEL")

    def notes(self) -> list[str]:
        """What loading it had to say, for a question about several models."""
        model = self.embedding.model
        notes = [*model.notes, "This model was trained on synthetic text."] if model.synthetic else model.notes
        return [f"{self.name}: {note}" for note in notes]

    def beside(self, other: "str | Subject", progress: "OnProgress") -> "Subject":
        """Another model that a question names, loaded with the same limit. It is kept for the next question."""
        from w2vtui.files.catalog import locate
        from w2vtui.storage.loading import load_model
        from w2vtui.vectors.embedding import Embedding

        if isinstance(other, Subject):
            return other
        path = locate(other)
        version = (other, path.is_file() and path.stat().st_mtime_ns)
        kept = self._last_beside
        if kept is None or kept[0] != version:
            loaded = Subject(Embedding(load_model(path, self.limit, progress)), path, other, self.limit)
            kept = self._last_beside = (version, loaded)
        return kept[1]

    @cached_property
    def replicas(self) -> list["Embedding"]:
        from w2vtui.experiments.replicas import load_replicas

        return load_replicas(self.path, self.embedding.model)

    def study(self, scope: "Scope", progress: "OnProgress") -> "Study":
        return self._studies.open(self.embedding, progress, scope)


def _checked(name: str, option: Option, value: Any, default: Any) -> Any:
    if option.is_list:
        is_one = isinstance(value, str) or not isinstance(value, Iterable)
        each = replace(option, is_list=False)
        return tuple(_checked(name, each, one, MISSING) for one in ([value] if is_one else value))
    return value if option.is_model and isinstance(value, Subject) else option.checked(name, value, default)


@dataclass(frozen=True)
class Question:
    """What is asked of a model. Making one checks its values, whether they come from flags, keywords or a form."""

    HAS_FIGURE: ClassVar[bool] = False
    SVG_BY_DEFAULT: ClassVar[bool] = False  # its figure's name need not end with a format
    TAKES_LABELS: ClassVar[bool] = False  # its command can give items titles as it opens the model

    def __post_init__(self) -> None:
        for item in fields(self):
            value = _checked(item.name, item.metadata["option"], getattr(self, item.name), item.default)
            object.__setattr__(self, item.name, value)

    @classmethod
    def options(cls) -> dict[str, Option]:
        """Its parameters: those that Python takes by position, its own keywords, and then those that it inherits."""

        def rank(item: Field[Any]) -> tuple[bool, bool]:
            is_keyword = item.kw_only is True
            return is_keyword, is_keyword and item.name not in cls.__annotations__

        return {item.name: item.metadata["option"] for item in sorted(fields(cls), key=rank)}

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """The default of each parameter that is not required."""
        return {item.name: item.default for item in fields(cls) if item.default is not MISSING}

    def check_files(self) -> None:
        """Refuse a wrong name of a file, which should not have to wait for a large model to load."""

    def check_against(self, subject: Subject) -> None:
        """Refuse values that do not suit this model, without the work of answering, so that a form can ask again."""

    def answer(self, subject: Subject, progress: "OnProgress") -> Finding:
        raise NotImplementedError

    def ask(self, subject: Subject, progress: "OnProgress" = lambda _: None) -> Finding:
        """The answer, with its whole method, the command that repeats it and the files that it read."""
        from w2vtui.lists.saved_lists import note_uses

        with subject.embedding.using_lists():
            finding = self.signed(self.answer(subject, progress))
            note_uses(filter(None, finding.reads))
        uses_vectors = "matrix" in self.options()
        is_interim = uses_vectors and not subject.embedding.model.complete and subject.path is None
        method = self._completed(finding.method, subject.embedding)
        return replace(finding, method=method, asked_of=subject.path, is_interim=is_interim)

    def _completed(self, method: str, embedding: "Embedding") -> str:
        """A method, with what it has not said of the documents' condition and the model's training."""
        from w2vtui.vectors.embedding import about_model, about_vectors

        given, model, sentences = vars(self), about_model(embedding), [method]
        if (where := given.get("where", "")) not in method:
            sentences.append(f"Documents were chosen by {where}.")
        if model not in method:
            sentences.append(
                about_vectors(embedding, given["matrix"]) if "matrix" in given else f"The model is {model}."
            )
        return " ".join(filter(None, sentences))

    def signed(self, finding: Finding) -> Finding:
        """A finding of this question, given its command and its inputs."""
        return replace(finding, arguments=self.arguments(), reads=[*finding.reads, *self.inputs()])

    def for_figure(self) -> "Question":
        """The question that is meant when a figure is asked for."""
        return self

    def arguments(self) -> list[str]:
        """The command's name, and all that follows MODEL."""
        place = f"{type(self).__module__.rpartition('.')[2]}.{type(self).__name__}"
        name = next(name for name, listing in QUESTIONS.items() if listing.place == place)
        positional, flags, defaults = [], [], self.defaults()
        for key, option in self.options().items():
            value = getattr(self, key)
            if value == defaults.get(key, MISSING):
                continue
            texts = [str(one) for one in (value if option.is_list else [value])]
            if option.is_positional:
                positional += texts
            elif option.kind is bool:
                flags.append(flag(key if value else f"no_{key}"))
            else:
                for text in texts:
                    flags += [f"{flag(key)}={text}"] if text.startswith("-") else [flag(key), text]
        if any(value.startswith("-") for value in positional):
            return [name, *flags, "--", *positional]
        return [name, *positional, *flags]

    def inputs(self) -> Iterator[Path]:
        """The files that it names, beside the model's own."""
        from w2vtui.lists.saved_lists import lists_named_in

        for key, option in self.options().items():
            for value in getattr(self, key) if option.is_list else [getattr(self, key)]:
                if isinstance(value, str) and value:
                    yield from [Path(value)] if option.path else lists_named_in(value)


@dataclass(frozen=True)
class FieldsQuestion(Question):
    """A question that may use the documents' fields, to which some can be added after training."""

    _: KW_ONLY
    fields_from: str = field(default="", metadata={"option": OPTIONS["fields_from"]})
    metadata: str = field(default="", metadata={"option": OPTIONS["metadata"]})


@dataclass(frozen=True)
class TextQuestion(FieldsQuestion):
    """A question that needs the model's text, or those documents that meet a condition."""

    _: KW_ONLY
    where: str = field(default="", metadata={"option": OPTIONS["where"]})

    def study_of(self, subject: Subject, progress: "OnProgress" = lambda _: None) -> "Study":
        from w2vtui.analysis.study import Scope

        return subject.study(Scope(self.fields_from, self.metadata, self.where), progress)

    def check_against(self, subject: Subject) -> None:
        self.study_of(subject)

    def answer(self, subject: Subject, progress: "OnProgress") -> Finding:
        study = self.study_of(subject, progress)
        finding = self.answer_from(study, subject, progress)
        return replace(finding, notes=list(dict.fromkeys([*study.notes, *finding.notes])))

    def answer_from(self, study: "Study", subject: Subject, progress: "OnProgress") -> Finding:
        raise NotImplementedError
