import gzip
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import read, sentences, write
from w2vtui import W2VError
from w2vtui.tables.detection import read_table

EXPECTED = ["one two", "three", "four five"]
CSV = 'id,Review\n1,"One, two"\n2,"three\n""four"" five"\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.csv", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", 'id;Review\n1;One, two\n;\n2;"three\n""four"" five"\n'),
        ("a.csv", "Reviews of 2024,\n,\n" + CSV),
        ("a.csv", "Review\nExported today, by hand\n\n" + CSV),
        ("a.csv", 'sep=;\nid; review ;\n1;One, two;\n2;"three\nfour five";\n'),
        ("a.csv", "review\nOne, two\nthree\nfour five\n"),
        ("a.csv", "id,review\n1,one two\nid,review\n2,three\n3\n4,four five"),
        ("a.tsv", 'id\treview\n1\t"One," two\n2\t"three\n3\tfour five\n'),
        ("a.tsv", 'id\treview\n1\tOne, two\n2\t"three\nfour five"\n'),
        ("a.csv", 'id,review\n1,"One" two\n2,"three\n3,four five\n'),
        ("a.csv", "id,review\n1,one two\n2,NA\n3,[deleted]\n4,three_x000D_\\n<U+0066>our fiv\\u0065\n"),
        ("a.csv", 'id,review\nID,Your view?\n"{""ImportId"":""a""}","{""ImportId"":""b""}"\n' + CSV[10:]),
        ("r.tsv", '"review"\t"year"\n"1"\t"one two"\t1990\n"2"\t"three\n\\"four\\" five"\tNA\n'),
        ("r.txt", '"id" "review"\n"1" 7 "one, two"\n"2" 8 "three\n\\"four\\" five"\n'),
        ("r.csv", "id,review\n" + "0,\n" * 300 + '1,"\\"one\\", two"\n2,"three\nfour five"\n'),
        ("a.jsonl", '{"review": "one two"}\n{"review": NaN}\n{"review": "three\\nfour five"}\n{"review": "si'),
        ("export.txt", CSV),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.jsonl", '{"review": "One, two"}\n\n{"id": 1}\n{"review": "three\\nfour five"}\n'),
        ("a.jsonl", '{"review": ["one", "two"]}\n{"review": null}\n{"review": "three\\r\\nfour \\ud800five"}'),
    ],
)
def test_a_column_as_it_is_really_saved(name, content):
    assert sentences(read(write(name, content), text_column="review", sentences="line")) == EXPECTED


def test_a_row_always_ends_a_sentence():
    assert sentences(read(write("a.csv", CSV), text_column="review", sentences="paragraph")) == [
        "one two",
        "three four five",
    ]


def test_the_backslashes_of_tex_and_of_paths_are_no_escapes():
    path = write("a.csv", "id,text\n1,the $\\nu$ mass\n2,a \\nabla \\alpha\n3,in C:\\new\n")
    assert sentences(read(path)) == ["the nu mass", "a nabla alpha", "in c new"]


def test_several_columns_make_one_document(cli):
    path = write("s.csv", 'Title,"Good, or bad?",year\nCats,They purr,1990\nDogs,NA,1991\n')
    flags = ["--text-column", "Title", "--text-column", "good, or bad?"]
    assert [row["tokens"] for row in cli("documents", path, *flags, "--json").json] == [3, 1]
    assert sentences(read(path, text_column="1,2")) == ["cats", "they purr", "dogs"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_metadata_may_share_the_encoding_of_the_corpus(cli, encoding):
    write("c/a.txt", "café\n".encode("cp1252"))
    write("m.csv", "file,author\na.txt,Brontë\n".encode(encoding))
    [row] = cli("documents", "c", "--metadata=m.csv", "--encoding=cp1252", "--json").json
    assert row["fields"] == {"author": "Brontë"}


def test_na_is_a_blank_field_unless_it_is_a_place(cli):
    path = write("r.csv", '"","text","party","region"\n"1","good","A","EU"\n"2",NA,"B","EU"\n"3","bad",NA,"NA"\n')
    [row] = cli("documents", path, "--where=party=", "--json").json
    assert row["fields"] == {"1": "3", "region": "NA"}


def test_a_remark_in_the_margin_makes_no_header():
    assert read_table(write("m.csv", "file,year,,\na,1900,,check\nb,1901,,\n")).headings[:2] == ["file", "year"]


def test_other_ways_to_choose():
    assert sentences(read(write("a.csv", "1,one two\n2,three\n"), text_column="2")) == ["one two", "three"]
    assert sentences(read(write("b.csv", "id,text\n1,one two\n"))) == ["one two"]
    assert sentences(read(write("c.jsonl", '{"a": {"b": "one two"}}'), text_column="a.b")) == ["one two"]
    assert sentences(read(write("d.csv", "milk,eggs\ntea,jam\n"), text_column="*")) == ["milk eggs", "tea jam"]


@pytest.mark.parametrize(
    ("name", "content", "column", "message"),
    [
        ("a.csv", CSV, "", "--text-column from: id, Review"),
        ("a.csv", "Title,\n" + CSV, "body", "no column 'body'.*id, Review"),
        ("a.csv", "id,review\n1,fine\n2,stray, comma\n", "review", "line 3"),
        ("a.csv", 'id,review\n1,"never closed\nand cut short\n', "review", "line 2"),
        ("a.csv", "review,review\na,b\n", "review", "2 columns"),
        ("a.jsonl", '{"review": "a"}\n{broken\n', "review", "Line 2"),
        ("a.jsonl", '# exported today\n{"review": "a"}\n', "", "Line 1"),
        ("a.jsonl", '{"body": "a"}\n', "review", "No record.*body"),
    ],
)
def test_an_ambiguous_table_names_the_cause(name, content, column, message):
    with pytest.raises(W2VError, match=message):
        read(write(name, content), text_column=column)


@given(
    st.text('ab,;\t"\n {}:[]1', max_size=50),
    st.sampled_from(["a.csv", "a.jsonl"]),
    st.sampled_from([{}, {"text_column": "a"}, {"group_by": "a", "order_by": "b"}]),
)
def test_any_table_gives_a_corpus_or_our_error(content, name, settings):
    try:
        assert len(read(write(name, content), **settings).ids)
    except W2VError as error:
        assert error.cause


@pytest.mark.parametrize("comment", [None, re.compile("#")], ids=["even", "loose"])
@pytest.mark.parametrize(
    ("content", "last"),
    [
        ("cat;dog;7,5\ncat;sun;1,5\n", ["cat", "sun", "1,5"]),
        ('1,"a; b; c; d"\n2,"e; f; g; h"\n', ["2", "e; f; g; h"]),
        ("1\ta, b, c, d\n2\te, f, g, h\n", ["2", "e, f, g, h"]),
        ("Doe, J;Roe, K\nPoe, E;Coe, S\n", ["Poe, E", "Coe, S"]),
        ("id,title\n1,A\n2,B\n3,C|D|E|F\n", ["3", "C|D|E|F"]),
    ],
)
def test_a_separator_inside_cells_does_not_part_them(content, last, comment):
    assert read_table(write("t.csv", content), comment=comment).written_rows()[-1][1] == last
