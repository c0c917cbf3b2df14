import os
import random
import re
import shlex
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from w2vtui.corpus.sources import open_corpus
from w2vtui.settings import Settings

COMMAND = [sys.executable, "-m", "w2vtui"]
unix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs what only Unix has")
# Most tests train with these, so that they share one compiled kernel.
SMALL = {"preset": "classic", "dim": 16, "threads": 1}
SMALL_FLAGS = [f"--{name}={value}" for name, value in SMALL.items()]


def slow(*values):
    """A case that only the trials run."""
    return pytest.param(*values, marks=pytest.mark.slow)


def topics_text(lines=3000, seed=0, topics="abcd"):
    """Each line draws on one topic's ten words (a0..a9, b0..b9, ...), so words of a topic belong together."""
    chance = random.Random(seed)
    return "".join(
        " ".join(f"{topic}{chance.randrange(10)}" for _ in range(8)) + "\n" for topic in chance.choices(topics, k=lines)
    )


def learned_topics(vectors):
    words = [word for word in vectors.words if len(word) == 2]
    return all(other[0] == word[0] for word in words for other, _ in vectors.most_similar(word, topn=5))


def shared_data(name):
    """A file of other people's data, which docs/performance.md describes. Some of them come with gensim."""
    if folder := os.environ.get("W2VTUI_TEST_DATA"):
        path = Path(__file__).parents[1] / folder / name
        if path.exists():
            return path
    if gensim := find_spec("gensim"):
        path = Path(gensim.origin).parent / "test" / "test_data" / Path(name).name
        if path.exists():
            return path
    pytest.skip(f"needs {name} in the folder that W2VTUI_TEST_DATA names")


def link(name, target):
    try:
        Path(name).symlink_to(target, Path(target).is_dir())
    except (OSError, NotImplementedError):
        pytest.skip("needs symbolic links, which Windows allows only in developer mode")
    if not Path(name).is_symlink():
        pytest.skip("needs symbolic links, which Wine only pretends to make")


def from_gensim(module):
    return pytest.importorskip(f"gensim.{module}")


def shell_words(line):
    """Undoes `shell_line`."""
    if sys.platform != "win32":
        return shlex.split(line)
    return [quoted.replace('""', '"') or plain for quoted, plain in re.findall(r'"((?:[^"]|"")*)"|(\S+)', line)]


def read(*sources, **settings):
    return open_corpus([str(source) for source in sources], Settings(**settings))


def counts(corpus):
    return dict(zip(corpus.words, corpus.counts.tolist(), strict=True))


def sentences(corpus):
    return [" ".join(sentence) for sentence in corpus.first_sentences(10**9)]


def write(name, content):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_vectors(name, words, matrix):
    rows = "".join(
        f"{word} {' '.join(f'{value:.9g}' for value in row)}\n" for word, row in zip(words, matrix, strict=True)
    )
    return write(name, f"{len(words)} {np.shape(matrix)[1]}\n{rows}")


def same_weights(first, second):
    a, b = (getattr(model, "_model", model).tables for model in (first, second))
    return a.keys() == b.keys() and all(np.array_equal(a[name], b[name]) for name in a)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)
