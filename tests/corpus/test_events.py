import io
import lzma
from datetime import UTC, datetime
from itertools import islice

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from tests.helpers import read, sentences, shared_data, write
from w2vtui import W2VError
from w2vtui.corpus.documents import Documents
from w2vtui.tables import arrow
from w2vtui.tables.detection import text_table

ITEMS = {"tokenizer": "whitespace", "sentences": "line", "group_by": "user"}
EVENTS = {**ITEMS, "order_by": "time"}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(arrow, "BLOCK_CHARACTERS", 20)


def after_the_head(times):
    """Arrow gets only what follows the lines in which the header is sought."""
    rows = "".join(f'u,i{at},"{time}"\n' for at, time in enumerate(times))
    return write("e.csv", "user,item,time\n" + f'v,x,"{times[0]}"\n' * 200 + rows)


@pytest.mark.parametrize(
    "times",
    [
        ("100", "-9.5", "1e1"),
        ("1700000000000000003", "0.5", "1700000000000000002"),
        ("99999999999999999999", "1", "2"),
        ("2024-01-01 10:00:00.5", "2024-01-01T11:00+05:00", "2024-01-01 10:00:00 UTC"),
        ("13/01/2024 1:05 PM", "13/01/2024", "13/1/2024  13:04:59"),
        ("Feb 1, 2024", "Jan 31, 2024 9:00", "Jan 31, 2024 10:00"),
    ],
)
def test_times_of_one_form_spelled_in_several_ways(times):
    assert sentences(read(after_the_head(times), **EVENTS))[1] == "i1 i2 i0"


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (("01/02/2024", "01/02/2024", "02/01/2024"), "day or the month"),
        (("13/02/2024", "14/02/2024", "31/02/2024"), "'31/02/2024' on line 204 of e.csv"),
        (("13/02/2024", "14/02/2024", "15/02/2024 25:00"), "on line 204"),
        (("2024-02-01", "2024-02-02", "2024-02-30"), "on line 204"),
        (("1", "2", "3\0"), "zero byte on line 204"),
        (("1", "2", " "), "Line 204 of e.csv has no time"),
    ],
)
def test_a_bad_time_is_found_however_far_down(times, message):
    with pytest.raises(W2VError, match=message):
        read(after_the_head(times), **EVENTS)


CELLS = st.sampled_from(["a", "b", "x", "y", "", " a", '"a"', '"a,\tb"', '"a""b"', '7"', ' "a"', '"a\nb"', '"a"b', '"'])


@settings(max_examples=150, deadline=None)
@given(
    st.lists(st.lists(CELLS, max_size=3) | st.lists(CELLS, min_size=2, max_size=2)),
    st.sampled_from([",", "\t", "::", " "]),
)
def test_blocks_hold_what_is_read_row_by_row(rows, separator):
    text = f"x{separator}y\n" + f"1{separator}2\n" * 199 + "\n".join(map(separator.join, rows))

    def by_rows(table, columns):
        return [(line, cells[0].strip(), cells[1].strip()) for line, cells, _ in table.select(columns)]

    def by_blocks(table, columns):
        return [
            row
            for places, chosen, _ in arrow.text_blocks(table, columns)
            for row in zip(places.tolist(), *(arrow.stripped(cells).to_pylist() for cells in chosen), strict=True)
        ]

    def outcome(way):
        try:
            return way(text_table("t", io.StringIO(text), ["x", "y"]), {"a": "x", "b": "y"})
        except W2VError as error:
            return error.cause

    assert outcome(by_blocks) == outcome(by_rows)


def test_rows_without_an_id_are_counted():
    corpus = read(write("e.csv", "user,item,time\nu1,a,1\nu1,b,2\n,c,\n,,\nu2,,1\n,d,2\nu2,b,3\n"), **EVENTS)
    assert sentences(corpus) == ["a b", "b"]
    assert corpus.origin.notes == ["Left out: 2 rows (no user), 1 row (no item)."]


def test_ids_that_an_export_spoilt_are_blank_or_named():
    corpus = read(write("f.csv", "user,item\nu1,17\nu1,17.0\nu2,NaN\nu2,18.0\nNULL,5\nNA,6\n"), **ITEMS)
    left_out, twins = corpus.origin.notes
    assert sentences(corpus) == ["17 17.0", "18.0"]
    assert left_out == "Left out: 2 rows (no user), 1 row (no item)." and "IDs: 17 and 17.0." in twins


def test_a_basket_has_the_fields_that_hold_throughout_it():
    rows = [f"u{user},i{at},{'FR' if user % 2 else 'DE'},{at}" for at in range(2) for user in range(20)]
    write("ev/part-00000", "\n".join(["user,item,country,price", *rows, "u0,i2,FR,2"]))
    corpus = read(write("ev/part-00001", "item,user\ni0,w\n").parent, **ITEMS)
    fields = Documents.read(corpus.folder).fields
    assert [fields.of(at) for at in (0, 1, 20)] == [{"user": "u0"}, {"user": "u1", "country": "FR"}, {"user": "w"}]


def test_parquet_with_typed_columns():
    times = [datetime(2024, 1, 1, hour, 0, 0, tiny, UTC) for hour, tiny in ((10, 5), (10, 0), (9, 0), (8, 0))]
    columns = {"user": [7.0, 7.0, 7.0, float("nan")], "item": pa.array(list("abcd")).dictionary_encode(), "time": times}
    parquet.write_table(pa.table(columns), "e.parquet")
    corpus = read("e.parquet", **EVENTS)
    assert sentences(corpus) == ["c b a"] and Documents.read(corpus.folder).fields.of(0) == {"user": "7"}


def test_a_shops_own_export(monkeypatch):
    monkeypatch.setattr(arrow, "BLOCK_CHARACTERS", 2**16)
    with lzma.open(shared_data("corpora/retail.csv.xz")) as file:
        path = write("retail.csv", b"".join(islice(file, 1001)))
    corpus = read(path, **{**ITEMS, "group_by": "CustomerID"}, text_column="StockCode", order_by="InvoiceDate")
    assert (len(corpus.ids), corpus.origin.notes) == (999, ["Left out: 1 row (no CustomerID)."])
    assert Documents.read(corpus.folder).fields.of(0)["Country"] == "United Kingdom"
