"""What a model is, and the curves that it keeps of its training."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from w2vtui.analysis.alignment import facts_of
from w2vtui.analysis.question import Question, Subject, parameter
from w2vtui.corpus.corpus import OnProgress
from w2vtui.corpus.locations import is_missing, written_path
from w2vtui.display import duration, short_number
from w2vtui.errors import W2VError
from w2vtui.model.positions import offsets, placed_dimensions
from w2vtui.model.progress import Progress
from w2vtui.results.charts import Lines, Series
from w2vtui.results.finding import Finding, lines_finding
from w2vtui.results.table import Table
from w2vtui.settings import OPTIONS
from w2vtui.vectors.embedding import Embedding, about_model, about_vectors

_POINTS = 200
LOSS = "The loss is the mean cost of a prediction in nats, measured on the text as it was trained on."


@dataclass(frozen=True)
class Info(Question):
    """Describe the model: its size, its corpus and its settings. Or give one of its curves."""

    HAS_FIGURE = True

    chart: str = parameter("", "give the loss curve (as -o does) or position weights", choices=("loss", "positions"))

    def for_figure(self) -> "Info":
        return replace(self, chart=self.chart or "loss")

    def answer(self, subject: Subject, progress: OnProgress) -> Finding:
        if self.chart == "loss":
            return loss_finding(subject.embedding)
        if self.chart == "positions":
            return positions_finding(subject.embedding)
        return _description(subject.embedding)


def _description(embedding: Embedding) -> Finding:
    model = embedding.model
    words = len(model.vocabulary)
    facts: dict[str, Any] = {"words": words, "dim": model.dim, "complete": model.complete, "settings": {}}
    lines = [("words", f"{words:,}"), ("dim", str(model.dim)), ("matrices", ", ".join(embedding.matrices))]
    if alignment := model.alignment:
        facts["alignment"] = facts_of(alignment)
        lines += [("aligned", f"{alignment.source} into {alignment.target}"), ("by", alignment.basis)]
        lines += [
            ("precision", f"{score.method}: {score.first:.1%} first, {score.in_ten:.1%} in ten")
            for score in alignment.scores
        ]
    if record := embedding.record:
        origin = record.origin
        progress = record.progress
        settings = record.settings.as_dict()
        settings |= {name: _if_here(value) for name, value in settings.items() if OPTIONS[name].path}
        facts |= {"settings": settings, "tokens": origin.tokens, "corpus": list(map(_if_here, origin.sources))}
        facts |= {"synthetic": origin.synthetic, "loss": progress.loss_by_epoch(), "progress": progress.share}
        facts["warnings"] = record.warnings
        if record.settings.validate:
            facts["held_out_loss"] = list(progress.held_out_loss)
        speed = f"{short_number(progress.words_per_second)} words/s"
        lines += [
            ("corpus", f"{origin.title()}, {origin.tokens:,} tokens"),
            *(("source", _if_here(source) + " (not found)" * is_missing(source)) for source in origin.sources),
            ("state", "complete" if model.complete else f"unfinished, {progress.share:.0%} trained"),
            ("trained", f"{record.started}, {duration(progress.seconds)}, {speed}"),
            *((name.replace("_", "-"), str(value)) for name, value in settings.items() if value not in (None, "")),
        ]
    table = Table(("name", "value"), list(dict.fromkeys(lines)))
    method = about_vectors(embedding, None)
    return Finding("About the model", table, method, as_json=facts, shown=lambda: Table(("", ""), table.rows))


def _if_here(path: str) -> str:
    """Only the name of a file that is not here, since an earlier release stored its author's whole path."""
    return written_path(path).name if is_missing(path) else path


def loss_series(name: str, progress: Progress) -> Series:
    epochs, losses = progress.loss_curve(_POINTS)
    return Series(name, epochs.tolist(), losses.tolist())


def loss_finding(embedding: Embedding, progress: Progress | None = None, is_logarithmic: bool = False) -> Finding:
    """`progress` may be later than the model's own, while it trains."""
    if not embedding.record:
        raise W2VError("Imported vectors keep no loss curve.", "Give a model that w2vtui trained.")
    progress = progress or embedding.record.progress
    series = [loss_series("training", progress)]
    method = LOSS
    if held_out := progress.held_out_loss:
        series.append(Series("held-out", range(1, len(held_out) + 1), held_out))
        method += " The held-out loss is that on withheld tokens after each epoch."
    chart = Lines(f"Loss on {embedding.record.origin.title()}", "epoch", "loss", series, is_logarithmic)
    return Info("loss").signed(lines_finding("loss", chart, f"{method} It is of {about_model(embedding)}."))


def positions_finding(embedding: Embedding) -> Finding:
    if (table := embedding.model.tables.get("positions")) is None:
        raise W2VError("This model has no position weights.", "Train CBOW with --positions.")
    sizes = np.sqrt(np.square(table[:, : placed_dimensions(table.shape[1])]).mean(axis=1)).tolist()
    window = len(table) // 2
    places = offsets(window)
    series = [Series("before", places[:window], sizes[:window]), Series("after", places[window:], sizes[window:])]
    method = f"Each point is the root mean square of the weights at one offset, in {about_model(embedding)}."
    chart = Lines("Position weights", "offset from the centre", "root mean square", series)
    return Info("positions").signed(lines_finding("position weights", chart, method))
