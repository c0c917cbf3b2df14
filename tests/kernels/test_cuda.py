"""The GPU path, without a GPU. The simulator must be chosen before Numba is imported, so it gets its own process."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.helpers import COMMAND
from w2vtui.training import cuda_layout

needs_extra = pytest.mark.skipif(find_spec("numba_cuda") is None, reason="needs the [cuda] extra: make cuda-tests")


@needs_extra
def test_on_the_simulator():
    command = [sys.executable, "-m", "pytest", "-q", Path(__file__).with_name("cuda_checks.py")]
    done = subprocess.run(command, env={**os.environ, "NUMBA_ENABLE_CUDASIM": "1"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:]


_COMPILE = """
from unittest.mock import Mock
from numba import cuda
from w2vtui.kernels.cuda_train import ARGUMENTS, Shape, kernel_for
# Functions that a kernel calls are compiled for the current device, and there is none.
cuda.dispatcher.get_current_device = lambda: Mock(compute_capability=(9, 0))
for cbow in (False, True):
    kernel = kernel_for(Shape(100, 5, False, 6, cbow, False))
    print(cuda.compile_ptx(kernel.py_func, ARGUMENTS, cc=(9, 0), fastmath=True)[0])
"""


@needs_extra
def test_both_architectures_compile_to_ptx_for_sm_90():
    done = subprocess.run([sys.executable, "-c", _COMPILE], capture_output=True, text=True)
    assert done.stdout.count(".target sm_90") == 2, done.stderr[-3000:]
    assert "atom.global.add.f32" in done.stdout and "ld.global.cg" in done.stdout
    assert "fma.rn.f64" not in done.stdout and "mul.f64" not in done.stdout  # most cards are slow at these


def test_without_the_extra_the_message_names_it(cli, topics, monkeypatch):
    monkeypatch.setattr(cuda_layout, "find_spec", lambda _: None)
    result = cli("train", topics, "-o", "m.w2v", "--device", "cuda")
    assert result.status == 1 and "[cuda] extra" in result.err


@needs_extra
def test_without_a_gpu_the_message_says_so(topics):
    command = [*COMMAND, "train", topics, "-o", "m.w2v", "--device", "cuda"]
    done = subprocess.run(command, env={**os.environ, "CUDA_VISIBLE_DEVICES": ""}, capture_output=True, text=True)
    assert done.returncode == 1 and "No NVIDIA GPU" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    "flags", [["--objective", "hierarchical"], ["--preset=classic", "--no-share-negatives"], ["--subwords"]]
)
def test_what_the_gpu_lacks_is_refused(cli, topics, flags):
    result = cli("train", topics, "-o", "m.w2v", "--device", "cuda", *flags)
    assert result.status == 2 and "--device cpu" in result.err


@needs_extra
@pytest.mark.parametrize(
    ("failure", "said"), [(None, "NVVM, was not found"), ("CUDA_ERROR_SYSTEM_DRIVER_MISMATCH (803)", "MISMATCH (803).")]
)
def test_a_missing_compiler_or_a_failing_driver_is_not_taken_for_a_missing_gpu(failure, said):
    code = f"""
from unittest.mock import Mock
from numba import cuda
from w2vtui.kernels.cuda_device import require_device
cuda.is_available, cuda.cudadrv.driver.driver = lambda: False, Mock(initialization_error={failure!r})
require_device()
"""
    assert said in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
