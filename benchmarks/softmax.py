"""Full softmax over 5,000 words beside fastText, on the first 100,000 tokens: fastText would need hours for all."""

import shutil
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.bench import CLASSIC, Bench, table, timed
from benchmarks.training import COLUMNS, beside

_FASTTEXT = "skipgram -loss softmax -dim 100 -ws 5 -epoch 1 -minCount 1 -t 0.001 -lr 0.025 -maxn 0 -thread 2 -verbose 0"


def small_vocabulary(bench: Bench) -> Path:
    """Other words are taken out of the text, so that both programs see the same tokens."""
    text = bench.wiki_head(100).read_text()
    kept = {word for word, _ in Counter(text.split()).most_common(5000)}
    return bench.derived(
        "wiki-5000-words.txt",
        lambda: "".join(" ".join(filter(kept.__contains__, line.split())) + "\n" for line in text.splitlines()),
    )


def measure(bench: Bench) -> None:
    if not shutil.which("fasttext"):
        raise SystemExit("This part needs fastText: apt-get install fasttext")
    corpus = small_vocabulary(bench)

    def one_round(seed: int) -> list[dict[str, Any]]:
        ours = bench.train(corpus, f"{CLASSIC} --objective softmax --min-count 1 --epochs 1 --seed {seed}")
        words = [
            "fasttext",
            *_FASTTEXT.split(),
            "-seed",
            str(seed),
            "-input",
            corpus,
            "-output",
            bench.work / "fasttext",
        ]
        seconds = timed(lambda: subprocess.run(words, check=True))
        return [ours, {"speed": ours["tokens"] / seconds / 1e6, **bench.quality(bench.work / "fasttext.vec")}]

    table(COLUMNS, [beside("skip-gram, full softmax", *zip(*map(one_round, bench.seeds[:1]), strict=True))])
