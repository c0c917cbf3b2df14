"""How far an answer holds in replicas of its model."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.vectors.answers import Answer, Options, ask
from w2vtui.vectors.embedding import Embedding


def ask_with_replicas(embedding: Embedding, replicas: Sequence[Embedding], text: str, options: Options) -> Answer:
    """Adds, for each word found, in how many replicas it is among the top ten, and the deviation of its score."""
    answer = ask(embedding, text, options)
    if not replicas or answer.kind != "nearest":
        return answer
    words = [row[0] for row in answer.table.rows]
    votes, scores = np.zeros(len(words), int), np.full((len(replicas), len(words)), np.nan)
    for replica, line in zip(replicas, scores, strict=True):
        with suppress(W2VError):  # resampling may have lost a word of the query
            again = ask(replica, text, replace(options, top=10))
            assert again.scores is not None
            best, rows = {row[0] for row in again.table.rows}, replica.vocabulary.rows(words)
            votes += np.array([word in best for word in words], int)
            line[rows >= 0] = again.scores[rows[rows >= 0]]
    known = [column[np.isfinite(column)] for column in scores.T]
    spreads = [float(values.std(ddof=1)) if len(values) > 1 else None for values in known]
    table = answer.table.with_column("in_top_ten", votes.tolist()).with_column("spread", spreads)
    return replace(answer, table=table, facts={**answer.facts, "replicas": len(replicas)})
