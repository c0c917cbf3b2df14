"""One pass of phrases, on a corpus that is already in the cache."""

import shutil

from benchmarks.bench import Bench, table

_TIMES = 20


def measure(bench: Bench) -> None:
    large, text = bench.work / f"wiki17m-times-{_TIMES}.txt", bench.wiki.read_bytes()
    with large.open("wb") as file:
        file.writelines([text] * _TIMES)
    rows, cache = [], bench.work / "home/cache/corpora"
    # Repeated text has no rare words, so min-count 5 keeps every pair; 100 keeps the same ones as in the original.
    for name, corpus, min_counts in (("wiki17m", bench.wiki, [5]), (f"{_TIMES} times it", large, [5 * _TIMES, 5])):
        shutil.rmtree(cache, ignore_errors=True)
        bench.command("documents", corpus)
        for min_count in min_counts:
            seconds, peak = bench.peak_memory("phrases", corpus, "--min-count", min_count, "--json")
            rows.append((name, min_count, seconds, peak))
    shutil.rmtree(cache, ignore_errors=True)
    large.unlink()
    table(
        ("Corpus", "Min-count", "Seconds", "Times the first", "Peak MB"),
        [[name, least, seconds, seconds / rows[0][2], round(peak / 1e6)] for name, least, seconds, peak in rows],
    )
