"""Training on a few sentences by the reference implementation, with everything kept for showing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.model.huffman import build_tree
from w2vtui.model.vocabulary import noise_probabilities, select
from w2vtui.tokenizers import STOP, Tokenizer
from w2vtui.training import reference
from w2vtui.training.reference import Matrix, Outcome, Prediction

DIM = 3  # few enough to multiply by hand
_MOST_WORDS, _MOST_TOKENS = 60, 1000
_CBOW_UPDATE = "classic"  # as in real runs


class Place(NamedTuple):
    """One word where it stands in the text."""

    sentence: tuple[int, ...]
    at: int

    @property
    def word(self) -> int:
        return self.sentence[self.at]

    def window(self, radius: int) -> list[int]:
        """The positions of its neighbours."""
        ends = max(0, self.at - radius), min(len(self.sentence), self.at + radius + 1)
        return [at for at in range(*ends) if at != self.at]

    def context(self, radius: int) -> list[int]:
        return [self.sentence[at] for at in self.window(radius)]

    def predictions(self, radius: int, architecture: str) -> list[Prediction]:
        context = self.context(radius)
        if architecture == "cbow":
            return [Prediction(context, self.word)]
        return [Prediction([self.word], word) for word in context]


class ToyText:
    """A few sentences, as rows of their vocabulary."""

    def __init__(self, typed: str) -> None:
        sentences = [part.split() for part in Tokenizer().spaced(typed, mark_sentences=True).split(STOP)]
        seen = Counter(word for sentence in sentences for word in sentence)
        if len(seen) < 2 or max(map(len, sentences)) < 2:
            raise W2VError("A lesson needs a sentence of two or more different words.", "Put spaces between them.")
        if len(seen) > _MOST_WORDS or seen.total() > _MOST_TOKENS:
            raise W2VError(f"A lesson takes up to {_MOST_WORDS} different words and {_MOST_TOKENS:,} in all.")
        self.typed = typed
        self.vocabulary = select(list(seen), np.array(list(seen.values())), 1)
        self.words = self.vocabulary.words
        self.counts = self.vocabulary.known_counts
        self.tree = build_tree(self.counts)
        self.noise_probabilities = noise_probabilities(self.counts, 0.75)
        self.sentences = [tuple(self.vocabulary.rows(sentence).tolist()) for sentence in sentences if sentence]
        self.tokens = [word for sentence in self.sentences for word in sentence]
        # A word that stands alone has nothing to predict.
        self.places = [Place(words, at) for words in self.sentences if len(words) > 1 for at in range(len(words))]

    def with_noise(self, prediction: Prediction, count: int, rng: np.random.Generator) -> Prediction:
        """The prediction with noise words. None is drawn twice, so each row's move can be read off its own line."""
        waits = rng.exponential(size=len(self.words)) / self.noise_probabilities
        noise = [word for word in np.argsort(waits).tolist() if word != prediction.target]
        return Prediction(prediction.inputs, prediction.target, noise[:count])


class Example(NamedTuple):
    place: Place
    prediction: Prediction


class Step(NamedTuple):
    """One update, with the matrices on both sides of it."""

    prediction: Prediction
    before: "ToyModel"
    after: "ToyModel"

    @property
    def outcome(self) -> Outcome:
        return self.before.predict(self.prediction)


class ToyModel:
    """The two matrices, small enough to show."""

    def __init__(self, text: ToyText, objective: str = "softmax", dim: int = DIM, seed: int = 1) -> None:
        """Both matrices start in random tenths. Real runs start far smaller, and their first steps show nothing."""
        self.text = text
        self.objective = objective
        self.rng = np.random.default_rng(seed)
        size = len(text.words)
        self.w_in, w_out = self.rng.choice([*range(-9, 0), *range(1, 10)], (dim, 2, size)).transpose(1, 2, 0) / 10
        self.w_out = w_out[:-1] if objective == "hierarchical" else w_out  # a tree has one fork fewer than words

    def predict(self, prediction: Prediction) -> Outcome:
        return reference.predict(self.w_in, self.w_out, prediction, self.objective, self.text.tree)

    def hidden(self, prediction: Prediction) -> Matrix:
        return reference.hidden_of(self.w_in, prediction)

    def probability(self, prediction: Prediction) -> float:
        """The probability of the target, under softmax or the tree."""
        return float(np.exp(-self.predict(prediction).loss))

    def learn(self, predictions: Sequence[Prediction], rate: float) -> list[Outcome]:
        return reference.step(self.w_in, self.w_out, predictions, self.objective, rate, self.text.tree, _CBOW_UPDATE)

    def copy(self) -> "ToyModel":
        twin = copy(self)
        twin.w_in, twin.w_out = self.w_in.copy(), self.w_out.copy()
        return twin

    def step(self, prediction: Prediction, rate: float, times: int = 1) -> Step:
        """Learn the same thing so many times, and give the last."""
        for _ in range(times):
            before = self.copy()
            self.learn([prediction], rate)
        return Step(prediction, before, self.copy())

    def epoch(self, architecture: str, radius: int, noise: int) -> Iterator[Example]:
        """One pass over the text, in order. Nothing is learned yet."""
        count = noise if self.objective == "negative" else 0
        for place in self.text.places:
            for prediction in place.predictions(radius, architecture):
                yield Example(place, self.text.with_noise(prediction, count, self.rng))
