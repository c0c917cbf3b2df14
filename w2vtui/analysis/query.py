"""A typed query, and its answer ready to publish."""

from dataclasses import dataclass, fields, replace

from w2vtui.analysis.question import Question, Subject, argument, matrix, parameter, top
from w2vtui.corpus.corpus import OnProgress
from w2vtui.results.charts import MOST_BARS, Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.vectors.answers import Answer, QueryOptions, ask_with_replicas
from w2vtui.vectors.embedding import Embedding, about_model, about_vectors
from w2vtui.vectors.query_syntax import quoted


@dataclass(frozen=True, kw_only=True)
class RankingQuestion(Question):
    """A question that ranks words for a query, with the parameters that shape the ranking."""

    top: int = top(10, "answers")
    matrix: str | None = matrix()
    method: str = parameter("3cosadd", "how to solve analogies", choices=("3cosadd", "3cosmul"))
    include_inputs: bool = parameter(False, "let the query's own words be answers", bool)
    min_count: int = parameter(0, "only answers seen this often", int, low=0)
    pattern: str = parameter("", "only answers that match, such as 'ing$'", metavar="REGEX")

    @property
    def ranking(self) -> QueryOptions:
        return QueryOptions(**{item.name: getattr(self, item.name) for item in fields(QueryOptions)})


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
        embedding = subject.embedding
        answer = ask_with_replicas(embedding, subject.replicas, self.expression, self.ranking)
        title, score, how = self._wording(answer)
        has_headings = answer.kind == "grid" or bool(subject.replicas)
        return Finding(
            f"{' '.join(answer.inputs[:4])} {answer.kind}",
            answer.table,
            " ".join([how, *self._conditions(embedding, answer)]),
            chart=_chart(embedding, answer, title, score),
            as_json=answer.as_json(),
            notes=answer.notes,
            shown=None if has_headings else lambda: Table(("",) * len(answer.table.columns), answer.table.rows),
            details=answer,
        )

    def _conditions(self, embedding: Embedding, answer: Answer) -> list[str]:
        """The sentences of method that follow the first."""
        sentences = []
        is_search = answer.is_ranking or answer.kind == "axis"
        if is_search and self.min_count:
            sentences.append(f"The search was limited to words seen at least {self.min_count:,} times.")
        if is_search and self.pattern:
            sentences.append(f"The search was limited to words that match {self.pattern}.")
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
            case "predict" | "fill" | "basket":
                how = f"Words were ranked by the probability that the model gives them from {words}."
                return title, "probability", how
        return title, "cosine similarity", f"Similarity is the cosine between the vectors of {words}."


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
        bars.append(Bar(embedding.vocabulary.label(row["word"]), value, interval, remark))
    if replicas:
        footnote = f"Lines span one standard deviation each way over {replicas} replicas. "
        footnote += "On the right: in how many of them the word is among the top ten."
    if answer.axis and len(bars) > MOST_BARS:
        footnote = f"The {MOST_BARS // 2} words at each end of {len(bars):,} are drawn."
        bars = bars[: MOST_BARS // 2] + bars[-MOST_BARS // 2 :]
    return Bars(title, "word", score, bars, footnote)
