"""The commands as a shell meets them: help, completion, quiet, encodings and pipes."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import SMALL_FLAGS, write
from w2vtui.cli import main as main_module
from w2vtui.cli.parser import COMMANDS, JOBS, command_parser


def run(*arguments, **variables):
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2]), **variables}
    return subprocess.run([sys.executable, "-m", "w2vtui", *arguments], env=environment, capture_output=True)


def test_help_lists_every_command_once_under_its_job(capsys):
    with pytest.raises(SystemExit):
        main_module.main(["--help"])
    blocks = [block.splitlines() for block in capsys.readouterr().out.split("\n\n")]
    listed = {lines[0]: [line.split()[0] for line in lines[1:]] for lines in blocks}
    assert all(listed[f"{job}:"] == list(commands) for job, commands in JOBS.items())
    assert all("--quiet" in command_parser(name).format_usage() for name in COMMANDS)


def test_quiet_leaves_results_warnings_and_errors(cli, topics):
    train = ["train", topics, "-o", "m.w2v", *SMALL_FLAGS]
    quiet = cli(*train, "--quiet", "--json", "--threads", 2)
    assert quiet.json["words"] == 40 and quiet.err == ""
    assert cli("--quiet", "export", "m.w2v", "v.txt").err == "" and Path("v.txt").exists()
    assert "too small for analogies" in cli("query", "m.w2v", "a1 - a2 + b1", "--quiet").err
    assert "Method:" in cli("query", "m.w2v", "a1", "--quiet", "--explain").err
    assert cli("query", "m.w2v", "zebra", "--quiet").err.startswith("Error:")
    assert "Trained in" in cli(*train).err


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("w2vtui co", {"counts", "contrast", "compare", "completion", f"corpus{os.sep}"}),
        ("w2vtui train corpus/", {"corpus/one.txt", "corpus/two.txt"}),
        ("w2vtui train corpus --preset b", {"balanced", "best"}),
        ("w2vtui export m v --format bi", {"binary"}),
        ("w2vtui query m --inc", {"--include-inputs"}),
    ],
)
def test_tab_completes(line, expected):
    write("corpus/one.txt", ""), write("corpus/two.txt", "")
    asking = {"_ARGCOMPLETE": "1", "_ARGCOMPLETE_IFS": "\n", "_ARGCOMPLETE_STDOUT_FILENAME": "answers"}
    run(COMP_LINE=line, COMP_POINT=str(len(line)), **asking)
    assert set(Path("answers").read_text().split()) == expected


@pytest.mark.skipif(not shutil.which("bash") or sys.platform == "win32", reason="needs bash")
def test_bash_takes_the_script(cli):
    script = f"{cli('completion', 'bash').out}\ncomplete -p w2vtui"
    assert b"-F _python_argcomplete w2vtui" in subprocess.check_output(["bash", "-c", script])


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252"])
def test_redirected_output_is_utf_8_in_any_locale(encoding):
    write("a.txt", "café 1.0 0.0\n日本 0.9 0.1\n")
    lines = run("words", "a.txt", "--csv", PYTHONIOENCODING=encoding).stdout.decode("utf-8").splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == ["café", "日本"]


def test_the_app_says_that_it_needs_utf_8(cli, monkeypatch):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(sys, "__stderr__", type("Terminal", (), {"encoding": "ISO-8859-1", "isatty": lambda: True}))
    result = cli("tiny")
    assert result.status == 1 and "needs UTF-8" in result.err and "ISO-8859-1" in result.err


@pytest.mark.parametrize(
    ("platform", "name", "closed"), [("win32", None, True), ("win32", "a?b", False), ("linux", None, False)]
)
def test_windows_can_report_a_closed_pipe_as_an_invalid_argument(monkeypatch, platform, name, closed):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        assert main_module._is_closed_pipe(OSError(errno.EINVAL, "Invalid argument", name)) == closed
