"""The curves of runs, ready to publish."""

from collections.abc import Sequence

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.experiments.run_index import Entry, loss_kind
from w2vtui.model.positions import offsets, placed_dimensions
from w2vtui.model.progress import Progress
from w2vtui.results.charts import Lines, Series
from w2vtui.results.finding import Finding, lines_finding
from w2vtui.vectors.embedding import Embedding, about_model

_POINTS = 200
_LOSS = "The loss is the mean cost of a prediction in nats, measured on the text as it was trained on."


def _loss(name: str, progress: Progress) -> Series:
    epochs, losses = progress.loss_curve(_POINTS)
    return Series(name, epochs.tolist(), losses.tolist())


def loss_finding(embedding: Embedding, progress: Progress | None = None, is_logarithmic: bool = False) -> Finding:
    """`progress` may be later than the model's own, while it trains."""
    if not embedding.record:
        raise W2VError("Imported vectors keep no loss curve.", "Give a model that w2vtui trained.")
    progress = progress or embedding.record.progress
    series, method = [_loss("training", progress)], _LOSS
    if held_out := progress.held_out_loss:
        series.append(Series("held-out", range(1, len(held_out) + 1), held_out))
        method += " The held-out loss is that on withheld tokens after each epoch."
    chart = Lines(f"Loss on {embedding.record.origin.title()}", "epoch", "loss", series, is_logarithmic)
    return lines_finding("loss", chart, f"{method} It is of {about_model(embedding)}.", ["info", "--chart=loss"])


def positions_finding(embedding: Embedding) -> Finding:
    if (table := embedding.model.tables.get("positions")) is None:
        raise W2VError("This model has no position weights.", "Train CBOW with --positions.")
    sizes = np.sqrt(np.square(table[:, : placed_dimensions(table.shape[1])]).mean(axis=1)).tolist()
    window = len(table) // 2
    places = offsets(window)
    series = [Series("before", places[:window], sizes[:window]), Series("after", places[window:], sizes[window:])]
    method = f"Each point is the root mean square of the weights at one offset, in {about_model(embedding)}."
    chart = Lines("Position weights", "offset from the centre", "root mean square", series)
    return lines_finding("position weights", chart, method, ["info", "--chart=positions"])


def model_findings(embedding: Embedding) -> list[Finding]:
    """The charts that this model keeps."""
    found = [loss_finding(embedding)] if embedding.record else []
    return found + ([positions_finding(embedding)] if "positions" in embedding.model.tables else [])


def runs_finding(entries: Sequence[Entry]) -> Finding:
    """Only the runs whose loss is of the first one's kind."""
    kind = loss_kind(entries[0])
    alike = [entry for entry in entries if loss_kind(entry) == kind]
    series = [_loss(entry.name, entry.record.progress) for entry in alike]
    runs = "; ".join(f"{entry.name} ({entry.record.settings.summary()})" for entry in alike)
    return lines_finding(
        "loss curves",
        Lines(f"Loss: {kind}", "epoch", "loss", series),
        f"{_LOSS} The runs are {runs}.",
        ["runs", "--curves", *(str(entry.path) for entry in alike)],
        notes=[
            f"{entry.name} is left out: its loss adds up other terms." for entry in entries if loss_kind(entry) != kind
        ],
        takes_model=False,
    )
