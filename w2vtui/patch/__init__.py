"""Makes the installed gensim train on our kernels. It replaces the training of an epoch, and nothing else."""

from contextvars import ContextVar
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
    # Each call of `train` under way has its job, once the first epoch has chosen; or None if it is gensim's.
    # On the model itself, a callback would pickle that.
    calls: ContextVar[dict[str, Any]] = ContextVar("calls")

    def train(self: Any, *arguments: Any, **keywords: Any) -> Any:
        outer = calls.set({"model": self})
        try:
            return their_train(self, *arguments, **keywords)
        finally:
            calls.reset(outer)

    def job_of(model: Any, arguments: Any, options: dict[str, Any], is_file: bool) -> Any:
        if (call := calls.get({})).get("model") is not model:
            choice.leave(f"{type(model).__name__} has its own train")
            return None
        if "job" not in call:
            call["job"] = None
            is_refused = is_file and not options.get("total_words")  # by gensim, in its own words
            if not is_refused and choice.takes(model, arguments, options):
                from w2vtui.patch.job import Job

                call["job"] = Job(model, arguments[0], is_file, choice, their_epoch)
        return call["job"]

    def epoch_of(theirs: Any, is_file: bool) -> Any:
        def epoch(self: Any, *arguments: Any, **options: Any) -> Any:
            job = job_of(self, arguments, options, is_file)
            return (job and job.train_epoch(**options)) or theirs(self, *arguments, **options)

        return epoch

    return {
        "train": train,
        "_train_epoch": epoch_of(their_epoch, is_file=False),
        "_train_epoch_corpusfile": epoch_of(word2vec._train_epoch_corpusfile, is_file=True),
    }
