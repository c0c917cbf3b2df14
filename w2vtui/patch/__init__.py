"""Makes the installed gensim train on our kernels. It replaces the training of an epoch, and nothing else."""

from functools import wraps
from typing import Any

from w2vtui.errors import W2VError
from w2vtui.patch.choice import TRIED_RELEASES, Choice, logger

_originals: dict[str, Any] = {}  # gensim's methods, while they are replaced


def patch_gensim(small_jobs: bool = False) -> None:
    """Have gensim's `Word2Vec` and `FastText` train on w2vtui's kernels, whenever they were imported or made.

    What the kernels cannot do is left to gensim, and the logger `w2vtui.patch` says why. So are jobs too small to
    repay the start-up, unless `small_jobs` is set.
    """
    try:
        import gensim
        from gensim.models.word2vec import Word2Vec
    except ImportError as error:
        raise W2VError(f"gensim cannot be imported: {error}.", "Install it, or use w2vtui.compat.") from error
    unpatch_gensim()
    if gensim.__version__ not in TRIED_RELEASES:
        logger.warning("gensim trains by itself: w2vtui has not been tried with its release %s.", gensim.__version__)
        return
    for name, method in _replacements(Word2Vec, Choice(small_jobs)).items():
        _originals[name] = vars(Word2Vec)[name]
        setattr(Word2Vec, name, wraps(_originals[name])(method))


def unpatch_gensim() -> None:
    """Have gensim train by itself again."""
    if _originals:
        from gensim.models.word2vec import Word2Vec

        while _originals:
            setattr(Word2Vec, *_originals.popitem())


def _replacements(word2vec: Any, choice: Choice) -> dict[str, Any]:
    their_train, their_epoch = word2vec.train, word2vec._train_epoch
    their_file_epoch = word2vec._train_epoch_corpusfile
    jobs: dict[int, Any] = {}  # by the id of a model in `train`. On the model itself, a callback would pickle them.

    def train(self: Any, *arguments: Any, **keywords: Any) -> Any:
        try:
            return their_train(self, *arguments, **keywords)
        finally:
            jobs.pop(id(self), None)

    def epoch(model: Any, source: Any, is_file: bool, options: dict[str, Any]) -> Any:
        if id(model) not in jobs:
            jobs[id(model)] = None
            if choice.takes(model, source, options):
                from w2vtui.patch.job import Job

                jobs[id(model)] = Job(model, source, is_file, choice, their_epoch)
        if (job := jobs[id(model)]) and (counts := job.train_epoch(**options)):
            return counts
        return (their_file_epoch if is_file else their_epoch)(model, source, **options)

    def train_epoch(self: Any, data_iterable: Any, *arguments: Any, **options: Any) -> Any:
        if arguments or "callbacks" not in options:  # the caller is not `train`
            return their_epoch(self, data_iterable, *arguments, **options)
        return epoch(self, data_iterable, False, options)

    def train_file_epoch(self: Any, corpus_file: Any, *arguments: Any, **options: Any) -> Any:
        if arguments or "callbacks" not in options or not options.get("total_words"):  # gensim refuses the last
            return their_file_epoch(self, corpus_file, *arguments, **options)
        return epoch(self, corpus_file, True, options)

    return {"train": train, "_train_epoch": train_epoch, "_train_epoch_corpusfile": train_file_epoch}
