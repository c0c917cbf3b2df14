"""Fields, conditions and replacements."""

import shutil
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL_FLAGS, topics_text, write
from w2vtui.corpus import reading

BOOKS = {"Eliot_Mill_1860": "a", "Hardy_Far_From_1874": "b", "Hardy_Tess_1891": "c", "Woolf_Jacob_1922": "d"}
NAMES = "--fields-from={author}_{title}_{year}"


@pytest.fixture(autouse=True)
def books():
    for name, topic in BOOKS.items():
        write(f"books/{'early' if topic < 'c' else 'late'}/{name}.txt", topics_text(200, topics=topic) + "to-day shew")


def listed(cli, *flags, corpus="books"):
    return cli("documents", corpus, *flags, "--json").json


def titles(cli, *flags):
    return [document["fields"]["title"] for document in listed(cli, NAMES, *flags)]


def test_documents_are_listed_with_fields_from_their_names_and_folders(cli):
    found = listed(cli, "--fields-from={period}/{author}_{}_{year}", "--count=To-day")
    assert found[1] == {
        "name": "early/Hardy_Far_From_1874.txt",
        "read_as": "text",
        "tokens": 1602,
        "fields": {"period": "early", "author": "Hardy", "year": "1874"},
        "count": 1,
    }
    write("books/readme.txt", "read me")
    assert "does not fit 1 file: readme.txt" in cli("documents", "books", NAMES).err


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        (["year>=1891"], ["Tess", "Jacob"]),
        (["year < 999"], None),
        (["year=1860.0"], ["Mill"]),
        (["Author=eliot, Woolf"], ["Mill", "Jacob"]),
        (["author!=Hardy", "year>1860"], ["Jacob"]),
        (["author=Hardie"], None),
        (["colour=red"], None),
        (["year=>1880"], None),
        (["year>1/2/1880"], ["Tess", "Jacob"]),
    ],
)
def test_conditions(cli, conditions, expected):
    flags = [f"--where={condition}" for condition in conditions]
    if expected:
        assert titles(cli, *flags) == expected
    else:
        assert cli("documents", "books", NAMES, *flags).status in (1, 2)


def test_dates_blanks_and_commas_in_values(cli):
    rows = ['"Eliot, George",1860-04-04', "Hardy,1874-11-23", ",1891-12-01", "Woolf,"]
    write("m.csv", "file,by,date\n" + "".join(f"{name},{row}\n" for name, row in zip(BOOKS, rows, strict=True)))
    for condition, expected in {
        "date<=1874": ["Mill", "Far_From"],
        "date>1874-11": ["Tess"],
        "by=Eliot, George": ["Mill"],
        'by="Eliot, George",Woolf': ["Mill", "Jacob"],
        "by=": ["Tess"],
    }.items():
        assert titles(cli, "--metadata=m.csv", f"--where={condition}") == expected
    assert "leaves out 1 document" in cli("documents", "books", "--metadata=m.csv", "--where=date>1800").err


def test_ids_of_any_length_are_compared_exactly(cli):
    ids = [10**20, 10**20 + 1, 10**30, 7]
    write("m.csv", "file,id\n" + "".join(f"{name},{number}\n" for name, number in zip(BOOKS, ids, strict=True)))
    assert titles(cli, "--metadata=m.csv", f"--where=id>{10**20:05000}") == ["Far_From", "Tess"]


@pytest.mark.parametrize(
    "table",
    [
        "file,genre\nEliot_Mill_1860.txt,novel\nHardy_Tess_1891.txt,\nGone.txt,poem\n",
        "\ufefffile;genre\r\neliot_mill_1860;novel\r\nHardy_Tess_1891;\r\nGone.txt;poem\r\n;\r\n",
        "My books\n\nfile\tgenre\nbooks\\early\\Eliot_Mill_1860.txt\tnovel\n"
        "scans/Hardy_Tess_1891.pdf\t\nGone.txt\tpoem\n",
        ",file,genre\n0,Eliot_Mill_1860,novel\n1,Hardy_Tess_1891,\n2,Gone.txt,poem\n",
    ],
)
def test_a_table_of_metadata_as_people_keep_it_even_inside_the_corpus(cli, table):
    result = cli("documents", "books", "--metadata", write("books/m.csv", table), "--json")
    assert [document["fields"] for document in result.json] == [{"genre": "novel"}, {}, {}, {}]
    assert "no row for 2 files: early/Hardy_Far" in result.err and "1 row with no file: Gone.txt" in result.err


def test_choosing_reads_no_text_again(cli, monkeypatch):
    cli("vocab", "books")
    monkeypatch.setattr(reading, "read_into", None)
    words = cli("vocab", "books", NAMES, "--where=year>1880", "--replace", write("r", "c1,c2"), "--json").json
    assert {entry["word"][0] for entry in words} == {"c", "d"} and len(words) == 19


def test_a_model_keeps_its_choice_when_the_table_has_gone(cli):
    write("m.csv", "file,keep\n" + "".join(f"{name},{topic in 'bd'}\n" for name, topic in BOOKS.items()))
    flags = ["--metadata=m.csv", "--where=keep=true", "--phrases=1", *SMALL_FLAGS]
    assert cli("train", "books", "-o", "m.w2v", *flags, "--json").json["tokens"] == 2 * 1602
    Path("m.csv").unlink()
    cli("cache", "--clear")
    files = ["early/Hardy_Far_From_1874.txt", "late/Woolf_Jacob_1922.txt"]
    assert [found["file"] for found in cli("passages", "m.w2v", "shew", "--json").json] == files
    assert [document["name"] for document in listed(cli, corpus="m.w2v")] == files
    assert [document["name"] for document in listed(cli, NAMES, "--where=year>1900", corpus="m.w2v")] == files[1:]
    for replica in cli("replicas", "m.w2v", "-n", 2, "--json").json:
        assert w2vtui.load(replica["model"]).vectors.words == w2vtui.load("m.w2v").vectors.words


def test_a_sweep_tells_two_choices_apart_and_going_on_with_other_files_drops_the_choice(cli, topics):
    pairs = write("p.txt", "a1 a2 9\na1 b2 1\nc1 c2 8\nc1 d2 2\n")
    flags = [NAMES, *SMALL_FLAGS, "--vary=where=year<1880,year>1880", "--eval", pairs, "-o", "sw", "--json"]
    models = [trial["model"] for trial in cli("sweep", "books", *flags).json]
    assert sorted("a1" in w2vtui.load(model).vectors for model in models) == [False, True]
    assert cli("train", topics, "--from", models[0], "-o", "later.w2v", "--json").json["settings"]["where"] == ""


def test_replacements_merge_counts_queries_and_passages(cli):
    write("books/new.txt", "today show\n" * 3)
    table = write("r.csv", "old,new\nTo-day,today\nshew,shewe\nshewe,show\n")
    assert "header" in cli("train", "books", "-o", "m.w2v", *SMALL_FLAGS, "--replace", table).err
    table.unlink()
    counts = {entry["word"]: entry["count"] for entry in cli("words", "m.w2v", "--json").json}
    assert (counts["today"], counts["show"]) == (7, 7) and "shew" not in counts
    assert cli("query", "m.w2v", "Shew ~ show", "--json").json["similarity"] == pytest.approx(1)
    assert [found["text"].split()[-1] for found in cli("passages", "m.w2v", "show", "--json").json] == ["show"] * 3 + [
        "shew"
    ] * 4


@pytest.mark.parametrize(
    ("table", "said"), [("a,b\nb,a\n", "lead back"), ("a,b\na,c\n", "Line 2"), ("can not,cannot\n", "single")]
)
def test_a_table_of_replacements_that_cannot_hold_is_refused(cli, table, said):
    assert said in cli("vocab", "books", "--replace", write("r.csv", table)).err


def test_small_files_keep_their_own_lengths_and_lines(cli):
    shutil.rmtree("books")
    for number in range(3000):
        write(f"books/{number:04}.txt", "x y\n" * (number % 40) + f"n{number}" * (number % 7 > 0))
    assert [document["tokens"] for document in listed(cli)] == [2 * (n % 40) + (n % 7 > 0) for n in range(3000)]
    cli("train", "books", "-o", "m.w2v", *SMALL_FLAGS, "--sample=0", "--epochs=1")
    for number in (1, 1234, 2999):
        (found,) = cli("passages", "m.w2v", f"n{number}", "--json").json
        assert found["place"] == f"{number:04}.txt, line {number % 40 + 1}" and found["text"] == f"n{number}"


def test_a_pattern_of_names_that_would_take_for_ever_is_refused(cli, monkeypatch):
    monkeypatch.setattr("w2vtui.corpus.metadata._SECONDS", 1e-6)
    result = cli("documents", write("a_" * 100 + ".txt", "text"), "--fields-from", "{}_" * 30 + "{last}-{}")
    assert result.status == 2 and "the limit" in result.err
