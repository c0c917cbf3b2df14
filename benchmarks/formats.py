"""Other tools' vector files, and phrases."""

import shutil

import numpy as np
from gensim.models import KeyedVectors, Phrases
from gensim.models.word2vec import LineSentence

import w2vtui
from benchmarks.bench import CLASSIC, Bench, table, timed
from w2vtui.pipeline.plan import Plan

_ROWS, _DIM = 3_000_000, 300


def _binary_memory(bench: Bench) -> list[object]:
    row = np.random.default_rng(0).standard_normal(_DIM, np.float32).tobytes()
    with (path := bench.work / "large.bin").open("wb") as file:
        file.write(b"%d %d\n" % (_ROWS, _DIM))
        file.writelines(b"word_number_%d %b\n" % (number, row) for number in range(_ROWS))
    seconds, peak = bench.peak_memory("info", path)
    path.unlink()
    return ["Load 3M × 300 binary", seconds, "", f"{peak / (4 * _ROWS * _DIM):.2f} × the matrix in memory"]


def measure(bench: Bench) -> None:
    bench.command("train", bench.wiki, "-o", bench.model, *f"{CLASSIC} --epochs 1".split())
    (text := bench.work / "vectors.txt").unlink(missing_ok=True)
    w2vtui.load(bench.model).export(text)
    loading = timed(lambda: w2vtui.load(text)), timed(lambda: KeyedVectors.load_word2vec_format(str(text)))

    shutil.rmtree(bench.work / "home/cache/corpora")
    Plan([str(bench.wiki)], {"preset": "classic"}).read()
    plan = Plan([str(bench.wiki)], {"preset": "classic", "phrases": 1})
    joining = timed(plan.read), timed(lambda: Phrases(LineSentence(str(bench.wiki))))
    cases = {"Load 67,919 × 100 as text": loading, "Find and join phrases (gensim only counts)": joining}
    rows = [[name, ours, theirs, f"{theirs / ours:.1f} × faster"] for name, (ours, theirs) in cases.items()]
    table(("Step", "Seconds", "gensim", ""), [*rows, _binary_memory(bench)])

    rows = []
    for flags in ("--phrases 2", "--phrases 2 --phrase-score npmi"):
        bench.command("train", bench.wiki, "-o", bench.model, *f"--preset quick {flags}".split())
        (score,) = bench.command("eval", bench.model, bench.data / "eval/questions-phrases.txt")
        rows.append([f"`{flags}`", 100 * (score["score"] or 0), f"{score['answered']} of {score['total']:,}"])
    table(("`quick` with", "questions-phrases %", "Answered"), rows)
