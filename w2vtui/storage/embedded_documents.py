"""Writes documents' vectors with their names and fields: as one table, or as a matrix with a table beside it."""

import codecs
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np

from w2vtui.files.streams import unpacked_name
from w2vtui.model.tables import Floats
from w2vtui.results.table import Table, apostrophe_notes, looks_like_formula
from w2vtui.storage.outputs import MATRIX, TABLE, Claim, Output

_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def _delimiter(path: Path) -> str | None:
    return _DELIMITERS.get(Path(unpacked_name(path.name)).suffix.lower())


def outputs_of_documents(path: Path) -> list[Output]:
    """The last is the table."""
    if _delimiter(path):
        return [Output(path, TABLE)]
    stem = unpacked_name(path.name).removesuffix(".npy")
    return [Output(path, MATRIX), Output(path.parent / f"{stem}.documents.csv", TABLE)]


class EmbeddedDocuments(NamedTuple):
    names: Table  # with the fields
    dim: int
    vectors: Iterator[Floats]  # some rows at a time
    notes: list[str]

    def write(self, claim: Claim, verbatim: bool = False) -> list[str]:
        """Under a claim on `outputs_of_documents`. Returns what the user should be told."""
        table_path = outputs_of_documents(claim.path)[-1].path
        is_apart, delimiter = table_path != claim.path, _delimiter(claim.path) or ","
        numbers = delimiter.join(["", *["%.7g"] * self.dim]) + "\n"
        headings = [] if is_apart else [f"v{at + 1}" for at in range(self.dim)]
        columns = [f"{name} (field)" if name in headings else name for name in self.names.columns]
        formulas, done = list[str](), 0
        with ExitStack() as stack:
            table = stack.enter_context(claim.writing(table_path))
            table.write(codecs.BOM_UTF8 + Table((*columns, *headings), []).as_csv(delimiter, True, verbatim).encode())
            if is_apart:
                matrix = stack.enter_context(claim.writing(claim.path))
                header = {"descr": "<f4", "fortran_order": False, "shape": (len(self.names.rows), self.dim)}
                np.lib.format.write_array_header_1_0(matrix, header)
            for vectors in self.vectors:
                names = Table((), self.names.rows[done : done + len(vectors)])
                done += len(vectors)
                formulas += [] if verbatim else filter(looks_like_formula, names.cells())
                if is_apart:
                    matrix.write(vectors.astype("<f4").tobytes())
                    text = names.as_csv(delimiter, False, verbatim)
                else:
                    text = "".join(
                        Table((), [row]).as_csv(delimiter, False, verbatim)[:-1] + numbers % tuple(vector.tolist())
                        for row, vector in zip(names.rows, vectors, strict=True)
                    )
                table.write(text.encode(errors="backslashreplace"))
        notes = [*self.notes, *apostrophe_notes(formulas)]
        if is_apart and ".npy" not in claim.path.suffixes:
            notes.append("Whatever its name says, the file is in NumPy's .npy format.")
        return [*notes, f"The names and fields are in {table_path}."] if is_apart else notes
