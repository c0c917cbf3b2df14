"""A question about a model, declared once.

Its fields give the command's flags, the keywords in Python, the form in the app, the command that repeats a result,
and the files that saving a result must spare.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY, MISSING, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from w2vtui.analysis.registry import QUESTIONS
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

    def __init__(self, embedding: "Embedding", path: Path | None = None) -> None:
        self.embedding = embedding
        self.path = path

    @cached_property
    def replicas(self) -> list["Embedding"]:
        from w2vtui.experiments.replicas import load_replicas

        return load_replicas(self.path, self.embedding.model)

    def study(self, scope: "Scope", progress: "OnProgress") -> "Study":
        from w2vtui.analysis.study import Study

        return Study(self.embedding, scope, progress)


@dataclass(frozen=True)
class Question:
    """Making one checks its values, whether they come from flags, keywords or a form."""

    HAS_FIGURE: ClassVar[bool] = False

    def __post_init__(self) -> None:
        for item in fields(self):
            value = item.metadata["option"].checked(item.name, getattr(self, item.name), item.default)
            object.__setattr__(self, item.name, value)

    @classmethod
    def options(cls) -> dict[str, Option]:
        """Its own first, and then those that it inherits."""
        return {item.name: item.metadata["option"] for item in sorted(fields(cls), key=lambda item: bool(item.kw_only))}

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """Of the fields that are not required."""
        return {item.name: item.default for item in fields(cls) if item.default is not MISSING}

    def answer(self, subject: Subject, progress: "OnProgress") -> Finding:
        raise NotImplementedError

    def ask(self, subject: Subject, progress: "OnProgress" = lambda _: None) -> Finding:
        """The answer, with the command that repeats it and the files that it read."""
        return replace(self.answer(subject, progress), arguments=self.arguments(), reads=list(self.inputs()))

    def arguments(self) -> list[str]:
        """The command's name, and all that follows MODEL."""
        place = f"{type(self).__module__.rpartition('.')[2]}.{type(self).__name__}"
        name = next(name for name, listing in QUESTIONS.items() if listing.place == place)
        positional, flags, defaults = [], [], self.defaults()
        for key, option in self.options().items():
            value = getattr(self, key)
            if value == defaults.get(key, MISSING):
                continue
            if option.is_positional:
                positional.append(str(value))
            elif option.kind is bool:
                flags.append(flag(key))
            else:
                flags += [f"{flag(key)}={value}"] if str(value).startswith("-") else [flag(key), str(value)]
        if any(value.startswith("-") for value in positional):
            return [name, *flags, "--", *positional]
        return [name, *positional, *flags]

    def inputs(self) -> Iterator[Path]:
        """The files that it names, beside the model's own."""
        from w2vtui.lists.saved_lists import lists_named_in

        for key, option in self.options().items():
            if isinstance(value := getattr(self, key), str) and value:
                yield from [Path(value)] if option.path else lists_named_in(value)


@dataclass(frozen=True)
class TextQuestion(Question):
    """A question that needs the model's text. Fields and conditions can be added to those of training."""

    _: KW_ONLY
    fields_from: str = field(default="", metadata={"option": OPTIONS["fields_from"]})
    metadata: str = field(default="", metadata={"option": OPTIONS["metadata"]})
    where: str = field(default="", metadata={"option": OPTIONS["where"]})

    def answer(self, subject: Subject, progress: "OnProgress") -> Finding:
        from w2vtui.analysis.study import Scope

        study = subject.study(Scope(self.fields_from, self.metadata, self.where), progress)
        finding = self.answer_from(study, subject, progress)
        return replace(finding, notes=[*study.notes, *finding.notes])

    def answer_from(self, study: "Study", subject: Subject, progress: "OnProgress") -> Finding:
        raise NotImplementedError
