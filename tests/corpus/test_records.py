"""Records are found wherever a JSON file keeps them."""

import json

import pandas as pd
import pytest

from tests.helpers import read, sentences, write
from w2vtui import W2VError
from w2vtui.corpus.documents import Documents
from w2vtui.tables.detection import read_table

ROWS = [{"text": "good film", "year": 1990}, {"text": "bad cast", "year": 1991}]
FRAME = pd.DataFrame(ROWS)
SPANS = [ROWS[0] | {"text": ["go", {"type": "bold", "text": "od"}, " film"]}, ROWS[1]]


def years(corpus):
    fields = Documents.read(corpus.folder).fields
    return [fields.of(at).get("year") for at in range(fields.length)]


@pytest.mark.parametrize(
    ("content", "column"),
    [
        (json.dumps({"name": "Club", "messages": SPANS}), "messages.text"),
        (json.dumps({"text": "a title", "messages": ROWS}, indent=1), "messages.text"),
        ('{"data":\n' + json.dumps(ROWS) + ', "users": [{"name": "Ann"}]}', ""),
        (
            json.dumps({"a": {"chats": [{"year": row["year"], "b": [{"c": row["text"]}]} for row in ROWS]}}),
            "a.chats.b.c",
        ),
        ("".join(json.dumps({"data": [row], "meta": {}}) + "\n" for row in ROWS), "data.text"),
        ("window.YTD.tweets.part0 = " + json.dumps([{"tweet": row} for row in ROWS]).replace("text", "full_text"), ""),
        (json.dumps(FRAME.to_dict("list")), "text"),
        (json.dumps([ROWS[0] | {"n": float("nan"), "\udc00": "\udc00"}, ROWS[1]]), ""),
        *((FRAME.to_json(orient=orient), "") for orient in ("columns", "index", "split", "table")),
    ],
)
def test_records_give_the_same_text_and_fields_wherever_they_lie(content, column):
    corpus = read(write("a.js" if content.startswith("window") else "a.json", content), text_column=column)
    assert sentences(corpus) == ["good film", "bad cast"] and years(corpus) == ["1990", "1991"]


def test_inner_records_are_events_of_the_outer_one():
    orders = [{"user": "a", "lines": [{"sku": "x"}, {"sku": "y"}]}, {"user": "b", "lines": [{"sku": "z"}]}]
    assert sentences(read(write("a.json", json.dumps(orders)), group_by="user", text_column="lines.sku")) == [
        "x y",
        "z",
    ]


def test_an_object_keyed_by_name_is_a_table():
    path = write("m.json", json.dumps({"a.txt": {"year": 1900}, "b.txt": {"year": 1850}}))
    assert [cells for _, cells in read_table(path).all_cells()][1:] == [["a.txt", "1900"], ["b.txt", "1850"]]


def test_a_key_that_most_records_lack_is_refused_unless_theirs_is_read_too():
    path = write("t.jsonl", '{"x": {"full_text": "good film"}}\n' + '{"text": "bad cast"}\n' * 2)
    with pytest.raises(W2VError, match=r"2 of the 3 records.*under text"):
        read(path, text_column="x.full_text")
    assert sentences(read(path, text_column="x.full_text,text")) == ["good film", "bad cast", "bad cast"]


def test_one_record_is_not_taken_apart():
    assert sentences(read(write("a.json", '{"text": ["good", "film"], "tags": ["J", "N"]}'))) == ["good film"]
    article = write("b.json", json.dumps({"body": "a long story " * 30, "comments": ROWS}))
    with pytest.raises(W2VError, match=r"from: body, comments\.text"):
        read(article)
    with pytest.raises(W2VError, match="keys of different records"):
        read(article, text_column="body,comments.text")


def test_only_the_last_line_may_be_cut_short():
    whole, cut = '{"text": "good film"}\n', '{"text": "bad ca\n'
    assert "last line of a.jsonl is cut short" in " ".join(read(write("a.jsonl", whole + cut)).origin.notes)
    with pytest.raises(W2VError, match="Line 2"):
        read(write("b.jsonl", whole + cut + whole))
