"""query, passages, eval and info."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from w2vtui.cli.output import print_json, print_table, progress_bar, report, tell, tell_notes
from w2vtui.display import counted, duration, short_number
from w2vtui.errors import UsageError, W2VError
from w2vtui.experiments import library, scoring
from w2vtui.experiments.evidence import Evidence
from w2vtui.experiments.replicas import load_replicas
from w2vtui.experiments.scoring import Task, open_task
from w2vtui.files.catalog import locate
from w2vtui.files.table import Table
from w2vtui.storage.loading import load_model
from w2vtui.storage.model import Model
from w2vtui.vectors.answers import Options
from w2vtui.vectors.question_sets import PairSet
from w2vtui.vectors.stability import ask_with_replicas


def open_model(name: str, limit: int | None = None, labels: Path | None = None) -> Model:
    with progress_bar("loading") as progress:
        model = load_model(locate(name), limit, progress)
    tell_notes(model.notes)
    if model.embedding.synthetic:
        tell_notes(["This model was trained on synthetic text, and says nothing about quality on real text."])
    return model.labelled(labels) if labels else model


def open_tasks(names: list[str]) -> list[Task]:
    tasks = [open_task(name) for name in names]
    tell_notes(note for task in tasks if isinstance(task, PairSet) for note in task.notes)
    return tasks


def query(given: Namespace) -> None:
    model = open_model(given.model, given.limit, given.labels)
    embedding, replicas = model.embedding, load_replicas(Path(given.model), model)
    options = Options(given.top, given.matrix, given.method, given.include_inputs, given.min_count, given.pattern)

    def answer(text: str) -> None:
        result = ask_with_replicas(embedding, replicas, text, options)
        tell_notes(result.notes)
        report(given, result.table, result.as_json(), header=result.kind == "grid" or bool(replicas))

    if given.expression != "-":
        answer(given.expression)
        return
    embedding.vectors(given.matrix)  # a wrong --matrix is one error, not one a line
    failures = 0
    for line in sys.stdin.buffer:
        if text := line.decode("utf-8-sig", "replace").strip():
            try:
                answer(text)
            except W2VError as error:
                failures += 1
                tell(f"Error: {error}")
                if given.json:  # keeps answers in step with queries
                    print_json({"error": str(error)})
            if not given.json:
                print(flush=True)
    if failures:
        raise W2VError(f"{counted(failures, 'line')} could not be answered.")


def passages(given: Namespace) -> None:
    model = open_model(given.model, given.limit)
    with progress_bar("reading") as progress:
        evidence = Evidence(model, progress)
    found = evidence.find(given.word, given.neighbour, given.top, given.skip)
    tell(f"{' with '.join(found.words)}: {len(found.passages):,} of {counted(found.total, 'passage')}.")
    report(given, found.table(), header=False)


def evaluate_sets(given: Namespace) -> None:
    tasks, model = open_tasks(given.sets), open_model(given.model, given.limit)
    scores = [scoring.score(model, task, given.matrix, given.restrict) for task in tasks]
    if given.matrix is None and given.limit is None:
        library.add_scores(Path(given.model), {score.name: score.score for score in scores})
    if given.mistakes:
        if len(scores) > 1:
            raise UsageError("--mistakes takes one set at a time.")
        report(given, scores[0].mistake_table())
        return
    shown = [part for score in scores for part in [*(score.sections if given.sections else []), score]]
    rows = [(part.name, part.score if given.csv else part.text(), part.answered, part.total) for part in shown]
    report(given, Table(("name", "score", "answered", "total"), rows), [score.as_json() for score in scores])


def info(given: Namespace) -> None:
    model = open_model(given.model, given.limit)
    embedding, record = model.embedding, model.record
    words, dim = embedding.w_in.shape
    facts: dict[str, Any] = {"words": words, "dim": dim, "complete": model.complete, "settings": model.settings}
    lines = [("words", f"{words:,}"), ("dim", str(dim)), ("matrices", ", ".join(embedding.matrices))]
    if record:
        origin, progress = record.origin, record.progress
        facts |= {"tokens": origin.tokens, "corpus": origin.sources, "synthetic": origin.synthetic}
        facts |= {"loss": progress.loss_by_epoch(), "progress": progress.share}
        lines += [
            ("corpus", f"{origin.title()}, {origin.tokens:,} tokens"),
            *(("source", source) for source in origin.sources),
            ("state", "complete" if model.complete else f"stopped at {progress.share:.0%}"),
            (
                "trained",
                f"{record.started}, {duration(progress.seconds)}, {short_number(progress.words_per_second)} words/s",
            ),
            *(
                (name.replace("_", "-"), str(value))
                for name, value in model.settings.items()
                if value not in (None, "")
            ),
        ]
    if given.json:
        print_json(facts)
    else:
        print_table(Table(("", ""), list(dict.fromkeys(lines))), header=False)
