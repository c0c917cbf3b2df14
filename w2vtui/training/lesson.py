"""Training one example at a time, on the reference implementation, with everything kept for showing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.model.huffman import build_tree
from w2vtui.model.vocabulary import keep_probabilities, noise_probabilities, select
from w2vtui.tokenizers import STOP, Tokenizer
from w2vtui.training import reference
from w2vtui.training.reference import Outcome, Prediction

TEXT = (
    "The king rules the land. The queen rules the land. The king wears a crown. The queen wears a crown. "
    "The cat drinks milk. The dog drinks water."
)
DIM, WINDOW, NEGATIVE, RATE, SAMPLE = 5, 2, 3, 0.15, 0.05
_MOST_WORDS, _MOST_TOKENS = 60, 1000
_REDRAWS = 4


@dataclass(frozen=True)
class Example:
    epoch: int
    sentence: list[int]
    kept: list[bool]  # by subsampling
    centre: int  # this and the next two are places in the sentence
    window: list[int]
    used: list[int]  # the neighbours in this prediction: one for skip-gram, all for CBOW
    prediction: Prediction
    outcome: Outcome
    moved_in: set[int]
    moved_out: set[int]


class Lesson:
    def __init__(self, text: str = TEXT, architecture: str = "skipgram", objective: str = "negative") -> None:
        self.text, self.architecture, self.objective = text, architecture, objective
        sentences = [part.split() for part in Tokenizer().spaced(text, mark_sentences=True).split(STOP)]
        seen = Counter(word for sentence in sentences for word in sentence)
        if len(seen) < 2 or max(map(len, sentences)) < 2:
            raise W2VError("A lesson needs a sentence of two or more different words.")
        if len(seen) > _MOST_WORDS or seen.total() > _MOST_TOKENS:
            raise W2VError(f"A lesson takes up to {_MOST_WORDS} different words and {_MOST_TOKENS:,} in all.")
        vocabulary = select(list(seen), np.array(list(seen.values())), 1)
        assert vocabulary.counts is not None
        self.words, self.tree = vocabulary.words, build_tree(vocabulary.counts)
        self._sentences = [vocabulary.rows(sentence).tolist() for sentence in sentences]
        self._keep, self._noise = (
            keep_probabilities(vocabulary.counts, SAMPLE),
            noise_probabilities(vocabulary.counts, 0.75),
        )
        self._chance = np.random.default_rng(3)
        # Larger than in real training, so that there is something to see from the first step.
        self.w_in = self._chance.uniform(-0.5, 0.5, (len(self.words), DIM))
        self.w_out = np.zeros((len(self.words) - (objective == "hierarchical"), DIM))
        self.losses: list[float] = []
        self._examples = self._train()

    def step(self) -> Example:
        return next(self._examples)

    def _noise_for(self, target: int) -> list[int]:
        draws = self._chance.choice(
            len(self.words), (NEGATIVE if self.objective == "negative" else 0, 1 + _REDRAWS), p=self._noise
        )
        return [int(tries[tries != target][0]) for tries in draws if (tries != target).any()]

    def _train(self) -> Iterator[Example]:
        cbow = self.architecture == "cbow"
        for epoch in count(1):
            for sentence in self._sentences:
                kept = (self._chance.random(len(sentence)) < self._keep[sentence]).tolist()
                places = [at for at in range(len(sentence)) if kept[at]]
                for rank, centre in enumerate(places):
                    radius = int(self._chance.integers(1, WINDOW + 1))
                    window = places[max(0, rank - radius) : rank] + places[rank + 1 : rank + 1 + radius]
                    for used in filter(None, [window] if cbow else [[at] for at in window]):
                        inputs, target = (used, centre) if cbow else ([centre], used[0])
                        prediction = Prediction(
                            [sentence[at] for at in inputs], sentence[target], self._noise_for(sentence[target])
                        )
                        yield Example(epoch, sentence, kept, centre, window, used, prediction, *self._learn(prediction))

    def _learn(self, prediction: Prediction) -> tuple[Outcome, set[int], set[int]]:
        before = self.w_in.copy(), self.w_out.copy()
        (outcome,) = reference.step(self.w_in, self.w_out, [prediction], self.objective, RATE, self.tree)
        self.losses.append(outcome.loss)
        moved_in, moved_out = (
            set(np.flatnonzero((old != new).any(axis=1)).tolist())
            for old, new in zip(before, (self.w_in, self.w_out), strict=True)
        )
        return outcome, moved_in, moved_out
