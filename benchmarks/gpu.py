"""On a machine with an NVIDIA GPU: its speed and accuracy, beside the CPU's on the same machine."""

from unittest.mock import patch

import w2vtui
from benchmarks.bench import Bench, table


def measure(bench: Bench) -> None:
    cases = [f"--threads {threads}" for threads in (1, 4, 16)] + ["--device cuda"]
    cases += [f"{flags} {device}" for flags in ("--dim 300", "--architecture cbow") for device in cases[-2:]]
    runs = {flags: bench.train(bench.wiki, f"--preset classic {flags}") for flags in cases}
    rows = [[f"`{flags}`", run["speed"], run["analogy"], run["wordsim"]] for flags, run in runs.items()]
    table(("Flags", "M words/s", "Analogy %", "WordSim-353"), rows)

    rows = []
    for in_flight in (128, 512, 1024, 2048, 4096):
        with patch("w2vtui.training.cuda.sentences_in_flight", return_value=in_flight):
            model = w2vtui.train(bench.wiki, preset="classic", device="cuda")
        model.save(bench.model)
        quality = bench.quality(bench.model)
        rows.append(
            [in_flight, model._model.record.progress.words_per_second / 1e6, quality["analogy"], quality["wordsim"]]
        )
    table(("Sentences in flight", "M words/s", "Analogy %", "WordSim-353"), rows)
