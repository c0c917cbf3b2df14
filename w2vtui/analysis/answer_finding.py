"""An answer to a query, ready to publish."""

from w2vtui.results.charts import MOST_BARS, Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.vectors.answers import Answer, QueryOptions
from w2vtui.vectors.embedding import Embedding, about_model, about_vectors, flags_for


def query_arguments(text: str, options: QueryOptions) -> list[str]:
    """What follows MODEL, for `query` and `map` alike."""
    flags = flags_for(
        top=options.top,
        matrix=options.matrix,
        method=options.method != QueryOptions.method and options.method,
        include_inputs=options.include_inputs,
        min_count=options.min_count,
        pattern=options.pattern,
    )
    return [" " * text.startswith("-") + text, *flags]  # the space keeps it from being read as a flag


def _wording(answer: Answer, options: QueryOptions) -> tuple[str, str, str]:
    """The title, the name of the score, and the method."""
    title, words = answer.title, ", ".join(answer.inputs)
    if axis := answer.axis:
        pairs = ", ".join(f"{a.name}:{b.name}" for a, b in zip(axis.words[::2], axis.words[1::2], strict=True))
        how = f"Words were scored by their cosine with the mean difference of the unit vectors of the pairs {pairs}."
        return f"From {axis.low} to {axis.high}", f"cosine with the axis {axis.low} → {axis.high}", how
    match answer.kind:
        case "nearest" if len(answer.inputs) == 1:
            return f"Nearest to {title}", "cosine similarity", f"Words were ranked by their cosine with “{title}”."
        case "nearest" if options.method == "3cosmul":
            how = f"Words were ranked for “{title}” by 3CosMul (Levy and Goldberg 2014)."
            return f"Nearest to {title}", "3CosMul score", how
        case "nearest":
            how = f"Words were ranked by their cosine with “{title}”, summed over unit vectors (3CosAdd)."
            return f"Nearest to {title}", "cosine similarity", how
        case "odd":
            how = f"Each of {words} was scored by its cosine with the mean of their unit vectors."
            return title, "cosine with the mean", how
        case "predict" | "fill" | "basket":
            return title, "probability", f"Words were ranked by the probability that the model gives them from {words}."
    return title, "cosine similarity", f"Similarity is the cosine between the vectors of {words}."


def _chart(embedding: Embedding, answer: Answer, title: str, score: str) -> Bars | None:
    if answer.kind == "grid" or not answer.table.rows:
        return None
    if answer.kind == "similarity":
        return Bars(title, "pair", score, [Bar(title, answer.table.rows[0][2])])
    bars, replicas, footnote = [], answer.facts.get("replicas"), ""
    for row in answer.table.records():
        value, spread = row["score"], row.get("spread")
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


def answer_finding(embedding: Embedding, text: str, options: QueryOptions, answer: Answer) -> Finding:
    title, score, how = _wording(answer, options)
    is_ranked, replicas = answer.kind in ("nearest", "axis", "predict", "fill", "basket"), answer.facts.get("replicas")
    sentences = {
        how: True,
        f"The search was limited to words seen at least {options.min_count:,} times.": is_ranked and options.min_count,
        f"The search was limited to words that match {options.pattern}.": is_ranked and options.pattern,
        f"The query was repeated on {replicas} replicas of the model.": replicas,
        about_vectors(embedding, options.matrix): answer.kind != "basket",
        f"That is {about_model(embedding)}.": answer.kind == "basket",
    }
    return Finding(
        f"{' '.join(answer.inputs[:4])} {answer.kind}",
        answer.table,
        " ".join(sentence for sentence, applies in sentences.items() if applies),
        ["query", *query_arguments(text, options)],
        _chart(embedding, answer, title, score),
        answer.as_json(),
        answer.notes,
    )
