"""Every question, by the name of its command. Its module is imported only when asked, so commands start quickly."""

from importlib import import_module
from typing import Any, NamedTuple

CORPUS = "Check a corpus"
VECTORS = "Ask a model"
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
    "documents": Listing("documents.DocumentList", CORPUS, "list a corpus's documents and their fields"),
    "query": Listing("query.Query", VECTORS, "answer a query"),
    "words": Listing("words.Words", VECTORS, "list a model's words"),
    "clusters": Listing("clusters.Clustering", VECTORS, "group the words by k-means"),
    "map": Listing("word_map.Map", VECTORS, "place words or documents on a plane"),
    "info": Listing("info.Info", VECTORS, "describe a model or vector file"),
    "passages": Listing("passages.Passages", TEXT, "show a word in the source text"),
    "counts": Listing("counts.Counts", TEXT, "count a word by document or by field"),
    "timeline": Listing("timeline.Timeline", TEXT, "follow a word through periods or categories"),
    "senses": Listing("senses.Senses", TEXT, "group a word's uses into senses"),
    "contrast": Listing("contrast.Contrast", TEXT, "test which words two groups use differently"),
    "search": Listing("search.Search", TEXT, "find the passages or documents nearest in meaning to a text"),
    "weat": Listing("association.Weat", CONCEPTS, "test an association between lists of words"),
    "eval": Listing("scores.Evaluation", SCORES, "score a model on questions", method="evaluate"),
    "compare": Listing("comparison.Comparison", SCORES, "rank the words of two models by change"),
}
