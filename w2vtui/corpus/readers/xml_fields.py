"""The title, author and year that an XML header gives."""

import re
from collections.abc import Iterable

from lxml import etree

from w2vtui.corpus.fields import LONGEST_VALUE
from w2vtui.corpus.readers.base import one_line

_YEAR = re.compile(r"^-\d{4}|(?<!\d)\d{4}(?!\d)")


def text_of(element: etree._Element, between: str = "") -> str:
    return one_line(between.join(element.itertext()))


def first_text(root: etree._Element, *paths: str) -> str:
    """By the first XPath that finds any."""
    return next((text for path in paths for found in root.xpath(path) if (text := text_of(found))), "")


def year_in(date: str) -> str:
    found = _YEAR.search(date)
    return str(int(found[0])) if found else ""


def work_fields(title: str, authors: Iterable[str], year: str, **others: str) -> dict[str, str]:
    """A long title or list of authors is cut short, or it would be no field."""
    fields = {"title": title, "author": "; ".join(filter(None, authors)), "year": year, **others}
    return {
        name: text if len(text) <= LONGEST_VALUE else text[: LONGEST_VALUE - 1] + "…" for name, text in fields.items()
    }
