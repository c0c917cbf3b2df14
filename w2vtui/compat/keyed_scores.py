"""Scores on analogies and word pairs, by gensim's rules for reading the files and matching their words."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from w2vtui.compat.keyed_queries import KeyedQueries
from w2vtui.compat.keyed_rows import Array
from w2vtui.compat.opening import PathLike, reading
from w2vtui.compat.refusals import optional, unsupported
from w2vtui.errors import UsageError

Question = tuple[str, ...]
Section = dict[str, Any]
_SCORES_AT_ONCE = 2**24
_MULTIPLIES = {"most_similar": False, "3CosAdd": False, "most_similar_cosmul": True, "3CosMul": True}


def _lines(source: PathLike, encoding: str, upper: bool) -> Iterator[tuple[str, str]]:
    """Each as it is written, and as it is matched."""
    with reading(source) as file:
        content = file.read()
    for line in (content if isinstance(content, str) else content.decode(encoding)).lstrip("\ufeff").split("\n"):
        yield line, line.upper() if upper else line


def _read_analogies(source: PathLike, upper: bool) -> list[tuple[str, list[Question]]]:
    sections: list[tuple[str, list[Question]]] = []
    for line, matched in _lines(source, "utf-8", upper):
        if line.startswith(": "):
            sections.append((line.lstrip(": ").strip(), []))
        elif line.strip() and not sections:
            raise UsageError(f"{source} has a question before any section.", "Begin it with a line such as ': all'.")
        elif len(words := matched.split()) == 4:
            sections[-1][1].append(tuple(words))
    return sections


def _answers(units: Array, rows: dict[str, list[int]], questions: list[Question], multiply: bool) -> Iterator[int]:
    """The best row for each question, other than those of the three words that it gives."""
    step = max(1, _SCORES_AT_ONCE // max(len(units), 1))
    for start in range(0, len(questions), step):
        batch = questions[start : start + step]
        a, b, c = (units[[rows[question[place]][0] for question in batch]] for place in range(3))
        if multiply:
            scores = (1 + b @ units.T) * (1 + c @ units.T) / (1 + a @ units.T + 2e-6)
        else:
            scores = (b + c - a) @ units.T
        for question, line in zip(batch, scores, strict=True):
            line[[row for word in question[:3] for row in rows[word]]] = -np.inf
            best = int(line.argmax())
            yield best if line[best] > -np.inf else -1


class KeyedScores(KeyedQueries):
    def _rows_by_spelling(self, restrict_vocab: int | None, upper: bool) -> dict[str, list[int]]:
        """Of the keys that differ only in case, the first stands for the word and any is a right answer."""
        rows = defaultdict(list)
        for row, key in enumerate(self.index_to_key[:restrict_vocab]):
            rows[key.upper() if upper else key].append(row)
        return dict(rows)

    def evaluate_word_analogies(
        self,
        analogies: PathLike,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[Section]]:
        """The share that is right, and each section's correct and incorrect questions, with their total last."""
        if similarity_function not in _MULTIPLIES:
            raise unsupported(f"similarity_function={similarity_function!r}", f"Choose from {', '.join(_MULTIPLIES)}.")
        rows = self._rows_by_spelling(restrict_vocab, case_insensitive)
        read = _read_analogies(analogies, case_insensitive)
        asked = [question for _, questions in read for question in questions if all(word in rows for word in question)]
        lengths = self._lengths()[:restrict_vocab, None]
        units = self.vectors[:restrict_vocab] / np.where(lengths > 0, lengths, 1)
        answers = _answers(units, rows, asked, _MULTIPLIES[similarity_function])
        is_right = {question: row in rows[question[3]] for question, row in zip(asked, answers, strict=True)}
        sections: list[Section] = [
            {
                "section": name,
                "correct": [question for question in questions if is_right.get(question)],
                "incorrect": [question for question in questions if not is_right.get(question, not dummy4unknown)],
            }
            for name, questions in [*read, ("Total accuracy", [question for _, part in read for question in part])]
        ]
        right, wrong = len(sections[-1]["correct"]), len(sections[-1]["incorrect"])
        return right / max(right + wrong, 1), sections

    def evaluate_word_pairs(
        self,
        pairs: PathLike,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Pearson's and Spearman's correlations, each with its p-value, and the percentage of unknown pairs."""
        statistics = optional("scipy.stats", "evaluate_word_pairs")
        rows = self._rows_by_spelling(restrict_vocab, case_insensitive)
        scored, known, total = [], 0, 0
        for line, _ in _lines(pairs, encoding, False):
            try:
                *words, number = line.split(delimiter)
                first, second = (word.upper() if case_insensitive else word for word in words)
                rating = float(number)
            except ValueError:  # such as the line of headings
                continue
            if line.startswith("#"):
                continue
            total += 1
            if first in rows and second in rows:
                known += 1
                keys = (self.index_to_key[rows[word][0]] for word in (first, second))
                scored.append((rating, float(self.similarity(*keys))))
            elif dummy4unknown:
                scored.append((rating, 0.0))
        if not scored:
            raise UsageError(f"No pair of {pairs} can be scored.", "Check the delimiter, and that its words are known.")
        ratings, cosines = zip(*scored, strict=True)
        unknown = (total - known) / total * 100
        return statistics.pearsonr(ratings, cosines), statistics.spearmanr(ratings, cosines), unknown
