"""Compiled code in the cache, as other processes find it."""

import os
import subprocess
import sys

import pytest

from tests.helpers import COMMAND, SMALL_FLAGS
from w2vtui.kernels import loader


def test_a_later_process_trains_without_numba(cli, topics):
    assert cli("train", topics, "-o", "first.w2v", *SMALL_FLAGS).status == 0
    topics.write_text(topics.read_text() + "\na1 a2")
    command = [*COMMAND, "train", topics, "-o", "later.w2v", *SMALL_FLAGS]
    done = subprocess.run(command, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, capture_output=True, text=True)
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "llvmlite" in modules and "numba" not in modules


def test_code_is_made_again_only_if_it_is_damaged_or_for_another_cpu(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    versions = iter([b"first", b"second", b"third", b"fourth"])

    def code():
        return loader._cached(loader.Kernel("module", "name")._folder("kind"), versions.__next__)

    assert code() == code() == b"first"
    (file,) = tmp_path.glob("*/*.o")
    file.write_bytes(b"firsT")
    assert code() == code() == b"second"
    monkeypatch.setenv("NUMBA_CPU_NAME", "another")
    assert code() == b"third"
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(file / "unwritable"))
    assert code() == b"fourth"


@pytest.mark.slow
def test_a_programs_own_numba_works_before_and_after(tmp_path):
    code = """
import numba, numpy
from w2vtui.compat import Word2Vec
def own(count):
    return min(count, 3) + range(count, 9).start + numpy.sqrt(numpy.ones(count)).sum()
for size in (8, 16):
    Word2Vec([["a", "b"]] * 9, vector_size=size)
    assert numba.njit(own)(4) == 11
"""
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, check=True)
