"""A pytest plugin that runs the installed gensim's own tests against w2vtui.compat: `make gensim-tests`.

gensim's names are bound to ours, and its own classes and readers raise when used. A test counts as passed only if it
ran code of the layer. known_failures/ has a list for each test file, with a line `Class.test: reason` for each test
that must fail.
"""

import inspect
import os
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import ExitStack, chdir
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from w2vtui import compat

LAYER = str(Path(compat.__file__).parent)
# Each module of gensim, and those of the layer whose public classes and functions replace its own.
SWAPS = {
    "keyedvectors": ["keyed_vectors"],
    "word2vec": ["keyed_vectors", "sentences", "word2vec"],
    "fasttext": ["keyed_vectors", "word2vec", "fasttext"],
    "callbacks": ["callbacks"],
}
DISABLED_CLASSES = ["keyedvectors.KeyedVectors", "word2vec.Word2Vec", "word2vec.LineSentence", "word2vec.Text8Corpus"]
DISABLED_FUNCTIONS = ["keyedvectors._load_word2vec_format"]
used_layer = pytest.StashKey[bool]()


def refuse(*args, **kwargs):
    pytest.fail("This ran gensim's own code in place of the layer's.")  # which no assertRaises(Exception) catches


def public_names(module_name):
    name = f"w2vtui.compat.{module_name}"
    members = vars(import_module(name)) if find_spec(name) else {}
    return {
        name: value
        for name, value in members.items()
        if name[0] != "_"
        and (inspect.isclass(value) or inspect.isfunction(value))
        and value.__module__.startswith("w2vtui.compat")
    }


def pytest_configure(config):
    os.environ.setdefault("NUMBA_CACHE_DIR", str(config.rootpath / ".pytest_cache" / "kernels"))
    scratch = ExitStack()
    config.add_cleanup(scratch.close)
    folder = scratch.enter_context(tempfile.TemporaryDirectory())
    scratch.enter_context(chdir(folder))  # the tests leave files where they run
    os.environ["W2VTUI_HOME"] = str(Path(folder, "home"))
    models = import_module("gensim.models")
    for module, name in (path.split(".") for path in DISABLED_CLASSES):
        getattr(getattr(models, module), name).__new__ = refuse  # and so for FastText's, which are subclasses
    for module, name in (path.split(".") for path in DISABLED_FUNCTIONS):
        setattr(getattr(models, module), name, refuse)
    for theirs, ours in SWAPS.items():
        for name, value in (pair for module in ours for pair in public_names(module).items()):
            for namespace in (models, import_module(f"gensim.models.{theirs}")):
                if hasattr(namespace, name):
                    setattr(namespace, name, value)


@cache
def known_failures(test_file):
    path = Path(__file__).with_name("known_failures") / f"{test_file}.txt"
    lines = path.read_text().splitlines() if path.exists() else []
    listed = {name: reason for name, _, reason in (line.partition(": ") for line in lines if line and line[0] != "#")}
    if not all(listed.values()):
        raise pytest.UsageError(f"Each line of {path.name} needs a reason.")
    return listed


def name_of(item):
    return f"{item.cls.__name__}.{item.name}" if item.cls else item.name


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    # One file imports a class of tests from another, which would count them twice.
    items[:] = [item for item in items if not item.cls or item.cls.__module__ == item.module.__name__]
    for item in items:
        if reason := known_failures(item.path.stem).get(name_of(item)):
            item.add_marker(pytest.mark.xfail(reason=reason, strict=True))
    for file in {item.path.stem for item in items} if not any("::" in argument for argument in config.args) else ():
        if stale := known_failures(file).keys() - {name_of(item) for item in items if item.path.stem == file}:
            raise pytest.UsageError(f"{file}.txt lists tests that do not exist: {', '.join(sorted(stale))}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    def watch(frame, event, argument):
        if frame.f_code.co_filename.startswith(LAYER):
            item.stash[used_layer] = True
            sys.setprofile(None)

    sys.setprofile(watch)
    try:
        return (yield)
    finally:
        sys.setprofile(None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    report.test_file, report.used_layer = item.path.stem, item.stash.get(used_layer, False)
    return report


def pytest_terminal_summary(terminalreporter):
    names = {"passed": "pass", "xfailed": "listed", "skipped": "skipped by gensim", "failed": "FAIL", "error": "FAIL"}
    counts = defaultdict(Counter)
    for outcome, name in names.items():
        for report in terminalreporter.stats.get(outcome, []):
            is_beside = outcome == "passed" and not report.used_layer
            counts[getattr(report, "test_file", report.nodeid)]["never reach the layer" if is_beside else name] += 1
    terminalreporter.section("gensim's tests against w2vtui.compat")
    for file, found in sorted(counts.items()):
        parts = ", ".join(f"{count} {name}" for name, count in found.items())
        terminalreporter.line(f"{file}: of {found.total()} tests, {parts}")
