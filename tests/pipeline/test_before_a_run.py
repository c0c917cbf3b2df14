"""The estimate, the compile ahead of time, and a run's name."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from tests.helpers import SMALL, SMALL_FLAGS, topics_text, wait_for, write
from w2vtui.experiments import run_index, run_tables
from w2vtui.kernels.arguments import pack
from w2vtui.pipeline import precompile
from w2vtui.pipeline.plan import Plan
from w2vtui.pipeline.precompile import Precompiler, variant_for, variants_of
from w2vtui.pipeline.preview import estimated_seconds, note_pace
from w2vtui.presets import resolve
from w2vtui.training.cpu import CpuEngine
from w2vtui.training.weights import fresh_weights


def test_the_estimate_learns_the_pace_of_the_machine(topics):
    training = Plan([str(topics)], {"epochs": 5000, "merge": 1}).training_input()
    first, start = estimated_seconds(training), training.schedule.start()
    half = replace(start, tokens_done=start.schedule.tokens * 2500, next_ticket=start.schedule.tickets // 2)
    note_pace(training, replace(half, seconds=0.5))
    assert estimated_seconds(training) == first
    note_pace(training, replace(half, seconds=2 * first))
    assert estimated_seconds(training) == pytest.approx(4 * first, 0.01)


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"preset": "best", "subwords": True, "validate": True},
        {"preset": "classic", "share_negatives": False},
        {"objective": "hierarchical"},
        {"objective": "softmax"},
        {"preset": "items", "whole_basket": True},
    ],
)
def test_what_is_compiled_ahead_is_what_the_run_needs(topics, choices):
    def signature(engine):
        return pack((engine.variant, engine.shared, engine.workspaces[0]), [])

    training = Plan([str(topics)], choices).training_input()
    real = CpuEngine(training, fresh_weights(training.shape), training.schedule.start())
    assert signature(precompile._stand_in(variant_for(training.settings, training.schedule.windows))) == signature(real)


@pytest.mark.parametrize("choices", [{}, {"preset": "best"}, {"preset": "items", "whole_basket": True}], ids=str)
def test_warming_without_a_text_covers_any_text(topics, choices):
    ahead = variants_of(Plan([], choices))
    assert variants_of(Plan([str(topics)], choices))[0] in ahead and len(ahead) <= 4
    assert all(variant_for(resolve(choices, tokens)) in ahead for tokens in (10**4, 5 * 10**6, 10**9))


def test_warming_compiles_the_runs_kernel(cli, topics, monkeypatch):
    compiled = []
    monkeypatch.setattr(CpuEngine, "compile", lambda engine: compiled.append(engine.variant))
    assert cli("cache", *SMALL_FLAGS).status == 2 and not compiled
    assert cli("cache", "--warm", *SMALL_FLAGS).status == cli("cache", "--warm", topics, *SMALL_FLAGS).status == 0
    assert compiled == [variant_for(resolve(SMALL))] * 2


def test_one_compile_runs_at_a_time_and_none_is_repeated(monkeypatch):
    started, start = [], precompile._start
    monkeypatch.setattr(precompile, "_start", lambda variant: started.append(start(variant)) or started[-1])
    small, other = (variant_for(resolve({**SMALL, "dim": dim})) for dim in (16, 48))
    precompiler = Precompiler()
    for variant in (other, small, small):
        precompiler.want(variant)
    assert len(started) == 2 and started[0].poll() and started[1].wait(120) == 0
    for variant in (other, small):
        precompiler.want(variant)
    precompiler.close()
    precompiler.want(other)
    assert len(started) == 3 and started[2].poll()


def test_a_compile_does_not_outlive_an_app_that_is_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cold"))
    code = f"from {precompile.__name__} import *; from {precompile.__name__} import _start; "
    code += "print(_start(variant_for(Settings())).pid, flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as app:
        child = psutil.Process(int(app.stdout.readline()))
        app.kill()
    wait_for(lambda: not psutil.pid_exists(child.pid) or child.status() == psutil.STATUS_ZOMBIE)
    assert not list(tmp_path.glob("cold/**/*.o"))


def test_runs_are_named_after_what_tells_their_texts_apart(cli):
    for folder in ("austen/corpus", "hardy/corpus", "austen/letters", "hardy/letters", "austen/letters"):
        source = str(write(f"{folder}/one.txt", topics_text(200)).parent)
        assert cli("train", source, "-o", run_index.new_run_path(source), *SMALL_FLAGS).status == 0
    assert {row[:2] for row in run_tables.overview(run_index.entries()).rows} == {
        ("austen-corpus-1", "austen/corpus"),
        ("hardy-corpus-1", "hardy/corpus"),
        ("letters-1", "austen/letters"),
        ("hardy-letters-1", "hardy/letters"),
        ("austen-letters-1", "austen/letters"),
    }
    assert [run_index.new_run_path("facts").stem for _ in range(2)] == ["facts-1", "facts-2"]


def test_the_app_opens_a_run_by_its_name(cli, topics, home, monkeypatch):
    from w2vtui.tui.app import W2VApp

    (home / "runs").mkdir()
    assert cli("train", topics, "-o", model := home / "runs/facts-b2e001.w2v", *SMALL_FLAGS).status == 0
    opened = []
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("w2vtui.tui.terminal.screen", lambda: sys.__stderr__)
    monkeypatch.setattr(W2VApp, "run_on_terminal", lambda app: opened.append(Path(app._first_path)))
    assert cli("facts-b2e001").status == 0 and opened == [model]
    assert "or run called 'facts-b2e002'" in cli("facts-b2e002").err
