"""What the parts share: the data, running both programs, and printing."""

import bz2
import json
import lzma
import os
import shutil
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import psutil

import w2vtui
from w2vtui.evaluation.analogies import AnalogySet
from w2vtui.evaluation.question_sets import QuestionSet, evaluate
from w2vtui.evaluation.tasks import read_set
from w2vtui.vectors.vectors import Vectors

COMMAND = [sys.executable, "-m", "w2vtui"]
CLASSIC = "--preset classic --threads 2"
PEERS = {
    "skipgram": {"sg": 1},
    "cbow": {"sg": 0},
    "skipgram-tree": {"sg": 1, "hs": 1, "negative": 0},
    "cbow-tree": {"sg": 0, "hs": 1, "negative": 0},
}


def timed(action: Callable[[], Any]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    for row in (columns, ["---"] * len(columns), *rows):
        print("| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
    print(flush=True)


@dataclass
class Bench:
    data: Path
    work: Path
    seeds: list[int]
    earlier: str  # a commit

    def __post_init__(self) -> None:
        self.work.mkdir(parents=True, exist_ok=True)
        self.wiki, self.novels, self.model = self.work / "wiki17m.txt", self.work / "novels", self.work / "model.w2v"
        self._peers: dict[tuple[str, int], dict[str, float]] = {}
        self.analogies = self.data / "eval/questions-words.txt"
        if not self.wiki.exists():
            with tarfile.open(self.data / "corpora/novels.tar.xz") as archive:
                archive.extractall(self.work, filter="data")
            self.wiki.write_bytes(lzma.decompress((self.data / "corpora/wiki17m.txt.xz").read_bytes()))

    @cached_property
    def all_novels(self) -> Path:
        """The hundred, in one folder."""
        if not (folder := self.work / "all-novels").exists():
            folder.mkdir()
            for name in ("novels", "more-novels"):
                with tarfile.open(self.data / f"corpora/{name}.tar.xz") as archive:
                    for member in archive:
                        if member.name.endswith(".txt") and (file := archive.extractfile(member)):
                            (folder / Path(member.name).name).write_bytes(file.read())
        return folder

    @cached_property
    def addresses(self) -> Path:
        """The State of the Union."""
        with tarfile.open(self.data / "corpora/sotu.tar.xz") as archive:
            archive.extractall(self.work, filter="data")
        return self.work / "sotu"

    @cached_property
    def tenfold_novels(self) -> Path:
        if not (folder := self.work / "tenfold-novels").exists():
            for copy in range(10):
                shutil.copytree(self.all_novels, folder / str(copy))
        return folder

    def dump(self, repeats: int) -> Path:
        """In many bz2 streams, as Wikipedia's multistream dumps are."""
        sample = bz2.decompress((self.data / "real/enwiki.xml.bz2").read_bytes())
        start, end = sample.index(b"<page>"), sample.rindex(b"</page>") + len(b"</page>")
        head, pages, tail = map(bz2.compress, (sample[:start], sample[start:end], b"</mediawiki>\n"))
        (path := self.work / f"dump-{repeats}.xml.bz2").write_bytes(head + pages * repeats + tail)
        return path

    def derived(self, name: str, make: Callable[[], str]) -> Path:
        if not (path := self.work / name).exists():
            path.write_text(make())
        return path

    def wiki_head(self, lines: int) -> Path:
        with self.wiki.open() as file:
            return self.derived(f"wiki-{lines}.txt", lambda: "".join(islice(file, lines)))

    def command(self, *arguments: Any, **environment: str) -> Any:
        words = [*COMMAND, *map(str, arguments), "--json"]
        done = subprocess.run(words, env={**os.environ, **environment}, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr)
        return json.loads(done.stdout)

    def peak_memory(self, *arguments: Any) -> tuple[float, int]:
        """A command's seconds, and the most memory that it held apart from mapped files."""
        began, peak = time.perf_counter(), 0
        process = psutil.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            memory = process.memory_info()
            peak = max(peak, memory.rss - memory.shared)
            time.sleep(0.02)
        if process.returncode:
            raise SystemExit(f"w2vtui {arguments} failed")
        return time.perf_counter() - began, peak

    def train(self, corpus: Path, flags: str, **environment: str) -> dict[str, Any]:
        summary = self.command("train", corpus, "-o", self.model, *flags.split(), **environment)
        return {**summary, "speed": summary["words_per_second"] / 1e6, **self.quality(self.model)}

    @cached_property
    def pair_sets(self) -> dict[str, QuestionSet]:
        """SimLex-999 comes with gensim."""
        from gensim.test.utils import datapath

        return {
            "wordsim": read_set(self.data / "eval/wordsim353.tsv"),
            **{
                name: read_set(self.data / f"eval/{name}.csv")
                for name in ("wordsim353-sim", "mturk-287", "semeval17", "simverb-3500")
            },
            "simlex": read_set(Path(datapath("simlex999.txt"))),
        }

    def quality(self, path: Path) -> dict[str, float]:
        return self.quality_of(w2vtui.load(path).vectors)

    def quality_of(self, vectors: Vectors) -> dict[str, float]:
        """Within the commonest 30,000 words. `unrestricted` asks the same analogies, and lets any word answer."""
        questions, common = read_set(self.analogies), {word.lower() for word in vectors.words[:30_000]}
        assert isinstance(questions, AnalogySet)
        asked = {
            name: [question for question in section if common.issuperset(map(str.lower, question))]
            for name, section in questions.sections.items()
        }
        analogies = evaluate(vectors, questions, 30_000)
        semantic = [part for part in analogies.sections if not part.name.startswith("gram")]
        return {
            "analogy": 100 * (analogies.score or 0),
            "unrestricted": 100 * (evaluate(vectors, replace(questions, sections=asked), len(vectors)).score or 0),
            "semantic": 100
            - 100 * sum(len(part.mistakes) for part in semantic) / max(sum(part.answered for part in semantic), 1),
            **{name: evaluate(vectors, pairs, 30_000).score or 0.0 for name, pairs in self.pair_sets.items()},
        }

    def gensim(self, name: str, seed: int = 1) -> dict[str, float]:
        """Five epochs of wiki17m in its fastest mode, without loss reporting. Only `train` is timed, once a run."""
        from gensim.models import Word2Vec

        if (name, seed) not in self._peers:
            model = Word2Vec(workers=2, seed=seed, alpha=0.025 if PEERS[name]["sg"] else 0.05, **PEERS[name])
            model.build_vocab(corpus_file=str(self.wiki))
            words = model.corpus_total_words
            seconds = timed(lambda: model.train(corpus_file=str(self.wiki), total_words=words, epochs=model.epochs))
            model.wv.save_word2vec_format(str(path := self.work / "gensim.bin"), binary=True)
            quality = self.quality(path)
            self._peers[name, seed] = {"seconds": seconds, "speed": words * model.epochs / seconds / 1e6, **quality}
        return self._peers[name, seed]
