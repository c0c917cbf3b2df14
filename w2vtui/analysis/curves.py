"""The curves of runs, ready to publish."""

from collections.abc import Sequence

from w2vtui.analysis.info import LOSS, loss_series
from w2vtui.experiments.run_index import Entry
from w2vtui.experiments.run_tables import loss_kind
from w2vtui.results.charts import Lines
from w2vtui.results.finding import Finding, lines_finding


def runs_finding(entries: Sequence[Entry]) -> Finding:
    """Only the runs whose loss is of the first one's kind."""
    kind = loss_kind(entries[0])
    alike = [entry for entry in entries if loss_kind(entry) == kind]
    series = [loss_series(entry.name, entry.record.progress) for entry in alike]
    runs = "; ".join(f"{entry.name} ({entry.record.settings.summary()})" for entry in alike)
    return lines_finding(
        "loss curves",
        Lines(f"Loss: {kind}", "epoch", "loss", series),
        f"{LOSS} The runs are {runs}.",
        ["runs", "--curves", *(str(entry.path) for entry in alike)],
        notes=[
            f"{entry.name} is left out: its loss adds up other terms." for entry in entries if loss_kind(entry) != kind
        ],
        takes_model=False,
    )
