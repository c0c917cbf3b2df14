"""Fields that were given to a model's documents after training. See docs/model-file.md."""

from dataclasses import dataclass
from typing import Annotated

import msgspec

from w2vtui.errors import W2VError

_FORMAT = 1
_Number = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class StoredColumn(msgspec.Struct):
    values: list[str]  # distinct; the first is ""
    codes: list[_Number]  # by document


class StoredFields(msgspec.Struct):
    keys: list[_Number]  # of the documents, by `Documents.keys`
    columns: dict[str, StoredColumn]
    sources: list[str]  # "metadata" or "fields_from": the settings of training that they stand in for
    format: int = _FORMAT

    def is_sound(self) -> bool:
        return self.format == _FORMAT and all(
            values[:1] == [""] and len(codes) == len(self.keys) and max(codes, default=0) < len(values)
            for values, codes in map(msgspec.structs.astuple, self.columns.values())
        )


@dataclass
class AddedFields:
    """The one part of a model that may change, so all its copies share it. It is decoded only with the text."""

    content: bytes = b""

    def decoded(self) -> StoredFields | None:
        if not self.content:
            return None
        try:
            stored = msgspec.json.decode(self.content, type=StoredFields)
            if stored.is_sound():
                return stored
        except (msgspec.MsgspecError, UnicodeError):
            pass
        raise W2VError(
            "The fields that were added to this model are damaged, or from a later w2vtui.",
            "Upgrade it, or drop them with `w2vtui documents MODEL --forget`.",
        )
