import errno
import gc
import json
import os
import signal
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import w2vtui
from tests.helpers import SMALL, topics_text, write
from w2vtui.cli.main import main
from w2vtui.machine import usable_cores
from w2vtui.storage import outputs

# Each test has a home of its own, but all share the compiled kernels.
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache" / "kernels"))
os.environ["W2VTUI_HOME"] = tempfile.mkdtemp()
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of many child processes would compile the package anew
# A shell starts a background job with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)

# It needs a pseudo-terminal.
collect_ignore = ["tui/test_terminal.py"] if sys.platform == "win32" else []

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=120, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="module")
def cheap_collections():
    """Compiled code and earlier apps leave millions of objects, which every full collection would visit."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def home(tmp_path, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("W2VTUI_HOME", str(folder))
    monkeypatch.chdir(tmp_path)
    return folder


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        return Result(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run


@pytest.fixture
def full_disk(monkeypatch):
    """Saving a model fails under the folder `full`, and under any that is added to the list."""
    folders = [Path("full").absolute()]
    folders[0].mkdir()
    save = outputs.save_model

    def failing(model, path, extras):
        if any(map(path.absolute().is_relative_to, folders)):
            raise w2vtui.W2VError(f"Cannot write {path}: {os.strerror(errno.ENOSPC)}.")
        save(model, path, extras)

    monkeypatch.setattr(outputs, "save_model", failing)
    return folders


@pytest.fixture
def pairs():
    return write("pairs.txt", "".join(f"{a}1 {b}2 {9 if a == b else 1}\n" for a in "abcd" for b in "abcd"))


@pytest.fixture
def topics(tmp_path):
    path = tmp_path / "topics.txt"
    path.write_text(topics_text())
    return path


@pytest.fixture(scope="session")
def facts_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "facts.w2v"
    w2vtui.train("facts", threads=1, epochs=10).save(path)
    return path


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """A model of twelve authors' two books each. `bank` stands among a0..a9 before 1900, and among b0..b9 after."""
    folder = tmp_path_factory.mktemp("library")
    for number in range(24):
        year, company = (1850 + 2 * number, "a") if number < 12 else (1876 + 2 * number, "b")
        uses = topics_text(10 + number, number, company).replace("\n", " bank\n")
        write(folder / f"books/Author{number // 2}_Book{number}_{year}.txt", topics_text(200, number) + uses)
    w2vtui.train(folder / "books", **SMALL, fields_from="{author}_{title}_{year}").save(folder / "m.w2v")
    return folder / "m.w2v"


@pytest.fixture
def royal(tmp_path):
    """Six vectors whose answers in gensim are known."""
    rows = {
        "man": (1, 0, 0),
        "woman": (0, 1, 0),
        "king": (2, 0, 2),
        "queen": (0, 3, 3),
        "prince": (2, 0, 1),
        "apple": (-1, -1, 0),
    }
    path = tmp_path / "royal.txt"
    path.write_text(
        "6 3\n" + "".join(f"{word} {' '.join(map(str, np.array(row, float)))}\n" for word, row in rows.items())
    )
    return path


def pytest_xdist_auto_num_workers(config):
    """The whole suite runs in parallel. A few files would only wait for the workers to start."""
    return 0 if config.option.file_or_dir else min(usable_cores(), 4)


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and parallel workers must agree on every test's name."""
    return argname if isinstance(val, bytes) else None
