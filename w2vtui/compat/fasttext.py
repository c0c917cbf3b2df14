"""gensim's `FastText`, and fastText's own files."""

from collections.abc import Callable, Sequence
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from w2vtui.compat.fasttext_vectors import FastTextKeyedVectors
from w2vtui.compat.script_io import reading, unsupported, writing
from w2vtui.compat.script_weights import ScriptWeights, counts_of
from w2vtui.compat.sentences import Sentences, TrimRule
from w2vtui.compat.translation import Saved
from w2vtui.compat.word2vec import Word2Vec, grown
from w2vtui.errors import W2VError
from w2vtui.files.streams import explaining_read_errors, peekable
from w2vtui.model.model import Model
from w2vtui.model.subwords import Subwords
from w2vtui.storage import fasttext as native
from w2vtui.vectors.embedding import Embedding

__all__ = ["FastText", "FastTextKeyedVectors", "load_facebook_model", "load_facebook_vectors", "save_facebook_model"]


class FastText(Word2Vec):
    """A `Word2Vec` that also learns from character n-grams."""

    word_ngrams = 1

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: Any = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = 3,
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2_000_000,
        trim_rule: TrimRule | None = None,
        batch_words: int = 10000,
        callbacks: Sequence[Any] = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
    ) -> None:
        if word_ngrams != 1:
            raise NotImplementedError("word_ngrams must be 1. To train without character n-grams, pass max_n=0.")
        self._ngram_sizes = min_n, max_n, bucket if max_n >= min_n else 0
        super().__init__(
            sentences, corpus_file, vector_size, alpha, window, min_count, max_vocab_size, sample, seed, workers,
            min_alpha, sg, hs, negative, ns_exponent, cbow_mean, hashfxn, epochs, null_word, trim_rule, sorted_vocab,
            batch_words, callbacks=callbacks, max_final_vocab=max_final_vocab, shrink_windows=shrink_windows,
        )  # fmt: skip

    def _new_vectors(self) -> FastTextKeyedVectors:
        return FastTextKeyedVectors(self.vector_size, *self._ngram_sizes)

    def prepare_weights(self, update: bool = False) -> None:
        """A new word starts from what its n-grams have learned."""
        wv = self.wv
        known = wv.vectors_vocab if update else wv.vectors[:0]
        super().prepare_weights(update)
        if not update:
            wv.vectors_ngrams = np.zeros((wv.bucket, self.vector_size), np.float32)
        if not update and (subwords := self._words().vocabulary.subwords):
            # Words that are spelt alike then start alike, which is worth several points on a small corpus.
            noise = np.random.default_rng([self.seed, 1]).random((len(subwords.used), self.vector_size), np.float32)
            wv.vectors_ngrams[subwords.used] = (noise * 2 - 1) / self.vector_size
        wv.vectors_vocab = grown(known, wv.vectors)
        wv.adjust_vectors()

    def _matrix_rows(self, words: int) -> dict[str, int]:
        return super()._matrix_rows(words) | {"syn0_vocab": words, "syn0_ngrams": self.wv.bucket}

    def _subwords(self, with_all_learned: bool = False) -> Subwords | None:
        return cast(FastTextKeyedVectors, self.wv).subwords(with_all_learned)

    def _own_shares(self, weights: ScriptWeights) -> NDArray[np.float64] | None:
        """As in fastText, a word's own row moves just as far as each of its n-grams: our row is their difference."""
        for name, locks in vars(self.wv).items():
            if name.endswith("_lockf") and (np.asarray(locks) != 1).any():
                raise unsupported(f"wv.{name} in FastText", "Leave it all ones, or use Word2Vec.")
        members = weights.vocabulary.ngram_members
        return (members.sizes == 0).astype(np.float64) if members else None

    def _arguments(self) -> dict[str, Any]:
        return super()._arguments() | {"min_n": self.wv.min_n, "max_n": self.wv.max_n, "bucket": self.wv.bucket}

    @classmethod
    def _with_arguments(cls, arguments: dict[str, Any]) -> Self:
        return cls(**{"bucket": 0, **arguments})

    def _restore(self, saved: Saved) -> None:
        super()._restore(saved)
        self.wv.take_ngrams(saved.model)


def _read(path: Any, encoding: str, with_output: bool) -> tuple[Model, native.Training]:
    with reading(path) as file, explaining_read_errors(name := str(path)):
        stream = peekable(file)
        if not native.is_fasttext(stream.peek(32)):
            raise W2VError(f"{name} is not a fastText .bin.", "Open a .vec with KeyedVectors.load_word2vec_format.")
        return native.read_fasttext(name, stream, encoding=encoding, with_output=with_output, as_gensim=True)


def load_facebook_vectors(path: Any, encoding: str = "utf-8") -> FastTextKeyedVectors:
    model, training = _read(path, encoding, with_output=False)
    wv = FastTextKeyedVectors.of_model(model)
    if len(training.counts) == len(wv):
        wv.expandos["count"] = np.array(training.counts)
    return wv


def load_facebook_model(path: Any, encoding: str = "utf-8") -> FastText:
    """A model that can train on. fastText builds another tree, so `syn1` starts again."""
    model, training = _read(path, encoding, with_output=True)
    if len(training.counts) != len(model.vocabulary):
        raise W2VError(f"{path} has repeated or unreadable words, so it cannot train on.", "Use load_facebook_vectors.")
    given = training.arguments
    arguments = {name: getattr(given, name) for name in ("window", "epochs", "min_count", "negative", "sample")}
    result = FastText(
        vector_size=given.dim,
        sg=int(given.model == native.SKIPGRAM),
        hs=int(given.loss == native.HIERARCHICAL),
        min_n=given.min_n,
        max_n=given.max_n,
        bucket=given.buckets,
        **arguments,
    )
    assert training.output is not None
    outputs = {"syn1": np.zeros_like(training.output)} if result.hs else {}
    if result.negative:
        outputs["syn1neg"] = np.zeros_like(training.output) if result.hs else training.output
    facts = {"attributes": {"corpus_total_words": training.tokens}}
    result._restore(Saved(model, facts, list(model.vocabulary.words), np.array(training.counts), model.inputs, outputs))
    if model.vocabulary.subwords:
        result.wv.vectors_vocab = training.own
    return result


def save_facebook_model(
    model: FastText, path: Any, encoding: str = "utf-8", lr_update_rate: int = 100, word_ngrams: int = 1
) -> None:
    """To a path, or to an open file."""
    if encoding.lower().replace("-", "") != "utf8":
        raise unsupported(f"encoding={encoding!r}", "A fastText model is saved in UTF-8, so leave it out.")
    wv, ours = model.wv, model.wv.as_model()
    arguments = native.Arguments(
        model.vector_size, model.window, model.epochs, model.min_count, model.negative, word_ngrams,
        native.HIERARCHICAL if model.hs else native.NEGATIVE, native.SKIPGRAM if model.sg else native.CBOW,
        wv.bucket if ours.vocabulary.subwords else 0, wv.min_n, wv.max_n, lr_update_rate, model.sample,
    )  # fmt: skip
    output = None if model.hs else model.syn1neg
    training = native.Training(arguments, counts_of(wv).tolist(), model.corpus_total_words, output, wv.vectors_vocab)
    with writing(path) as file:
        native.write_fasttext(file, Embedding(ours), "in", training)
