import os
import sys
from pathlib import Path

import pytest

from tests.helpers import write
from tests.tui.driving import is_told, running
from w2vtui.tui.app import W2VApp
from w2vtui.tui.clipboard import copied_by_system, copy

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="would reach the real clipboard")
TEXT = "café\t東京\n"
WORKING = 'case "$*" in *-o*) cat copied;; *) cat > copied;; esac'


@pytest.fixture(autouse=True)
def xclip(monkeypatch, tmp_path):
    """Stands in for the tool, ahead of any real one."""
    for name in ("SSH_CONNECTION", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("DISPLAY", "none")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return lambda script: write("xclip", f"#!/bin/sh\n{script}\n").chmod(0o755)


def test_the_system_copies_except_over_ssh(monkeypatch, xclip):
    xclip(WORKING)
    assert copied_by_system(TEXT) and Path("copied").read_bytes().decode() == TEXT
    monkeypatch.setenv("SSH_CONNECTION", "yes")
    assert not copied_by_system(TEXT)


async def test_copied_is_said_only_if_a_tool_took_it(monkeypatch, xclip, capfd):
    async with running() as (app, _):
        for script, message in (
            ("echo no display >&2; exit 1", "Some terminals ignore that. C saves."),
            (WORKING, "Copied 1 row."),
        ):
            xclip(script)
            with monkeypatch.context() as patch:
                patch.setattr(W2VApp, "is_headless", False)
                copy(app.screen, TEXT, "1 row.", "C saves.")
            await is_told(app, message)
        assert app.clipboard == TEXT and "no display" not in capfd.readouterr().err
