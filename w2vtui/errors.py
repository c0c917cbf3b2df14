"""The one error that users see, and the one that ends work early."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class W2VError(Exception):
    """Something went wrong that the user can mend. The message gives the cause, then the remedy."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}".strip()


class UsageError(W2VError, ValueError):
    """A setting or an argument is wrong, whatever the data."""


class LimitError(W2VError):
    """An input is more than its parser may take on. One such file in a folder is skipped."""

    def __init__(self, subject: str, reason: str, remedy: str = "Make it smaller or simpler.") -> None:
        super().__init__(f"{subject} {reason}.", remedy)
        self.subject = subject
        self.reason = reason

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.subject, self.reason, self.remedy)


class NoTextColumnError(W2VError):
    """A table has several columns, and none is known to hold the text."""

    def __init__(self, cause: str, remedy: str = "", columns: tuple[str, ...] = ()) -> None:
        super().__init__(cause, remedy)
        self.columns = columns


class UnknownWordError(W2VError, KeyError):
    """A word has no vector. Also a KeyError, as it is in gensim."""

    def __init__(self, cause: str, remedy: str = "", suggestions: tuple[str, ...] = ()) -> None:
        super().__init__(cause, remedy)
        self.suggestions = suggestions

    @classmethod
    def deferred(cls, explained: Callable[[], "UnknownWordError"]) -> "UnknownWordError":
        """One that searches for its message only if that is read, since a script often just catches it."""
        error = cls.__new__(cls)
        vars(error)["_explained"] = explained
        return error

    def __getattr__(self, name: str) -> Any:
        if name not in ("cause", "remedy", "suggestions") or "_explained" not in vars(self):
            raise AttributeError(name)
        vars(self).update(vars(self._explained()))
        return vars(self)[name]

    @property
    def args(self) -> tuple[Any, ...]:
        return super().args or (self.cause, self.remedy)

    @args.setter
    def args(self, value: tuple[Any, ...]) -> None:
        vars(BaseException)["args"].__set__(self, value)

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self.args!r}"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cause, self.remedy, self.suggestions)


class CancelledError(Exception):
    """The work was stopped before there was anything to keep."""


def explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "Out of memory. Lower --dim, raise --min-count, or load fewer rows with --limit."
    return str(error) if isinstance(error, W2VError) else f"Unexpected error: {type(error).__name__}: {error}"


@contextmanager
def explaining_os_errors(action: str, remedy: str = "") -> Iterator[None]:
    """Turn an OSError into "Cannot <action>: <reason>. <remedy>"."""
    try:
        yield
    except OSError as error:
        raise W2VError(f"Cannot {action}: {error.strerror or error}.", remedy) from error
