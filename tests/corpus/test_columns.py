"""Which cells of a table are read, and what becomes of the rest."""

import io
import json
import tarfile
import zipfile

import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.helpers import counts, read, sentences, shell_words, write
from w2vtui import W2VError
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.side_files import read_labels
from w2vtui.tables.json_values import of_values

ITEMS = {"tokenizer": "whitespace", "sentences": "line"}
BY_NUMBER = {**ITEMS, "group_by": "1", "text_column": "2"}
RECORDS = [
    {"id": 1, "text": "good film", "by": {"name": "Ann"}, "seen": True},
    {"id": 2, "text": "café\nfilm", "by": {"name": "Bo"}, "seen": None},
]


def as_parquet(records):
    parquet.write_table(pa.Table.from_pylist(records), packed := io.BytesIO(), row_group_size=1)
    return packed.getvalue()


FORMS = {
    "a.json": json.dumps(RECORDS),
    "indented.json": "\ufeff" + json.dumps(RECORDS, indent=1).replace("\n", "\r\n"),
    "objects": "".join(json.dumps(record, indent=1) + "\n" for record in RECORDS),
    "array": json.dumps(RECORDS),
    "wiki_00": "".join(json.dumps(record) + "\n" for record in RECORDS),
    "part-0": as_parquet(RECORDS),
    "a.txt": 'id\ttext\tby.name\tseen\n1\tgood film\tAnn\ttrue\n2\t"café\nfilm"\tBo\t\n',
}


def fields(corpus):
    documents = Documents.read(corpus.folder)
    return [documents.fields.of(at) for at in range(len(documents))]


def notes(corpus):
    return " ".join(corpus.origin.notes)


def placed(name, place):
    path = write(f"in/{name}", FORMS[name])
    if place == "zip":
        with zipfile.ZipFile("in.zip", "w") as archive:
            archive.write(path, name)
    if place == "tar":
        with tarfile.open("in.tar", "w:gz") as archive:
            archive.add(path, name)
    return {"named": path, "folder": path.parent}.get(place, f"in.{place}")


@pytest.mark.parametrize("place", ["named", "folder", "zip", "tar"])
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_text_fields_and_events(name, place):
    path = placed(name, place)
    corpus = read(path, text_column="text", sentences="paragraph")
    assert sentences(corpus) == ["good film", "café film"]
    assert fields(corpus) == [{"id": "1", "by.name": "Ann", "seen": "true"}, {"id": "2", "by.name": "Bo"}]
    assert sentences(read(path, group_by="by.name", text_column="id", **ITEMS)) == ["1", "2"]


@pytest.mark.parametrize("name", ["array", "wiki_00", "part-0"])
def test_records_are_known_by_their_first_bytes(name):
    assert sentences(read(placed(name, "folder"), sentences="paragraph")) == ["good film", "café film"]


def test_a_folder_keeps_its_prose_and_passes_over_other_json():
    write("in/prose.txt", "one, two\nthree, four, five\n")
    write("in/settings.json", '{\n "version": 3\n}\n')
    corpus = read(write("in/t.dat", "1,six\n2,seven\n").parent, text_column="2", sentences="line")
    assert sentences(corpus) == ["one two", "three four five", "six", "seven"]
    assert "settings.json (JSON with no key '2')" in notes(corpus)


@pytest.mark.parametrize(("name", "place"), [("a.json", "row 2"), ("part-0", "row 2"), ("a.txt", "row 2, line 3")])
def test_rows_are_chosen_by_their_fields_and_found_again(cli, name, place):
    flags = [write(name, FORMS[name]), "--text-column=text", "--where=by.name=Bo"]
    assert [row["tokens"] for row in cli("documents", *flags, "--json").json] == [2]
    flags[-1] = "--where=id>0"
    cli("train", *flags, "-o", "m.w2v", "--preset=classic", "--dim=16", "--threads=1", "--min-count=1", "--sample=0")
    assert [row["place"] for row in cli("passages", "m.w2v", "café", "--json").json] == [f"{name}: {place}"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", FORMS["a.json"][:-20], "a.json is not valid JSON at record 2"),
        ("a.json", FORMS["a.json"] + "]", "a.json is not valid JSON at record 3"),
        ("a.json", '[{"text": "caf\xe9"}]'.encode("cp1252"), "a.json is not UTF-8"),
        ("a.json", "// exported\n" + FORMS["a.json"], "a.json is not JSON: it begins '// exported"),
        ("a.csv", "id,text\n1,bad\0film\n", "zero byte on line 2"),
        ("a.csv", "id,text\n1,film\n".encode("utf-16-le"), "--encoding utf-16-le"),
        ("a.json", '{"a": [{"text": "a"}], "b": [{"text": "b"}]}', "from: a.text, b.text"),
        ("a.parquet", FORMS["part-0"][:-9], "a.parquet is a damaged Parquet file"),
        ("a.parquet", FORMS["part-0"][:5] + bytes(40) + FORMS["part-0"][45:], "from row 1 on"),
        ("a.parquet", as_parquet([{"text": b"\xff"}]), "'text' of a.parquet is not text"),
        ("a.parquet", as_parquet([{"a": "b", "c": "d"}]), "--text-column from: a, c"),
    ],
)
def test_a_broken_file_is_named_with_the_place(name, content, message):
    with pytest.raises(W2VError, match=message):
        read(write(name, content))


@pytest.mark.parametrize("separator", ["\t", ",", "::", " ", "   "])
@pytest.mark.parametrize("first", ["1 50 5 100", "7 50 2 100", "1 1 5 100", "2 4 1 2"])
def test_a_number_is_a_position_whatever_the_first_row_holds(first, separator):
    user, item, *_ = first.split()
    path = write("a.dat", f"{first}\n{user} 60 3 101\n8 70 5 103\n8 50 5 102\n".replace(" ", separator))
    assert sentences(read(path, **BY_NUMBER, order_by="4")) == [f"{item} 60", "50 70"]


def test_a_table_without_a_header():
    corpus = read(write("d.csv", "2,good film,,\n1,bad film,x,y\n3,dull,x,z\n"), text_column="2")
    assert sentences(corpus) == ["good film", "bad film", "dull"]
    assert fields(corpus)[:2] == [{"1": "2"}, {"1": "1", "3": "x", "4": "y"}]
    assert sentences(read(write("e.csv", "u1,a\nu1,b\nu2,a\nu2,c\n"), **ITEMS, group_by="1")) == ["a b", "a c"]
    assert sentences(read(write("y.csv", "id,2020\n1,fine\n"), text_column="2020")) == ["fine"]


@pytest.mark.parametrize("header", ["user,item,time", "Kunde,Ware,Zeit", "userId,movieId,t0", "0,1,2"])
def test_a_header_is_no_event(header):
    corpus = read(write("e.csv", f"{header}\nu1,a,2\nu1,b,1\nu2,a,1\nu2,c,2\n"), **BY_NUMBER, order_by="3")
    assert sentences(corpus) == ["b a", "a c"] and "was taken for its header" in notes(corpus)


def test_a_lone_heading_is_left_out_or_pointed_at(cli):
    assert sentences(read(write("g.csv", "review\ngood film\nbad film\n"))) == ["good film", "bad film"]
    advice = notes(read(path := write("h.csv", "Meine Meinung\ngut\n"))).partition("If it is a header, use ")[2]
    rows = cli("documents", path, *shell_words(advice.removesuffix(".")), "--json").json
    assert [row["tokens"] for row in rows] == [1]


@pytest.mark.parametrize("above", [0, 300])
@pytest.mark.parametrize("last", ['Single 7"', "Single", '"Single" A'])
def test_stray_quotation_marks_swallow_no_rows(above, last):
    rows = "0\tA\tplain\n" * above + f'1\t"Heroes\tgood song\n2\tPlain\tdull song\n3\t{last}\t"Great" he said\n'
    for content in (rows, rows.replace('"Great"', "Great")):
        corpus = read(write("q.tsv", f"id\ttitle\ttext\n{content}"))
        assert sentences(corpus)[above:] == ["good song", "dull song", "great he said"]


@pytest.mark.parametrize("cell", ["['sku_1', 'a b']", "['sku_1' 'a b']", '[""sku_1"",""a\\u0020b""]'])
def test_a_list_in_a_cell_gives_its_items(cell):
    assert sentences(read(write("t.csv", f'id,text\n1,"{cell}"\n'), **ITEMS)) == ["sku_1 a_b"]


def test_a_list_column_of_parquet_gives_its_items():
    path = write("t.parquet", as_parquet([{"text": [1, None, 2]}, {"text": None}, {"text": [3]}]))
    assert sentences(read(path, **ITEMS)) == ["1 2", "3"]


def test_parquet_keeps_long_ids_whole_and_times_local():
    night = pa.array([1577806200_000], pa.timestamp("ms", "Asia/Tokyo"))
    table = pa.table({"text": [[4006381333931.0, 0.5]], "id": [4006381333931.0], "at": night})
    parquet.write_table(table, "t.parquet")
    corpus = read("t.parquet", **ITEMS)
    assert sentences(corpus) == ["4006381333931 0.5"]
    assert fields(corpus) == [{"id": "4006381333931", "at": "2020-01-01 00:30:00+09:00"}]


def test_a_csv_file_of_baskets_is_pointed_to_the_reader_of_text(cli):
    advice = cli("vocab", write("b.csv", "milk,bread,eggs\nmilk,eggs\n"), "--preset=items").err
    assert "is a basket, add --read-as text" in " ".join(advice.split())
    assert len(sentences(read(write("b.csv", "milk bread eggs\nmilk eggs\n"), **ITEMS, read_as="text"))) == 2


def test_markup_in_a_cell_is_left_out():
    cell = "good<br /><br />film &amp; <a href='x'>ca</a>st caf&eacute; if a <b and c> d"
    corpus = read(write("r.csv", f'id,text\n1,"{cell}"\n'))
    assert " ".join(sentences(corpus)) == "good film cast café if a b and c d" and "HTML" in notes(corpus)


@pytest.mark.parametrize(
    ("content", "column", "expected"),
    [
        ("2,good\n1,bad\n", "2", ["good", "bad"]),
        ("review\ngood\n", "", ["good"]),
        ('id\ttext\n"1\tgood\n2"\tbad\n', "", ["good", "bad"]),
        ('{"text": "good"}\n', "text", ["good"]),
    ],
)
def test_the_smallest_tables(content, column, expected):
    assert sentences(read(write("a.csv", content), text_column=column)) == expected


@pytest.mark.parametrize(
    "content",
    [
        "1|Red Sky|0|1\n2|Blue Sea|1|0\n50|A|1|0\n60|B, The|0|0\n",
        "50::A::Drama\n60::B, The::Comedy\n70::Green Hill (1992)::Drama\n",
        '[{"id": 50, "title": "A"}, {"id": 60, "title": "B, The"}]',
        pytest.param(as_parquet([{"id": 50, "title": "A"}, {"id": 60, "title": "B, The"}]), id="parquet"),
    ],
)
def test_titles_as_movielens_keeps_them(content):
    assert read_labels(write("m.dat", content), ["50", "60"]) == ["A", "B, The"]


@pytest.mark.parametrize("order", [("fo", "fo/a.txt"), ("fo/a.txt", "fo")])
def test_a_result_does_not_depend_on_what_ran_before(order):
    write("fo/a.txt", "id\treview\n1\tgood film\n2\tbad film\n")
    assert len(read("fo").ids) == 8
    for source in order:
        assert counts(read(source, text_column="review")) == {"good": 1, "film": 2, "bad": 1}


@pytest.mark.parametrize("indent", [None, 1])
def test_a_json_array_is_the_same_wherever_its_blocks_end(indent):
    values = [{"text": 'é😀"\\', "a": [-1.5e-30, None, True, False, {}]}, 12345678901234567890123.5, "x" * 50, []]
    text = json.dumps(values, indent=indent)
    expected = [value if isinstance(value, dict) else {"text": value} for value in json.loads(text, parse_float=str)]
    for size in range(1, len(text)):
        blocks = iter([text[:size], *text[size:]])
        assert [record for _, record in of_values("a", lambda _, blocks=blocks: next(blocks, ""))] == expected
        with pytest.raises(W2VError, match="not valid JSON at record"):
            list(of_values("a", io.StringIO(text[:size]).read))
