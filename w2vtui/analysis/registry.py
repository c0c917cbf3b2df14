"""Every question, by the name of its command. Its module is imported only when asked, so commands start quickly."""

from importlib import import_module
from typing import Any, NamedTuple

TEXT = "Go back to the text"
CONCEPTS = "Study concepts"
SCORES = "Score and compare"


class Listing(NamedTuple):
    place: str  # its module in this package, and its class
    job: str  # the heading under which --help lists it
    help: str
    method: str = ""  # of `Model`, where that is not the command's name

    def load(self) -> Any:
        """Its subclass of `Question`."""
        module, _, name = self.place.partition(".")
        return getattr(import_module(f"w2vtui.analysis.{module}"), name)


QUESTIONS = {
    "counts": Listing("counts.Counts", TEXT, "count a word by document or by field"),
    "weat": Listing("association.Weat", CONCEPTS, "test an association between lists of words"),
    "eval": Listing("scores.Evaluation", SCORES, "score a model on questions", method="evaluate"),
    "compare": Listing("comparison.Comparison", SCORES, "rank the words of two models by change"),
}
