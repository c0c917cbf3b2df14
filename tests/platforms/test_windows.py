"""Windows' rules, played on another system."""

import gc
import signal
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, read, write
from tests.tui.driving import running, until
from w2vtui import W2VError, compat, system
from w2vtui.display import shell_line
from w2vtui.experiments import run_cleanup, run_index
from w2vtui.files import cache_space, windows
from w2vtui.files.atomic import atomic_write, check_writable
from w2vtui.machine import STOP_SIGNALS
from w2vtui.pipeline.plan import Plan
from w2vtui.pipeline.run import Run
from w2vtui.results.finding import file_name
from w2vtui.storage import container


@pytest.fixture
def stopped(topics):
    def stop():
        run.stop()

    (run := Run(Plan([str(topics)], {**SMALL, "epochs": 200}, Path("m.w2v")), run_index.note_saved, stop)).execute()
    return Path("m.w2v.partial")


def test_a_large_run_can_be_resumed_replaced_and_deleted_while_open(as_windows, cli, stopped, monkeypatch):
    monkeypatch.setattr(container, "_MAPPED_FROM", 1)
    still_open = [w2vtui.load(stopped), *run_index.entries()]
    result = cli("resume", "m.w2v")
    assert result.status == 0 and "Note: Cannot" not in result.err and not stopped.exists()
    still_open += [model := w2vtui.load("m.w2v"), compat.KeyedVectors.load("m.w2v")]
    model.save("m.w2v")
    run_cleanup.delete(run_index.find("m"))
    assert not Path("m.w2v").exists() and model.vectors.most_similar("a1")


def test_a_checkpoint_that_cannot_be_deleted_is_named(as_windows, cli, stopped):
    with stopped.open("rb"):
        result = cli("resume", "m.w2v")
    assert result.status == 0 and "Cannot delete m.w2v.partial" in result.err and w2vtui.load("m.w2v").complete


def test_a_write_waits_for_a_scanner_and_names_a_program_that_stays(as_windows, monkeypatch):
    def save(content):
        with atomic_write(path) as file:
            file.write(content)

    with (path := write("table.csv", "old")).open("rb") as held:
        with pytest.raises(W2VError, match="open in a program"):
            save(b"lost")
        assert [file.read_text() for file in Path().iterdir()] == ["old"]
        monkeypatch.setattr(windows.time, "sleep", lambda _: held.close())
        save(b"new")
    assert path.read_text() == "new"


def test_clearing_the_cache_leaves_an_entry_in_use_whole(as_windows, cli, topics):
    cli("train", write("other.txt", topics.read_text() * 2), "-o", "m.w2v", *SMALL_FLAGS, "--phrases=1")
    gc.collect()
    corpus = read(topics)
    files = sorted(corpus.folder.iterdir())
    assert cache_space.clear(["corpora"]) > 0
    assert [path for path in corpus.folder.parent.iterdir() if path.is_dir()] == [corpus.folder]
    assert sorted(corpus.folder.iterdir()) == files


@pytest.mark.parametrize("name", ["he:she.csv", "why?.svg", "con.csv", "NUL.w2v.partial", "end."])
def test_a_name_that_windows_forbids_is_refused_before_the_work(as_windows, name):
    with pytest.raises(W2VError, match="Windows allows no file"):
        check_writable(Path(name))


@pytest.mark.parametrize("subject", ["con", "Aux?", "he:she", 'a <b> | "c"', "com1", "..."])
def test_suggested_names_suit_windows(subject):
    assert not windows.forbids(file_name(subject, ".csv"))


def test_commands_are_quoted_for_the_systems_shell(monkeypatch):
    words = ["C:\\texts\\é.txt", "C:\\my texts\\", "year<1880", "@list", "a,b", 'the "c++"', "it's", ""]
    monkeypatch.setattr(system, "IS_WINDOWS", True)
    assert shell_line(words) == r'''C:\texts\é.txt "C:\my texts\\" "year<1880" "@list" "a,b" "the ""c++""" "it's" ""'''
    monkeypatch.setattr(system, "IS_WINDOWS", False)
    assert shell_line(["a b", "c"]) == "'a b' c"


def test_only_one_function_quotes_and_one_copies():
    sources = {path: path.read_text("utf-8") for path in Path(w2vtui.__file__).parent.rglob("*.py")}
    for call, owner in (("shlex.quote", "display.py"), ("shlex.join", None), ("copy_to_clipboard", "clipboard.py")):
        assert {path.name for path, text in sources.items() if call in text} <= {owner}


def test_a_wildcard_that_no_shell_expanded_gets_advice(cli):
    assert shell_line(["--include", "*.txt"]) in cli("vocab", "texts/*.txt").err


async def test_the_app_hears_signals_without_the_event_loops_help(monkeypatch):
    handlers = {}
    with monkeypatch.context() as patch:
        patch.setattr(system, "IS_WINDOWS", True)
        patch.setattr(signal, "signal", handlers.__setitem__)
        async with running() as (app, _):
            app.listen_for_the_end()
            assert set(STOP_SIGNALS) <= handlers.keys()
            handlers[STOP_SIGNALS[-1]]()
            await until(lambda: app.interrupted, 10)
