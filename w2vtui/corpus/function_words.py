"""A text's function words, such as "but" and "may", in whichever languages it is written."""

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.corpus import Corpus
from w2vtui.model.vocabulary import ID_MASK

# The library's English list has nouns too, and would forbid side_effect and p_value.
_ENGLISH = """
a an the this that these those each every either neither some any no all both half such another other others same own
few fewer less least many much more most several enough one
i me my mine myself we us our ours ourselves you your yours yourself yourselves thou thee thy thine ye he him his
himself she her hers herself it its itself they them their theirs themselves
who whom whose which what whoever whatever whichever where when why how whenever wherever whereby wherein there here
anyone anybody anything someone somebody something everyone everybody everything nobody nothing none else
about above according across after against along amid among amongst around as at before behind below beneath beside
besides between beyond by despite down during except for from in inside into like near of off on onto out outside over
per since than through throughout till to toward towards under unless unlike until unto up upon versus via with within
without and or but nor so yet if because although though while whilst whereas whether lest
am is are was were be been being have has had having do does did done doing hath hast doth dost art
can cannot could may might must shall shalt should will wilt would ought let
not never ever only also too very quite rather just even still already again almost always often once now then thus
hence therefore however moreover furthermore nevertheless otherwise instead indeed perhaps well far
ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't needn't shan't shouldn't wasn't
weren't won't wouldn't i'd i'll i'm i've we'd we'll we're we've you'd you'll you're you've he'd he'll he's she'd she'll
she's it's they'd they'll they're they've that's there's here's what's who's let's
"""
_COMMONEST = 5000  # words, by which the languages are told
_LEAST_SHARE = 0.04  # of the tokens, that a language's list must add
_FEWEST_WORDS = 5  # of two letters or more, among those
_WELL_COVERED = 0.1  # of the tokens; any listed language has more on its list
# For a language that has no list:
_FEWEST_DISTINCT = 1000  # words in its text
_LIKELY = 60  # of the commonest words
_BOUND = 0.6  # of a word's uses beside one neighbour, as "united" is beside "states"
_SAMPLE = 2**20  # tokens


def _listed(shares: dict[str, float]) -> set[str]:
    """The words of those lists that cover the most text. Each further one is judged by what it adds."""
    import stopwordsiso

    lists = {language: stopwordsiso.stopwords(language) for language in sorted(stopwordsiso.langs())}
    lists["en"] = set(_ENGLISH.split())
    found: set[str] = set()
    while True:
        left = {word for word in shares if word not in found and not word.isdigit()}
        best = max(lists.values(), key=lambda words: sum(map(shares.__getitem__, sorted(words & left))))
        added = sorted(best & left)
        telling = sum(len(word) > 1 or not word.isascii() for word in added)
        if telling < _FEWEST_WORDS or sum(map(shares.__getitem__, added)) < _LEAST_SHARE:
            return found
        found |= {word for word in best if not word.isdigit()}


def _is_bound(word: int, sample: NDArray[np.integer]) -> bool:
    places = 1 + np.flatnonzero(sample[1:-1] == word)
    return any(np.bincount(sample[places + side]).max(initial=0) > _BOUND * len(places) for side in (-1, 1))


def folded(word: str) -> str:
    """As the lists have it: in lower case, and without the apostrophe of an elision."""
    return word.replace("İ", "i").lower().rstrip("'")


def function_words(corpus: Corpus) -> set[str]:
    """Folded. Where no list fits, they are the commonest words that go with many others."""
    commonest = np.argsort(-corpus.counts, kind="stable")[:_COMMONEST].tolist()
    shares: dict[str, float] = {}
    for at in commonest:
        word = folded(corpus.words[at])
        shares[word] = shares.get(word, 0) + int(corpus.counts[at]) / len(corpus.ids)
    found = _listed(shares)
    covered = sum(share for word, share in shares.items() if word in found)
    if covered < _WELL_COVERED and corpus.distinct >= _FEWEST_DISTINCT:
        sample = corpus.ids[:_SAMPLE] & ID_MASK
        found |= {folded(corpus.words[at]) for at in commonest[:_LIKELY] if not _is_bound(at, sample)}
    return found
