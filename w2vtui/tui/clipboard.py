"""Copying. Textual can only ask the terminal to, and some, such as macOS's Terminal, ignore that without a word."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress

from textual.dom import DOMNode

from w2vtui import system
from w2vtui.tui.background import Background, notify


def _tools() -> Iterator[list[str]]:
    if system.IS_MAC:
        yield ["pbcopy"]
    if system.IS_WINDOWS or os.environ.get("WSL_DISTRO_NAME"):
        yield ["clip.exe"]
    if os.environ.get("WAYLAND_DISPLAY"):
        yield ["wl-copy"]
    if os.environ.get("DISPLAY"):
        yield from (["xclip", "-selection", "clipboard"], ["xsel", "--clipboard", "--input"])


def copied_by_system(text: str) -> bool:
    if os.environ.get("SSH_CONNECTION"):  # this machine's clipboard is not the user's
        return False
    for name, *flags in _tools():
        if tool := shutil.which(name):
            with suppress(OSError, subprocess.SubprocessError):
                subprocess.run(
                    [tool, *flags],
                    input=text.encode("utf-16-le" if name == "clip.exe" else "utf-8", "replace"),
                    stdout=subprocess.DEVNULL,  # xclip stays to serve the text, and would hold a pipe open
                    stderr=subprocess.DEVNULL,
                    env={**os.environ, "LC_ALL": "en_US.UTF-8"} if name == "pbcopy" else None,
                    timeout=3,
                    check=True,
                )
                return True
    return False


def copy(node: DOMNode, text: str, what: str, otherwise: str = "") -> None:
    """Says "Copied" only where that is known. `what` ends a sentence, and `otherwise` is another way to the text."""
    app = node.app

    def tell(is_sure: bool) -> None:
        doubt = f"Some terminals ignore that. {otherwise}".strip()
        notify(app, f"Copied {what}" if is_sure else f"Asked the terminal to copy {what} {doubt}")

    app.copy_to_clipboard(text)
    if app.is_headless:  # a test must not touch the real clipboard
        tell(False)
    else:
        Background(app).start(lambda: copied_by_system(text), tell)
