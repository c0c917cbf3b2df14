"""Reading 200,000 tiny files, beside plain Python opening and splitting each."""

from benchmarks.bench import Bench, table, timed

_FILES, _IN_A_FOLDER = 200_000, 1000


def measure(bench: Bench) -> None:
    folder = bench.work / "tiny-files"
    if not folder.exists():
        words = bench.wiki.read_text().split()
        for number in range(_FILES):
            path = folder / str(number // _IN_A_FOLDER) / f"{number}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(" ".join(words[20 * number : 20 * number + 20]) + "\n")
    peer = timed(lambda: sum(len(path.read_text().split()) for path in folder.rglob("*.txt")))
    bench.command("cache", "--clear", "corpora")
    seconds, memory = bench.peak_memory("vocab", folder)
    table(
        ("Files", "Seconds", "Times plain Python", "MB"),
        [[f"{_FILES:,}", seconds, seconds / peer, round(memory / 1e6)]],
    )
