"""What a model is, and the curves that it keeps of its training."""

from dataclasses import dataclass, replace
from typing import Any

from w2vtui.analysis.curves import loss_finding, positions_finding
from w2vtui.analysis.question import Question, Subject, parameter
from w2vtui.corpus.corpus import OnProgress
from w2vtui.display import duration, short_number
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.vectors.embedding import Embedding, about_vectors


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
    if record := embedding.record:
        origin, progress, settings = record.origin, record.progress, record.settings.as_dict()
        facts |= {"settings": settings, "tokens": origin.tokens, "corpus": origin.sources}
        facts |= {"synthetic": origin.synthetic, "loss": progress.loss_by_epoch(), "progress": progress.share}
        facts["warnings"] = record.warnings
        if record.settings.validate:
            facts["held_out_loss"] = list(progress.held_out_loss)
        speed = f"{short_number(progress.words_per_second)} words/s"
        lines += [
            ("corpus", f"{origin.title()}, {origin.tokens:,} tokens"),
            *(("source", source) for source in origin.sources),
            ("state", "complete" if model.complete else f"stopped at {progress.share:.0%}"),
            ("trained", f"{record.started}, {duration(progress.seconds)}, {speed}"),
            *((name.replace("_", "-"), str(value)) for name, value in settings.items() if value not in (None, "")),
        ]
    table = Table(("name", "value"), list(dict.fromkeys(lines)))
    method = about_vectors(embedding, None)
    return Finding("model", table, method, as_json=facts, shown=lambda: Table(("", ""), table.rows))
