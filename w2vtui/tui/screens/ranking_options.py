"""What shapes the answers on Explore, beside the query: its form, and a line that says what is unusual."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from w2vtui.analysis.association import short_name
from w2vtui.analysis.query import Query
from w2vtui.tui.dialogs.form import Form
from w2vtui.tui.dialogs.word_lists import pick_list
from w2vtui.vectors.embedding import Embedding


async def edit_options(asked: Query, embedding: Embedding, top: int) -> Query:
    options = Query.options()
    del options["expression"], options["fields_from"], options["metadata"]
    if len(embedding.matrices) == 1:
        del options["matrix"]
    if embedding.vocabulary.counts is None and not asked.in_:
        del options["min_count"]
    return await Form("Options of the answers", options, vars(asked), partial(Query, asked.expression, top=top)).reply()


async def among_a_list(asked: Query) -> Query:
    return replace(asked, among=await pick_list("Rank only the words of", asked.among))


def unusual_options(asked: Query, embedding: Embedding) -> list[str]:
    states = []
    if asked.matrix not in (None, embedding.default_matrix):
        states.append(f"matrix: {asked.matrix}")
    if asked.among:
        states.append(f"among {short_name(asked.among)[:24]}")
    if asked.in_:
        states.append(f"in {Path(str(asked.in_)).name[:24]}")
    if asked.method == "3cosmul":
        states.append("3CosMul")
    if asked.include_inputs:
        states.append("with the query's words")
    if asked.min_count > 1 or asked.pattern:
        states.append("filtered")
    return states
