"""A spreadsheet gives what the same table gives in CSV."""

import io
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from tests.helpers import read, sentences, write
from w2vtui import W2VError
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.side_files import read_labels
from w2vtui.evaluation.set_files import read_set_table
from w2vtui.lists.saved_lists import read_list

NOTES = [["Collected in the spring", "of that year"], ["by hand", "and checked"], ["twice", "over"], ["at", "least"]]


def workbook(name="a.xlsx", **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "Hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return write(name, content.getvalue())


def fields(corpus):
    found = Documents.read(corpus.folder).fields
    return [found.of(at) for at in range(found.length)]


def test_text_and_fields_are_those_of_the_csv_file():
    rows = [
        [None, "Reviews of 2020"],
        [],
        [None, "id", "text", "day", "score", "seen"],
        [None, 4006381333931, 'good, "film"\nindeed', date(2020, 1, 2), 0.1 + 0.2, True],
        [None, 2.0, "bad cast", datetime(2020, 1, 3, 9, 30), None, False],
    ]
    same = (
        'id,text,day,score,seen\n4006381333931,"good, ""film""\nindeed",2020-01-02,0.3,TRUE\n'
        "2,bad cast,2020-01-03 09:30:00,,FALSE\n"
    )
    ours, theirs = read(workbook(Empty=[], Cover=NOTES, Data=rows)), read(write("a.csv", same))
    assert (sentences(ours), fields(ours)) == (sentences(theirs), fields(theirs))
    assert "Data; not Cover" in ours.origin.notes[0]


def test_an_opendocument_sheet_is_known_without_its_ending():
    spaces = " ".join(
        f'xmlns:{part}="urn:oasis:names:tc:opendocument:xmlns:{part}:1.0"' for part in ("office", "table")
    )
    cell = '<table:table-cell office:value-type="string" office:string-value="{}"/>'
    rows = "".join(f"<table:table-row>{cell.format(text)}</table:table-row>" for text in ("text", "good film"))
    with zipfile.ZipFile("export", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        table = f'<table:table table:name="A">{rows}</table:table>'
        archive.writestr("content.xml", f"<office:document-content {spaces}>{table}</office:document-content>")
    assert sentences(read("export")) == ["good film"]


def test_events_go_on_in_every_visible_sheet_that_has_their_columns():
    header = ["user", "item", "time"]
    path = workbook(
        Users=[["user", "town"], *([at, "Leeds"] for at in range(20))],
        Early=[header, [1, 50, datetime(2020, 1, 1, 9)], [1, 60, datetime(2020, 1, 1)], [2, 50, date(2020, 1, 1)]],
        Late=[["Later sales"], header[::-1], [date(2021, 1, 1), 70, 1]],
        Hidden=[header, [1, 80, date(2022, 1, 1)]],
    )
    assert sentences(read(path, group_by="user", order_by="time", text_column="item")) == ["60 50 70", "50"]


def test_a_sheet_is_a_field_where_several_are_read(cli):
    path = workbook(A=[["text"], ["good film"]], B=[["text"], ["bad"]])
    assert [row["tokens"] for row in cli("documents", path, "--where=sheet=B", "--json").json] == [1]


def test_tables_beside_a_corpus(cli):
    write("c/1.txt", "we shew the film\n")
    write("c/2.txt", "the cast\n")
    metadata = workbook("c/m.xlsx", Notes=NOTES, A=[["file", "year"], [1, 1900]], B=[["year", "file"], [1850, 2]])
    rows = cli("documents", "c", "--metadata", metadata, "--json").json
    assert [row["fields"] for row in rows] == [{"year": "1900"}, {"year": "1850"}]
    stop, replace = workbook("s.xlsx", A=[["the"], ["we"]]), workbook("r.xlsx", A=[["shew", "show"]])
    rows = cli("vocab", "c", "--stop-words", stop, "--replace", replace, "--min-count=1", "--json").json
    assert {row["word"] for row in rows} == {"show", "film", "cast"}
    assert read_labels(workbook("l.xlsx", Notes=NOTES, A=[["id", "title"], [50, "Red Sky"]]), ["50"]) == ["Red Sky"]


def test_lists_and_questions():
    path = workbook(Notes=NOTES, A=[["# mine"], ["word", "count"], ["cat", 3], ["new york", 2]])
    assert read_list(str(path)) == ["cat", "new york"]
    assert read_set_table(workbook("q.xlsx", A=[["cat", "dog", 7.5]])).rows == [(1, ["cat", "dog", "7.5"])]
    with pytest.raises(W2VError, match="several sheets: Good, Bad"):
        read_list(str(workbook("two.xlsx", Good=[["fine"], ["nice"]], Bad=[["dull"], ["poor"]])))


def test_one_that_cannot_be_read_is_named_and_spares_its_folder():
    write("c/a.txt", "good film\n")
    workbook("c/budget.xlsx", A=[["item", "cost"], ["tea", 3]])
    broken = write("c/broken.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    corpus = read("c")
    assert sentences(corpus) == ["good film"]
    assert all(name in " ".join(corpus.origin.notes) for name in ("budget.xlsx", "broken.xls"))
    with pytest.raises(W2VError, match=r"broken\.xls cannot be read as a spreadsheet"):
        read(broken)
    with pytest.raises(W2VError, match="--text-column from: item, cost"):
        read("c/budget.xlsx")


@pytest.mark.parametrize(
    "larger",
    [
        [["when", "note"], *([day, "checked"] for day in range(9))],
        [["file", "note"], *(["1.txt", f"check {day}"] for day in range(9))],
        [["file", "note"], *([f"{day % 2 + 1}.txt", f"check {day}"] for day in range(9))],
    ],
)
def test_metadata_comes_from_the_sheet_that_names_the_files(cli, larger):
    write("c/1.txt", "good film")
    write("c/2.txt", "bad film")
    path = workbook(Log=larger, Notes=[["Made by hand"]], Files=[["file", "year"], ["2.txt", 1900], ["1.txt", 1850]])
    rows = cli("documents", "c", "--metadata", path, "--json").json
    assert [row["fields"] for row in rows] == [{"year": "1850"}, {"year": "1900"}]
