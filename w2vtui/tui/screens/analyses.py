"""The side pages that Explore offers, by their keys. Each is imported when it is first opened."""

from importlib import import_module
from typing import NamedTuple

from w2vtui.tui.screens.page import SidePage


class Analysis(NamedTuple):
    name: str
    question: str
    needs_text: bool = False
    module: str = ""  # and its class, where the name does not give them

    def page(self, matrix: str | None) -> SidePage:
        name = self.module or self.name.lower()
        page: SidePage = getattr(import_module(f"w2vtui.tui.screens.{name}"), f"{name.title()}Page")(matrix)
        return page


ANALYSES = {
    "k": Analysis("Clusters", "Clusters: sort all the words into groups by meaning"),
    "v": Analysis("Words", "Browse the vocabulary", module="vocabulary"),
    "S": Analysis("Search", "Find passages by meaning", True),
    "X": Analysis("Contrast", "Which words do two groups use differently?", True),
    "L": Analysis("Lists", "Build a list of words"),
    "A": Analysis("Association", "Is an association between lists real?"),
    "s": Analysis("Scores", "How good is the model? Score it on test questions", module="quality"),
}
