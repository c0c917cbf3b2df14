"""Documents in a table, ranked by a concept or by likeness, and the passages that show why."""

import numpy as np
from rich.text import Text
from textual.content import Content

from w2vtui.analysis.document_names import short_name
from w2vtui.analysis.document_ranking import Ranked, Ranking
from w2vtui.results.table import Table
from w2vtui.tui.text import bar, content, plain
from w2vtui.tui.widgets.passages import Selection
from w2vtui.tui.widgets.results import Cell, ResultTable

_WIDE = 100  # cells, from which a document's fields are shown too
_SOFT = "$foreground 60%"


def _times(score: float) -> str:
    return f"×{2**score:,.0f}" if 2**score >= 9.95 else f"×{2**score:.1f}"


def show_ranking(table: ResultTable, ranking: Ranking, title: str = "", keep_place: bool = False) -> None:
    is_likeness, counts, fields = ranking.nearest_word is None, ranking.counts, ranking.study.documents.fields
    title = title or (f"Most like {short_name(ranking.title)}" if is_likeness else f"Documents: {ranking.title}")
    if not ranking.rows:
        table.say("There is no other document." if is_likeness else "No document has any words.", title)
        return
    width, best = table.size.width, ranking.rows[0].score
    bar_width = width // 10 if width > 70 else 0
    name_width = max(width * 2 // 5, 12)

    def cells(row: Ranked) -> list[Cell]:
        name = content(short_name(row.name))
        if width >= _WIDE or ": row " in row.name:  # whose name says nothing
            said = row.name.lower().replace("_", " ")
            unsaid = [value for value in fields.of(row.document).values() if value.lower() not in said]
            name += content("".join(f" · {value}" for value in unsaid), _SOFT)
        if is_likeness:
            figure, share = f"{row.score:.2f}", row.score / (best or 1)
        else:
            figure, share = _times(row.score).rjust(max(len(_times(best)), 4)), 2 ** (row.score - best)
        score = Content.assemble(figure, (f" {bar(share, bar_width)}" if bar_width else "", "$primary"))
        seen = [] if counts is None else [Text(f"{counts[row.document]:,}", justify="right")]
        room = width - name_width - score.cell_length - 8 - 6 * len(seen)
        words = list(row.words)
        while len(words) > 1 and plain(" ".join(words)).cell_len > room:
            words.pop()
        return [name.truncate(name_width, ellipsis=True), score, *seen, content(" ".join(words), _SOFT)]

    headings = ["document", "alike" if is_likeness else "rate", *([] if counts is None else ["seen"])]
    headings.append("they share" if is_likeness else "by the words")
    table.show(Table(tuple(headings), ranking.rows), title, headings, cells, keep_place)
    if is_likeness:
        table.border_subtitle = "by their words, and what those mean"
    elif counts is None:
        table.border_subtitle = "× the usual rate of these and like words"
    else:
        having = f"seen in {np.count_nonzero(counts):,} of {ranking.study.is_chosen.sum():,}"
        table.border_subtitle = f"× the usual rate of it and like words · {having}" if width > 64 else having


def selection_of(ranking: Ranking, row: Ranked | None) -> Selection | None:
    """A document's uses of the concept or, where it has none, of the like word that counted most."""
    if row is None or ranking.nearest_word is None:
        return None
    among = np.zeros(len(ranking.study.documents), bool)
    among[row.document] = True
    name = short_name(row.name)
    if ranking.counts is not None and ranking.counts[row.document]:
        return Selection(name, among, word=ranking.title)
    remark = name if ranking.counts is None else f"{name}, which lacks {ranking.title}"
    return Selection(remark, among, word=row.words[0] if row.words else ranking.nearest_word(row.document))
