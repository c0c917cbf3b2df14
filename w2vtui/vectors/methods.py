"""How a model is named in a sentence of method."""

from w2vtui.vectors.embedding import Embedding

_OBJECTIVES = {"hierarchical": "hierarchical softmax", "softmax": "full softmax"}
_MATRICES = {
    "in": "the input vectors",
    "out": "the output vectors",
    "mean": "the mean of the input and output vectors",
    "concat": "the input and output vectors joined",
    "blend": "the input and output vectors weighted one to two",
}


def about_model(embedding: Embedding) -> str:
    """A phrase, such as "a word2vec model (...) trained on ..."."""
    words, dim = len(embedding.vocabulary), embedding.model.dim
    if not (record := embedding.record):
        return f"imported vectors ({words:,} words, {dim} dimensions)"
    settings, progress = record.settings, record.progress
    parts = [
        "CBOW" if settings.architecture == "cbow" else "skip-gram",
        _OBJECTIVES.get(settings.objective, f"{settings.negative} negative samples"),
        *["position weights"] * bool(settings.positions),
        *["subwords"] * bool(settings.subwords),
        f"{dim} dimensions, window {settings.window}, minimum count {settings.min_count}",
        f"epochs {settings.epochs}" + ("" if progress.complete else f" of which {progress.share:.0%} done"),
        *["continued from another model"] * record.continued,
    ]
    corpus = f"{record.origin.title()} ({record.origin.tokens:,} tokens)"
    return f"a word2vec model ({', '.join(parts)}) trained with w2vtui on {corpus}"


def about_vectors(embedding: Embedding, matrix: str | None) -> str:
    """A sentence."""
    which = f"{_MATRICES[matrix or embedding.default_matrix]} of " if embedding.record else ""
    return f"Words were represented by {which}{about_model(embedding)}."


def flags_for(**values: object) -> list[str]:
    """Those that are set. A value is joined to its flag, since it may start with a dash."""
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in values.items()
        if value
    ]
