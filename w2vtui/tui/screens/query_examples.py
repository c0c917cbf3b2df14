"""The kinds of query, by example, for Explore's help."""

from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.prediction import offers_baskets
from w2vtui.vectors.query_syntax import FUNCTIONS

_IN_PART = "energy[year<1900] ~ zeal"
_EXAMPLES = {
    "king": "the words used like it",
    "king - man + woman": "arithmetic; also 2*paris - france",
    "man : king :: woman : ?": "an analogy",
    "man : king :: woman : queen": "the rank of an expected answer",
    "cat ~ dog": "the similarity of two words",
    _IN_PART: "a word as some documents use it",
    '"c++", "new york"': "words with symbols or spaces",
    FUNCTIONS["odd"]: "the odd one out",
    FUNCTIONS["grid"]: "every pair's similarity",
    FUNCTIONS["predict"]: "what it predicts around it",
    FUNCTIONS["fill"]: "what best fills the gap",
    FUNCTIONS["basket"]: "what to recommend next",
    "axis(he:she, man:woman)": "the extremes of an axis",
    "axis(he:she; nurse, doctor)": "some words along it",
    "axis(@men:@women; @jobs)": "your lists, wherever a word may stand",
}


def query_examples(embedding: Embedding | None) -> list[tuple[str, str]]:
    """Those that this model can answer, each with its meaning."""
    unfit = []
    if embedding and not offers_baskets(embedding):
        unfit.append(FUNCTIONS["basket"])
    if embedding and not embedding.settings:
        unfit += [FUNCTIONS["predict"], FUNCTIONS["fill"], _IN_PART]
    return [(query, meaning) for query, meaning in _EXAMPLES.items() if query not in unfit]
