"""The line of keys at the bottom."""

from typing import Any

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.widgets import Footer


def _width(key: Any) -> int:
    return cell_len(f"{key.key_display} {key.description}  ")


class KeyBar(Footer):
    """Shows as many keys as fit, and always the one for help, which lists the rest."""

    def compose(self) -> ComposeResult:
        keys: list[Any] = list(super().compose())
        others = [key for key in keys if key.action != "help"]
        while others and sum(map(_width, keys)) >= self.app.size.width:
            keys.remove(others.pop())
        yield from keys

    async def on_resize(self) -> None:
        await self.recompose()
