"""Settings for items that the files themselves tell: the column of times, and what parts a basket's items.

They are guessed before a new run and stored with it, so a model always reads its files as it did.
"""

import re
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import islice

import numpy as np

from w2vtui.corpus.amounts import Amounts, are_ordered, words_of
from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.fields import Fields, FieldsBuilder
from w2vtui.corpus.locations import locate_source
from w2vtui.corpus.readers.base import Report, UnreadableError
from w2vtui.corpus.readers.kinds import kind_of
from w2vtui.corpus.readers.text_column import open_table
from w2vtui.corpus.source_files import SourceFiles
from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.settings import FILE_ORDER, ITEM_SEPARATORS, Settings

_ROWS = 2000
_MOSTLY = 0.9
_EVENT = "event|action|click|view|order|invoice|purchase|transaction|trans|review|rating|unix|unixreview|epoch"
# Unlike release_date or playtime, these can only be when the event happened.
_EVENT_TIME = re.compile(
    rf"({_EVENT})?(date|time|datetime|timestamp|ts)(utc|ms)?|(created|played|occurred|watched|viewed)(at|utc)"
)


def _first_rows(sources: Sequence[str], settings: Settings) -> tuple[list[str], Fields]:
    """Of the first table: each row's group, and its other cells. Reading it in earnest reports any fault."""
    groups, others = [], FieldsBuilder()
    files = SourceFiles([locate_source(source, lambda _: None)[0] for source in sources], settings)
    columns = {"--group-by": settings.group_by, "--text-column": settings.text_column or settings.group_by}
    with suppress(W2VError), closing(files.sources(Report())) as unpacked:
        for source in unpacked:
            with suppress(W2VError, UnreadableError, UnicodeError):
                if kind_of(source) in ("table", "json"):
                    for _, (group, _), cells in islice(open_table(source, [settings.group_by]).select(columns), _ROWS):
                        groups.append(group)
                        others.add(cells)
            if groups:
                break
    return groups, others.finish()


def _runs_backwards(groups: list[str], rows: Fields, name: str) -> bool:
    """Whether the file ever has a basket's later event first."""
    order = np.argsort(groups, kind="stable")
    baskets, ranks = np.array(groups)[order], rows.amounts(name).likeliest_ranks()[rows.columns[name].codes][order]
    return bool(((baskets[1:] == baskets[:-1]) & (np.diff(ranks) < 0)).any())


def _may_be_a_time(amounts: Amounts) -> bool:
    """Where there are no headings, columns go by their numbers."""
    return amounts.are_dates or (amounts.may_be_dates and amounts.name.isdecimal())


def time_column(sources: Sequence[str], settings: Settings) -> str:
    """A value for --order-by. Raises if a column that may be the events' time disagrees with the file's order."""
    groups, rows = _first_rows(sources, settings)
    if len(rows.columns) < 2 and not settings.text_column:  # that is the item
        return ""
    ordered = [name for name, column in rows.columns.items() if are_ordered(column.values) and name.lower() != "item"]
    if times := [name for name in ordered if _EVENT_TIME.fullmatch("".join(words_of(name)))]:
        clocks = [name for name in times if not rows.amounts(name).are_dates]
        dates = [name for name in times if name not in clocks]
        finest = [max(names, key=lambda name: len(rows.columns[name].values)) for names in (dates, clocks) if names]
        return ",".join(finest)
    doubtful = [name for name in ordered if _may_be_a_time(rows.amounts(name)) and _runs_backwards(groups, rows, name)]
    if doubtful:
        raise W2VError(
            f"The events are not in order of the column {listed(doubtful)}, which may be their time.",
            f"Add --order-by {doubtful[0]}, or --order-by {FILE_ORDER} to keep the file's order.",
        )
    return ""


def item_separator(corpus: Corpus) -> str:
    """A value for --item-separator, from baskets that were split at their spaces."""
    words, counts = corpus.words, corpus.counts
    text, tokens, baskets = "".join(words), counts.sum(), corpus.origin.sentences
    for name, mark in ITEM_SEPARATORS.items():
        if mark in text:
            marks = np.array([word.count(mark) for word in words])
            is_last = np.array([word.endswith(mark) for word in words])
            spaces = tokens - baskets - counts @ is_last  # with no mark before them
            is_in_ids = (
                spaces > 0 and counts @ ((marks > 0) & ~is_last) > _MOSTLY * tokens and not np.ptp(marks[marks > 0])
            )
            if 2 * (counts @ marks) > max(spaces, baskets) and not is_in_ids:  # as it is in "12|red 13|blue"
                return name
    return ""
