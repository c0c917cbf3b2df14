"""The visible text of Markdown. Its other marks are punctuation, which the tokenizer drops."""

import re

from w2vtui.tables.cells import without_markup

SUFFIXES = (".md", ".markdown")
_TARGET = re.compile(
    r"(?<=\])\((?:[^()\s]|\([^()\s]*\)){1,2000}+(?: \"[^\"\n]*\")?\)"  # [text](target "title")
    r"|^\[[^\]^\n]{1,200}\]: +\S+(?: \"[^\"\n]*\")?$",  # [label]: target
    re.MULTILINE,
)


def visible(text: str) -> str:
    """Line by line, so that places stay true."""
    return "\n".join(without_markup(line).replace("\n", " ") for line in _TARGET.sub("", text).split("\n"))
