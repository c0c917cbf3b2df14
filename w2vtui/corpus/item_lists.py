"""Baskets whose items are parted by commas or the like, as in `whole milk, bread`."""

import re
from collections.abc import Iterable, Iterator

from w2vtui import limits
from w2vtui.tables.cells import item_token
from w2vtui.tokenizers import SOFT_BREAK, STOP

_ENDS = f"\n{SOFT_BREAK}{STOP}"


def spaced_items(parts: Iterable[str], mark: str) -> Iterator[str]:
    """The same text with spaces between its items, and underscores within them."""
    pieces = re.compile(rf'"([^"{_ENDS}]*)"|([^\s{mark}][^{mark}{_ENDS}]*)|[{mark}]')

    def spaced(text: str) -> str:
        return pieces.sub(lambda piece: item_token(piece[1] or piece[2] or "") or " ", text)

    rest = ""
    for part in parts:
        rest += part
        cut = max(map(rest.rfind, _ENDS)) + 1
        if not cut and len(rest) > limits.TOKEN_BYTES:  # one very long basket
            cut = rest.rfind(mark) + 1 or len(rest)
        yield spaced(rest[:cut])
        rest = rest[cut:]
    yield spaced(rest)
