"""A typed query, and its answer ready to publish."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from w2vtui.analysis.question import FieldsQuestion, Subject, argument, matrix, parameter, top
from w2vtui.corpus.corpus import OnProgress
from w2vtui.errors import W2VError
from w2vtui.lists.saved_lists import find_list, read_or_split
from w2vtui.results.charts import MOST_BARS, Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.vectors.answers import Answer, QueryOptions, ask, ask_with_replicas
from w2vtui.vectors.embedding import Embedding, about_model, about_vectors
from w2vtui.vectors.query_syntax import quoted, split_part
from w2vtui.vectors.vectors import Vectors, Word

if TYPE_CHECKING:
    from w2vtui.analysis.study import Study

NEVER = "never"


@dataclass(frozen=True, kw_only=True)
class RankingQuestion(FieldsQuestion):
    """A question that ranks words for a query, with the parameters that shape the ranking."""

    top: int = top(10, "answers")
    matrix: str | None = matrix()
    method: str = parameter("3cosadd", "how to solve analogies", choices=("3cosadd", "3cosmul"))
    include_inputs: bool = parameter(False, "let the query's own words be answers", bool)
    min_count: int = parameter(0, "only answers seen this often", int, low=0)
    pattern: str = parameter("", "only answers that match, such as 'ing$'", metavar="REGEX")
    among: str = parameter("", "only answers from this saved list or file", metavar="LIST")
    in_: str | Subject = parameter(
        "", "answer with the words of this aligned model", metavar="MODEL", path=True, is_model=True
    )

    @property
    def ranking(self) -> QueryOptions:
        return QueryOptions(**{item.name: getattr(self, item.name) for item in fields(QueryOptions)})

    def check_files(self) -> None:
        if self.among:
            read_or_split(self.among)

    def inputs(self) -> Iterator[Path]:
        yield from super().inputs()
        yield from filter(None, [self.among and find_list(self.among)])

    def study_of(self, subject: Subject, progress: OnProgress) -> "Study":
        from w2vtui.analysis.study import Scope  # most queries start sooner without it

        return subject.study(Scope(self.fields_from, self.metadata), progress)

    def embedding_of(self, subject: Subject, progress: OnProgress) -> Embedding:
        """One in which a word may have a condition. The text is opened only for such a word."""
        study = cache(partial(self.study_of, subject, progress))

        def read(vectors: Vectors, typed: str) -> Word:
            from w2vtui.analysis.meanings import word_in_part

            return word_in_part(study(), vectors, typed)

        return subject.embedding.reading(read)

    def other(self, subject: Subject, progress: OnProgress) -> Subject | None:
        return subject.beside(self.in_, progress) if self.in_ else None


@dataclass(frozen=True)
class Query(RankingQuestion):
    """Answer a query as it is typed in the app, such as "king - man + woman"."""

    HAS_FIGURE = True
    TAKES_LABELS = True

    expression: str = argument("EXPRESSION", 'such as "king - man + woman"; - reads one a line', reads_lines=True)

    def arguments(self) -> list[str]:
        if self.expression == "-":  # the word, which a command would take for standard input
            return replace(self, expression=quoted("-")).arguments()
        return super().arguments()

    def answer(self, subject: Subject, progress: OnProgress) -> Finding:
        """Its details are the `Answer`."""
        embedding = self.embedding_of(subject, progress)
        if other := self.other(subject, progress):
            answer = ask(embedding, self.expression, self.ranking, other.embedding)
        else:
            answer = ask_with_replicas(embedding, subject.replicas, self.expression, self.ranking)
            answer = _with_together(answer, subject, partial(self.study_of, subject, progress))
        title, score, how = self._wording(answer)
        has_headings = answer.kind == "grid" or "replicas" in answer.facts or "among" in answer.facts
        columns = answer.table.columns if has_headings else ("",) * len(answer.table.columns)
        return Finding(
            f"{' '.join(answer.inputs[:4])} {answer.kind}",
            answer.table,
            " ".join([how, *self._conditions(embedding, answer)]),
            chart=_chart(answer.other or embedding, answer, title, score),
            as_json=answer.as_json(),
            notes=answer.notes,
            shown=lambda: Table(columns, _marked(answer.table)),
            details=answer,
            models=[(other.embedding.model, other.path)] if other else [],
        )

    def _conditions(self, embedding: Embedding, answer: Answer) -> list[str]:
        """The sentences of method that follow the first."""
        sentences = about_parts(answer.facts.get("parts", []))
        is_search = answer.is_ranking or answer.kind == "axis"
        if is_search and self.min_count:
            sentences.append(f"The search was limited to words seen at least {self.min_count:,} times.")
        if is_search and self.pattern:
            sentences.append(f"The search was limited to words that match {self.pattern}.")
        if among := answer.facts.get("among"):
            lacking = f", which lacks {among['unknown']:,} more" if among["unknown"] else ""
            sentences.append(f"The search was limited to {among['known']:,} words of a list in the model{lacking}.")
        if "together" in answer.table.columns:
            sentences.append("Together is the number of sentences that hold both the word and any word of the query.")
        if answer.other:
            sentences.append(f"The answers are words of {about_model(answer.other)}.")
        if replicas := answer.facts.get("replicas"):
            sentences.append(f"The query was repeated on {replicas} replicas of the model.")
        if answer.kind == "basket":
            return [*sentences, f"That is {about_model(embedding)}."]
        return [*sentences, about_vectors(embedding, self.matrix)]

    def _wording(self, answer: Answer) -> tuple[str, str, str]:
        """The title, the name of the score, and the method."""
        title = answer.title
        words = ", ".join(answer.inputs)
        if axis := answer.axis:
            pairs = ", ".join(f"{a.name}:{b.name}" for a, b in zip(axis.words[::2], axis.words[1::2], strict=True))
            how = (
                f"Words were scored by their cosine with the mean difference of the unit vectors of the pairs {pairs}."
            )
            return f"From {axis.low} to {axis.high}", f"cosine with the axis {axis.low} → {axis.high}", how
        match answer.kind:
            case "nearest" if len(answer.inputs) == 1:
                return f"Nearest to {title}", "cosine similarity", f"Words were ranked by their cosine with “{title}”."
            case "nearest" if self.method == "3cosmul":
                how = f"Words were ranked for “{title}” by 3CosMul (Levy and Goldberg 2014)."
                return f"Nearest to {title}", "3CosMul score", how
            case "nearest":
                how = f"Words were ranked by their cosine with “{title}”, summed over unit vectors (3CosAdd)."
                return f"Nearest to {title}", "cosine similarity", how
            case "odd":
                how = f"Each of {words} was scored by its cosine with the mean of their unit vectors."
                return title, "cosine with the mean", how
            case "basket" if answer.is_reweighted:
                return (
                    title,
                    "score",
                    f"Items were ranked by the model's reweighted scores of their pairs with {words}.",
                )
            case "predict" | "fill" | "basket":
                how = f"Words were ranked by the probability that the model gives them from {words}."
                return title, "probability", how
        return title, "cosine similarity", f"Similarity is the cosine between the vectors of {words}."


def _with_together(answer: Answer, subject: Subject, study: Callable[[], "Study"]) -> Answer:
    """For a list's words: the sentences that each shares with the query's, if the text is at hand."""
    record = subject.embedding.record
    if "among" not in answer.facts or not (record and record.origin.sources):
        return answer
    try:
        counts = study().together(answer.inputs, answer.words)
    except W2VError as error:
        return replace(answer, notes=[*answer.notes, f"Shared sentences were not counted. {error}"])
    return replace(answer, table=answer.table.with_column("together", counts))


def about_parts(words: Iterable[str]) -> list[str]:
    """A sentence of method, if any of the words has a condition."""
    if not any(map(split_part, words)):
        return []
    from w2vtui.analysis.meanings import METHOD

    return [METHOD]


def _marked(table: Table) -> list[tuple[object, ...]]:
    """Its rows, in which words that were never seen with the query's say so."""
    if table.columns[-1] != "together":
        return list(table.rows)
    return [(*cells, together or NEVER) for *cells, together in table.rows]


def _chart(embedding: Embedding, answer: Answer, title: str, score: str) -> Bars | None:
    if answer.kind == "grid" or not answer.table.rows:
        return None
    if answer.kind == "similarity":
        return Bars(title, "pair", score, [Bar(title, answer.facts["similarity"])])
    replicas = answer.facts.get("replicas")
    bars = []
    footnote = ""
    for row in answer.table.records():
        value = row["score"]
        spread = row.get("spread")
        interval = None if spread is None else (value - spread, value + spread)
        remark = f"{row['in_top_ten']}/{replicas}" if replicas else ""
        remark += f" {NEVER} together" if row.get("together") == 0 else ""
        bars.append(Bar(embedding.vocabulary.label(row["word"]), value, interval, remark.strip()))
    if replicas:
        footnote = f"Lines span one standard deviation each way over {replicas} replicas. "
        footnote += "On the right: in how many of them the word is among the top ten."
    if answer.axis and len(bars) > MOST_BARS:
        footnote = f"The {MOST_BARS // 2} words at each end of {len(bars):,} are drawn."
        bars = bars[: MOST_BARS // 2] + bars[-MOST_BARS // 2 :]
    return Bars(title, "word", score, bars, footnote)
