"""The loss on tokens that training never saw, by the training loss's own formula."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.errors import W2VError
from w2vtui.model.tables import Floats, Tables
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START, keep_probabilities, noise_probabilities
from w2vtui.stats import dots
from w2vtui.training.training_input import TrainingInput

Ints = NDArray[np.int64]
_WIDEST = 32  # words to each side
_SPAN = 8  # tokens looked at for each word of a window, since subsampling drops some
_PAIRS = 4  # of each skip-gram window
_MOST_FLOATS = 2**19  # gathered at once


@dataclass(frozen=True)
class Examples:
    """One prediction a row. The same ones serve every epoch, so a change in their loss is the model's doing."""

    targets: Ints
    inputs: Ints  # -1 where a window has no word
    places: Ints  # each input's row in the table of position weights
    noise: Ints


def _side(training: TrainingInput, direction: int, radii: Ints, rng: np.random.Generator) -> Ints:
    """The words to one side of each withheld token, nearest first, drawn as in training."""
    ids, window = training.ids, min(training.settings.window, _WIDEST)
    steps = np.arange(1, _SPAN * window + 1)
    places = training.withheld[:, None] + direction * steps
    # Going right, a start of a sentence is itself outside; going left, the token before one is.
    is_past = (places < 0) | (places >= len(ids)) | (ids.take(places + (direction < 0), mode="clip") >= SENTENCE_START)
    rows = training.rows[ids.take(places, mode="clip") & ID_MASK]
    keep = keep_probabilities(training.counts, training.settings.sample)
    is_kept = (rows >= 0) & (rng.random(rows.shape) < keep[rows]) & ~np.logical_or.accumulate(is_past, axis=1)
    ranks = np.cumsum(is_kept, axis=1)
    is_kept &= ranks <= radii[:, None]
    words = np.full((len(places), window), -1)
    words[np.nonzero(is_kept)[0], ranks[is_kept] - 1] = rows[is_kept]
    return words


def draw_examples(training: TrainingInput) -> Examples:
    settings, rng = training.settings, np.random.default_rng(0)
    window, count = min(settings.window, _WIDEST), len(training.withheld)
    radii = np.full(count, window) if settings.fixed_window else rng.integers(1, window + 1, count)
    inputs = np.hstack([_side(training, -1, radii, rng)[:, ::-1], _side(training, 1, radii, rng)])
    targets = training.rows[training.corpus.ids[training.withheld] & ID_MASK]
    places = np.arange(2 * window) + settings.window - window
    if settings.architecture == "skipgram":
        owners, columns = np.nonzero(inputs >= 0)
        chosen = rng.permutation(len(owners))[: _PAIRS * count]
        targets, inputs = targets[owners[chosen]], inputs[owners[chosen], columns[chosen], None]
    has_input = (inputs >= 0).any(axis=1)
    if not has_input.any():
        raise W2VError("The corpus is too small to withhold tokens from.", "Leave out --validate, or use more text.")
    shape = (np.count_nonzero(has_input), settings.negative if settings.objective == "negative" else 0)
    noise = rng.choice(len(training.counts), shape, p=noise_probabilities(training.counts, settings.ns_exponent))
    return Examples(targets[has_input], inputs[has_input], places, noise)


class Validation:
    def __init__(self, training: TrainingInput) -> None:
        self._training, self.examples = training, draw_examples(training)
        self._words, places = np.unique(self.examples.inputs, return_inverse=True)
        self._inputs = places.reshape(self.examples.inputs.shape)  # NumPy 1 gives them flat

    def loss(self, tables: Tables) -> float:
        vectors = tables["in"][self._words]
        if members := self._training.vocabulary.ngram_members:
            vectors += members.means(tables["subwords"], self._words)
        vectors[self._words < 0] = 0
        examples, dim = self.examples, vectors.shape[1]
        rows = max(examples.inputs.shape[1], examples.noise.shape[1], 16)
        step, total = max(1, _MOST_FLOATS // (rows * dim)), 0.0
        for part in (slice(start, start + step) for start in range(0, len(examples.targets), step)):
            context = vectors[self._inputs[part]]
            if "positions" in tables:
                context *= tables["positions"][examples.places]
            hidden = context.sum(axis=1) / (examples.inputs[part] >= 0).sum(axis=1, keepdims=True, dtype=np.float32)
            total += self._summed_loss(hidden, tables["out"], examples.targets[part], examples.noise[part])
        return total / len(examples.targets)

    def _summed_loss(self, hidden: Floats, outputs: Floats, targets: Ints, noise: Ints) -> float:
        objective = self._training.settings.objective
        if objective == "softmax":
            scores = hidden @ outputs.T
            scores -= scores.max(axis=1, keepdims=True)
            return float((np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(len(targets)), targets]).sum())
        if objective == "hierarchical":
            tree = self._training.tree
            depths = tree.starts[targets + 1] - tree.starts[targets]
            steps = np.minimum(tree.starts[targets, None] + np.arange(depths.max()), len(tree.nodes) - 1)
            rows, signs = tree.nodes[steps], tree.signs[steps] * (np.arange(depths.max()) < depths[:, None])
        else:
            rows = np.column_stack([targets, noise])
            signs = np.column_stack([np.ones(len(targets)), -1.0 * (noise != targets[:, None])])
        margins = signs * dots(outputs[rows], hidden[:, None])
        return float(np.logaddexp(0, -margins[signs != 0]).sum())
