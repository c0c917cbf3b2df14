"""The one error that users see."""

from collections.abc import Iterator
from contextlib import contextmanager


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


class UnknownWordError(W2VError, KeyError):
    """A word has no vector. Also a KeyError, as it is in gensim."""

    def __init__(self, cause: str, remedy: str = "", suggestions: tuple[str, ...] = ()) -> None:
        super().__init__(cause, remedy)
        self.suggestions = suggestions


@contextmanager
def explaining_os_errors(action: str, remedy: str = "") -> Iterator[None]:
    """Turn an OSError into "Cannot <action>: <reason>. <remedy>"."""
    try:
        yield
    except OSError as error:
        raise W2VError(f"Cannot {action}: {error.strerror or error}.", remedy) from error
