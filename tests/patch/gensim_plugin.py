"""A pytest plugin that runs the installed gensim's own tests under the patch: `make gensim-tests`.

Small jobs are forced onto our kernels. A test fails if the patch leaves any of its training to gensim.
"""

import logging
import os
import tempfile
from collections import Counter, defaultdict
from contextlib import ExitStack, chdir

import gensim
import pytest

import w2vtui
from w2vtui.patch.choice import TRIED_RELEASES

counts = defaultdict(Counter)


def pytest_configure(config):
    os.environ.setdefault("NUMBA_CACHE_DIR", str(config.rootpath / ".pytest_cache" / "kernels"))
    scratch = ExitStack()
    config.add_cleanup(scratch.close)
    scratch.enter_context(chdir(scratch.enter_context(tempfile.TemporaryDirectory())))  # the tests leave files
    logging.getLogger("w2vtui.patch").setLevel(logging.INFO)
    w2vtui.patch_gensim(small_jobs=True)
    if gensim.__version__ not in TRIED_RELEASES:
        raise pytest.UsageError(f"To try gensim {gensim.__version__}, add it to TRIED_RELEASES.")


def pytest_collection_modifyitems(items):
    # One file imports a class of tests from another, which would count them twice.
    items[:] = [item for item in items if not item.cls or item.cls.__module__ == item.module.__name__]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if call.when == "setup":
        item.said = []
        logging.getLogger("w2vtui.patch").filters = [lambda record: item.said.append(record.getMessage())]
    if report.passed and call.when == "call":
        if left := {line for line in item.said if line.startswith("Left to gensim")}:
            report.outcome, report.longrepr = "failed", " ".join(sorted(left))
        kind = "pass on our kernels" if item.said else "pass without training"
        counts[item.path.stem][kind if report.passed else "FAIL"] += 1
    elif not report.passed:
        counts[item.path.stem]["skipped by gensim" if report.skipped else "FAIL"] += 1
    return report


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("gensim's tests under the patch")
    for file, found in sorted(counts.items()):
        parts = ", ".join(f"{count} {name}" for name, count in found.items())
        terminalreporter.line(f"{file}: of {found.total()} tests, {parts}")
