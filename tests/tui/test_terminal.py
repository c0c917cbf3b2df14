"""The real program in a real pseudo-terminal."""

import os
import select
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import COMMAND, slow

LONG_RUN = """
from w2vtui.corpus.samples import samples

samples()["facts"].settings["epochs"] = 9999
"""
START = """
from w2vtui.cli.main import main

raise SystemExit(main([]))
"""


class Terminal:
    def __init__(self, command=COMMAND, **redirected):
        self.master, self.slave = os.openpty()
        termios.tcsetwinsize(self.slave, (30, 100))
        self.modes = termios.tcgetattr(self.slave)
        self.output = b""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.slave)
        # Parallel workers inherit a size, which would override the terminal's.
        environment = {**os.environ, "TERM": "xterm-256color", "LINES": "30", "COLUMNS": "100"}
        self.process = subprocess.Popen(command, env=environment, **streams | redirected)

    def read_until(self, condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline, self.output[-3000:]
            if select.select([self.master], [], [], 0.05)[0]:
                self.output += os.read(self.master, 2**16)

    def type(self, keys, expected):
        self.output = b""
        os.write(self.master, keys)
        self.read_until(lambda: expected in self.output)

    def ends_restored(self):
        self.read_until(lambda: self.process.poll() is not None and not select.select([self.master], [], [], 0)[0])
        assert b"\x1b[?1049l" in self.output and b"Traceback" not in self.output
        assert termios.tcgetattr(self.slave) == self.modes
        return self.process.returncode


@pytest.fixture
def terminal():
    terminal = Terminal()
    terminal.type(b"", b"Commonest")
    yield terminal
    terminal.process.kill()


@pytest.fixture
def slow_terminal():
    terminal = Terminal([sys.executable, "-c", LONG_RUN + START])
    terminal.type(b"", b"Commonest")
    yield terminal
    terminal.process.kill()


# Latin-1, an old mouse report, keys that name no character, and a terminal with no size or an impossible one.
STRAY = b"caf\xe9 \xff\x1b[M#\x900\x1b[99999999u\x1b[97:65;2:1u\x1b[48;30;100;0;0t\x1b[<35;5;5M\x1b[48;99999;99999;1;1t"


def test_train_ask_and_quit_whatever_else_the_terminal_sends(terminal):
    terminal.type(b"\r", b"to explore it")
    terminal.type(b"/", b"Try")
    terminal.type(b"paris - france + japan\r", b"tokyo")
    terminal.type(STRAY + b"\x1b[200~\x1b]0;TITLE\x07\x11pasted\x1b[201~", b"pasted")
    assert b"\x1b]0;TITLE" not in terminal.output
    os.write(terminal.master, b"\x11")
    assert terminal.ends_restored() == 0


@pytest.mark.parametrize("stream", [slow("stdout"), "stderr"])
def test_it_draws_on_the_terminal_when_a_stream_goes_to_a_file(request, stream):
    with (log := Path("log")).open("wb") as file:
        terminal = Terminal(**{stream: file})
    request.addfinalizer(terminal.process.kill)
    terminal.type(b"", b"Commonest")
    os.write(terminal.master, b"\x11")
    assert terminal.ends_restored() == 0 and not log.read_bytes()


def test_with_no_stream_to_draw_on_it_says_so():
    process = Terminal(stdout=subprocess.DEVNULL, stderr=subprocess.PIPE).process
    assert b"needs a terminal" in process.communicate(timeout=90)[1]


PROGRESS = """
from w2vtui.progress_display import showing

with showing(lambda: ("[b]half\\x1b", 0.5), lambda: ["a [row]"]):
    input()
"""


def test_progress_is_drawn_as_plain_text_and_then_rubbed_out():
    terminal = Terminal([sys.executable, "-c", PROGRESS])
    terminal.type(b"", b"a [row]")
    assert b"[b]half\\x1b" in terminal.output and "━".encode() in terminal.output
    terminal.type(b"\n", b"\x1b[?25h")
    terminal.read_until(lambda: terminal.output.endswith(b"\x1b[2K"))
    assert terminal.process.wait(90) == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, slow(signal.SIGHUP)])
def test_a_signal_saves_the_run_and_restores_the_terminal(slow_terminal, home, number):
    terminal = slow_terminal
    terminal.type(b"\r", b"left")
    terminal.process.send_signal(number)
    assert terminal.ends_restored() == 130
    (saved,) = (home / "runs").glob("*.partial")
    assert w2vtui.load(saved)._model.record.progress.tokens_done > 0


@pytest.mark.parametrize("is_training", [slow(False), True])
@pytest.mark.slow
def test_closing_the_terminal_saves_the_run_and_ends_the_app(slow_terminal, home, is_training):
    """This is not the app's controlling terminal, so no SIGHUP helps."""
    terminal = slow_terminal
    if is_training:
        terminal.type(b"\r", b"left")
    os.write(terminal.master, b"\t" * 40)
    os.close(terminal.master)
    assert terminal.process.wait(60) == 130
    assert len(list(home.glob("runs/*.partial"))) == is_training and not (home / "app.log").exists()


FAULTY = """
from w2vtui.tui.screens.train import TrainPage

TrainPage.action_stop = lambda page: 1 / 0
"""


def test_a_failure_saves_the_run_and_prints_one_line(home, request):
    terminal = Terminal([sys.executable, "-c", LONG_RUN + FAULTY + START])
    request.addfinalizer(terminal.process.kill)
    terminal.type(b"", b"Commonest")
    terminal.type(b"\r", b"left")
    os.write(terminal.master, b"x")
    assert terminal.ends_restored() == 1
    (line,) = terminal.output.rpartition(b"\x1b[?1049l")[2].decode().splitlines()
    (saved,) = home.glob("runs/*.partial")
    assert str(home / "app.log") in line and str(saved) in line
    assert "Traceback" in (log := (home / "app.log").read_text()) and "ZeroDivisionError" in log
    assert w2vtui.load(saved)._model.record.progress.tokens_done > 0
