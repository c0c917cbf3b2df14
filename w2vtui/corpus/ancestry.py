"""What the models that a run went on from have seen, which can no longer be held out of it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.phrases import join_phrases
from w2vtui.corpus.reopening import reopen_corpus
from w2vtui.corpus.repeats import Ints, KeyedText, Keys, Spans, not_in
from w2vtui.corpus.selection import held_out, long_baskets, without_held_out
from w2vtui.errors import W2VError
from w2vtui.model.model import Model
from w2vtui.model.progress import Schedule
from w2vtui.model.record import Ancestor, Origin, Record
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.settings import Settings

_ENDING = 6  # items of a basket, the held-out one included, by which it is known again
_TOLERATED = 0.02  # of the baskets, beyond chance: a customer may well repeat an order


def text_of(ancestor: Ancestor, like: Corpus) -> Corpus | None:
    """With the phrases of `like`. None if it has gone or changed."""
    settings = replace(ancestor.settings, phrases=0)
    record = Record(settings, ancestor.origin, Schedule(ancestor.origin.tokens, 1).start(), "")
    try:
        text = reopen_corpus(Model(Vocabulary([], np.zeros(0, np.int64)), {}, record))
    except W2VError:
        return None
    return join_phrases(text, settings, like.phrases, lambda _: None)


def _has_the_text(ancestor: Ancestor, corpus: Corpus) -> bool:
    return ancestor.origin.digest == corpus.origin.digest and ancestor.settings.phrases == len(corpus.phrases)


def _share_files(one: Origin, other: Origin) -> bool:
    return one.digest == other.digest or bool({*one.hashes, *one.sources} & {*other.hashes, *other.sources})


def unseen_tokens(ancestors: Sequence[Ancestor], corpus: Corpus, settings: Settings, places: Ints) -> Ints:
    """Those of a corpus's tokens that no ancestor was trained on."""
    for ancestor in ancestors:
        picks_by = ("validate", "sample", "hold_out", "hold_out_latest", "resample")
        withheld_the_same = all(getattr(ancestor.settings, name) == getattr(settings, name) for name in picks_by)
        if withheld_the_same and _has_the_text(ancestor, corpus):
            continue
        if text := text_of(ancestor, corpus):
            places = not_in(text, corpus, places)
        elif _share_files(ancestor.origin, corpus.origin):  # and which part of them it saw cannot be told
            return places[:0]
    return places


def _contents(text: KeyedText) -> tuple[Keys, Keys]:
    """A key for each basket that ignores the order of its items, and one that also knows which is the last."""
    firsts, lasts = long_baskets(text.corpus)
    sums = np.cumsum(text.codes_at(slice(None)))
    contents = sums[lasts] - sums[firsts] + text.codes_at(firsts)
    return contents, contents + (text.codes_at(lasts) >> np.uint64(1))


def _occurs_once(keys: Keys, among: Keys) -> NDArray[np.bool_]:
    distinct, counts = np.unique(among, return_counts=True)
    return np.isin(keys, distinct[counts == 1])


def _held_out_as_much(earlier: Settings, settings: Settings) -> bool:
    """Whether, of the same text, the earlier settings kept from training all that these do."""
    if settings.hold_out_latest:
        return earlier.hold_out_latest >= settings.hold_out_latest
    return earlier.hold_out and not earlier.hold_out_latest


def _has_answers(other: Corpus, earlier: Settings, corpus: Corpus, settings: Settings) -> bool:
    """Whether training on the other text showed more of this one's last items in their baskets than chance would."""
    if earlier.hold_out_latest:
        other = without_held_out(other, earlier)
    ours, theirs = KeyedText.of(corpus), KeyedText.of(other, like=corpus)
    firsts, lasts = long_baskets(corpus)
    lengths = np.minimum(lasts + 1 - firsts, _ENDING)
    endings = ours.keys(Spans(lasts + 1 - lengths, lengths))
    contents, with_last = _contents(ours)
    is_unique = _occurs_once(endings, ours.find(endings, lengths)[0]) & _occurs_once(contents, contents)
    their_contents, their_with_last = _contents(theirs)
    is_seen = np.isin(contents, their_contents)
    if not settings.hold_out_latest and _held_out_as_much(earlier, settings):
        is_seen &= ~np.isin(with_last, their_with_last)
        theirs = replace(theirs, corpus=without_held_out(other, earlier))
    is_seen |= np.isin(endings, theirs.find(endings, lengths)[0])
    # Baskets recur by chance in any text, and about as often in the other as in this one.
    chance = 1 - float(is_unique.mean()) ** (len(other.ids) / len(corpus.ids))
    is_unique &= np.isin(lasts, held_out(corpus, settings)[1])
    if not (count := np.count_nonzero(is_unique)):
        return False
    return bool(is_seen[is_unique].mean() > chance + 3 * math.sqrt(chance * (1 - chance) / count) + _TOLERATED)


def saw_answers(ancestors: Sequence[Ancestor], corpus: Corpus, settings: Settings) -> bool | None:
    """Whether an ancestor was trained on what is held out of this corpus. None if its text is not at hand."""
    verdict: bool | None = False
    for ancestor in ancestors:
        origin, was_held_out = ancestor.origin, _held_out_as_much(ancestor.settings, settings)
        if _has_the_text(ancestor, corpus):
            if not was_held_out:
                return True
        elif text := text_of(ancestor, corpus):
            if _has_answers(text, ancestor.settings, corpus, settings):
                return True
        else:
            # The last items of a log that has grown are new, or else were held out then too.
            has_grown = origin.sources == corpus.origin.sources and origin.tokens < corpus.origin.tokens
            verdict = verdict if was_held_out and has_grown else None
    return verdict
