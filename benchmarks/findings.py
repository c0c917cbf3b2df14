"""Questions about the text of the 100 novels: time and memory."""

from pathlib import Path

import w2vtui
from benchmarks.bench import Bench, table

FIELDS = "{author}_{title}_{year}"


def _times(bench: Bench, name: str, model: Path) -> list[list[object]]:
    questions = {
        "contrast, first": ["contrast", model, "--a=year<1880"],
        "contrast, another split": ["contrast", model, "--a=year<1900"],
        "contrast by frequency": ["contrast", model, "--a=year<1880", "--measure=frequency"],
        "timeline, first": ["timeline", model, "vessel"],
        "timeline, another word": ["timeline", model, "heart"],
        "senses": ["senses", model, "ball"],
        "counts": ["counts", model, "vessel"],
        "passages": ["passages", model, "vessel", "--order=left"],
    }
    for kernel in (bench.work / "home/cache/kernels").glob("*/**/*add_contexts*"):
        kernel.unlink()
    measured = {question: bench.peak_memory(*words) for question, words in questions.items()}
    return [[name, question, seconds, round(peak / 1e6)] for question, (seconds, peak) in measured.items()]


def measure(bench: Bench) -> None:
    model = w2vtui.train(bench.all_novels, fields_from=FIELDS)
    model.save(bench.model)
    times = _times(bench, "100 novels", bench.model)
    w2vtui.train(bench.tenfold_novels, fields_from=FIELDS, epochs=1, min_count=50).save(bench.model)
    table(("Corpus", "Command", "Seconds", "Peak MB"), times + _times(bench, "Ten times them", bench.model))
