"""How soon the app's first run starts, and what the app and checkpoints cost a run."""

import shutil
from statistics import median

from benchmarks.app import add_question_sets, print_times, training
from benchmarks.bench import Bench, table
from w2vtui.experiments import run_index
from w2vtui.files.folders import cache_folder

SECONDS_ON_SETUP = 8


def _first_start(bench: Bench) -> float:
    shutil.rmtree(cache_folder() / "kernels", ignore_errors=True)
    with training(bench, SECONDS_ON_SETUP) as (_, waited):
        return waited


def _speed_in_app(bench: Bench) -> float:
    with training(bench, 3) as (terminal, _):
        terminal.type("", ["Score on"], 60)
        terminal.type("", ["Saved as"], 300)
        in_app, headless = run_index.entries()[0].record, run_index.find(str(bench.model)).record
        if in_app.settings != headless.settings:
            raise SystemExit("Setup's defaults are not those of `train`, so the speeds cannot be compared.")
    return in_app.progress.words_per_second


def measure(bench: Bench) -> None:
    def headless(*flags: str) -> float:
        return float(bench.command("train", bench.wiki, "-o", bench.model, *flags)["words_per_second"])

    add_question_sets(bench)
    headless("--epochs=1")
    step = f"Enter to progress: no compiled code, {SECONDS_ON_SETUP} s on Setup"
    print_times({step: [_first_start(bench) for _ in bench.seeds]})
    rounds = [(headless("--checkpoint-every=1"), headless(), _speed_in_app(bench)) for _ in bench.seeds]
    shares = {
        "In the app, with live scores": [in_app / alone for _, alone, in_app in rounds],
        "`--checkpoint-every 1`": [saving / alone for saving, alone, _ in rounds],
    }
    table(
        ("Run", "Of the headless speed", "Least", "Most"),
        [[name, median(values), min(values), max(values)] for name, values in shares.items()],
    )
