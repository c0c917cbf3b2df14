import os
from pathlib import Path

import pytest

from tests.helpers import unix_only, write
from tests.tui.driving import is_told, running
from w2vtui import system
from w2vtui.tui.app import W2VApp
from w2vtui.tui.clipboard import copied_by_system, copy

pytestmark = unix_only
TEXT = "café\t東京\n"


@pytest.fixture(autouse=True)
def tool(monkeypatch, tmp_path):
    """Stands in for a system's tool, ahead of any real one."""
    for name in ("SSH_CONNECTION", "WSL_DISTRO_NAME", "WAYLAND_DISPLAY", "DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(system, "IS_MAC", False)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return lambda name, script="cat > copied": write(name, f"#!/bin/sh\n{script}\n").chmod(0o755)


@pytest.mark.parametrize(
    ("sign", "name", "encoding"),
    [
        ("IS_MAC", "pbcopy", "utf-8"),
        ("IS_WINDOWS", "clip.exe", "utf-16-le"),
        ("WAYLAND_DISPLAY", "wl-copy", "utf-8"),
        ("DISPLAY", "xclip", "utf-8"),
    ],
)
def test_each_system_has_its_tool_except_over_ssh(monkeypatch, tool, sign, name, encoding):
    tool(name)
    monkeypatch.setattr(system, sign, True) if sign.startswith("IS_") else monkeypatch.setenv(sign, "0")
    assert copied_by_system(TEXT) and Path("copied").read_bytes().decode(encoding) == TEXT
    monkeypatch.setenv("SSH_CONNECTION", "yes")
    assert not copied_by_system(TEXT)


async def test_copied_is_said_only_if_a_tool_took_it(monkeypatch, tool):
    monkeypatch.setattr(system, "IS_MAC", True)
    async with running() as (app, _):
        for script, message in (("exit 1", "Some terminals ignore that. C saves."), ("cat > copied", "Copied 1 row.")):
            tool("pbcopy", script)
            with monkeypatch.context() as patch:
                patch.setattr(W2VApp, "is_headless", False)
                copy(app.screen, TEXT, "1 row.", "C saves.")
            await is_told(app, message)
        assert app.clipboard == TEXT
