"""The pages that Explore offers under Analyse, by their keys."""

from importlib import import_module
from typing import NamedTuple

from w2vtui.tui.screens.page import SidePage


class Analysis(NamedTuple):
    name: str  # of its module and its class too
    question: str
    needs_text: bool

    def page(self, matrix: str | None) -> SidePage:
        module = import_module(f"w2vtui.tui.screens.{self.name.lower()}")
        page: SidePage = getattr(module, f"{self.name}Page")(matrix)
        return page


ANALYSES = {
    "X": Analysis("Contrast", "Which words do two groups use differently?", True),
    "S": Analysis("Search", "Find passages by meaning", True),
    "L": Analysis("Lists", "Build a list of words", False),
    "A": Analysis("Association", "Is an association between lists real?", False),
}
