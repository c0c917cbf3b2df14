"""A Mac, played on another system."""

import os
import subprocess
import sys

import pytest

from w2vtui import machine, system
from w2vtui.kernels import machine_code


@pytest.mark.parametrize(("triple", "registers"), [("arm64-apple-darwin24.0.0", 32), ("x86_64-pc-linux-gnu", 16)])
def test_a_processor_that_lists_no_features_is_known_by_its_architecture(monkeypatch, triple, registers):
    monkeypatch.setenv("NUMBA_CPU_FEATURES", "")
    monkeypatch.setattr(machine_code.llvm, "get_process_triple", lambda: triple)
    assert machine_code.vector_unit() == (4, registers)


@pytest.mark.parametrize(("fast", "threads", "worth"), [(4, 3, 3), (4, 10, 6), (4, 64, 6), (None, 10, 10)])
def test_efficiency_cores_count_for_less_in_an_estimate(monkeypatch, fast, threads, worth):
    monkeypatch.setattr(system, "IS_MAC", True)
    monkeypatch.setattr(machine, "usable_cores", lambda: 10)
    monkeypatch.setattr(machine, "_performance_cores", lambda: fast)
    assert machine.effective_cores(threads) == pytest.approx(worth)


_OPEN_THE_APP = """
import os, sys
from w2vtui import system
system.IS_MAC = True
from w2vtui.cli.main import main
from w2vtui.cli.parser import parse_arguments
parse_arguments(["facts"])
import w2vtui.tui
print("numpy" in sys.modules, os.environ["VECLIB_MAXIMUM_THREADS"])
"""


def test_the_app_limits_apples_blas_before_numpy_loads():
    environment = {name: value for name, value in os.environ.items() if name != "VECLIB_MAXIMUM_THREADS"}
    assert subprocess.check_output([sys.executable, "-c", _OPEN_THE_APP], env=environment).split() == [b"False", b"1"]
