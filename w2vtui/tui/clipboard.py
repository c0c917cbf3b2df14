"""Copying. Textual can only ask the terminal to, and some, such as macOS's Terminal, ignore that without a word."""

import os
import subprocess
import sys

from textual.dom import DOMNode

from w2vtui.tui.background import Background, notify

# The tools that pyperclip runs may hang or write on the screen, so it has a process of its own. It does not say
# whether they failed, so the text is read back.
_COPY = """
import sys, pyperclip
text = sys.stdin.buffer.read().decode()
pyperclip.copy(text)
sys.exit(pyperclip.paste() != text)
"""


def copied_by_system(text: str) -> bool:
    if os.environ.get("SSH_CONNECTION"):  # this machine's clipboard is not the user's
        return False
    try:
        subprocess.run(
            [sys.executable, "-P", "-c", _COPY],
            input=text.encode(errors="replace"),
            stdout=subprocess.DEVNULL,  # xclip stays to serve the text, and would hold a pipe open
            stderr=subprocess.DEVNULL,
            timeout=5,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return False
    return True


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
