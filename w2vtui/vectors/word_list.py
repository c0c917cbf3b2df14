"""The list of words that callers get."""

from collections.abc import Callable
from typing import Any

_CHANGES = "append clear extend insert pop remove reverse sort __setitem__ __delitem__ __iadd__ __imul__"


class WordList(list[str]):
    """A copy that knows whether it has been changed. Until then it can be handed out again, at no cost."""

    is_changed = False

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def _noting_change(method: Callable[..., Any]) -> Callable[..., Any]:
    def change(self: WordList, *arguments: Any, **keywords: Any) -> Any:
        self.is_changed = True
        return method(self, *arguments, **keywords)

    return change


for _name in _CHANGES.split():
    setattr(WordList, _name, _noting_change(getattr(list, _name)))
