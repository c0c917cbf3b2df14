"""Fields as people write them: dates, numbers and names, and the tables that give them."""

import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL_FLAGS, topics_text, write
from w2vtui import W2VError
from w2vtui.corpus import guesses, patterns
from w2vtui.corpus.amounts import Amounts
from w2vtui.corpus.census import census_of_fields
from w2vtui.corpus.conditions import chosen_by
from w2vtui.corpus.fields import FieldsBuilder
from w2vtui.corpus.reopening import reopen_corpus
from w2vtui.pipeline.plan import Plan

DECOMPOSED = unicodedata.normalize("NFD", "Brontë")


def fields_of(name, values):
    builder = FieldsBuilder()
    for value in values:
        builder.add({name: value})
    return builder.finish()


def kept(condition, *values):
    name = condition.translate(str.maketrans("<>!:", "====")).partition("=")[0]
    return chosen_by(condition, fields_of(name, values), []).nonzero()[0].tolist()


@pytest.mark.parametrize(
    "written",
    [
        "2024-01-31", "2024-1-31", "2024/01/31 9:30", "2024-01-31T09:30:00.123456789+05:00", "20240131T093000Z",
        "31/01/2024", "1/31/2024, 9:30:00 AM", "1/31/24 9:30:00.25", "31.01.24", "31-Jan-24", "31-Jan-2024",
        "January 31, 2024", "Wednesday, 31st January 2024", "Wed Jan 31 20:19:24 +0000 2024", "31. Januar 2024",
        "Wed, 31 Jan 2024 23:30:00 -0500 ", "Wed Jan 31 22:19:45 PST 2024", "31 de enero de 2024", "２０２４年1月31日",
        "20240131", "20240131093000", "1706693400", "1706693400000", "1706693400.5", "45322",
    ],
)  # fmt: skip
def test_one_day_however_it_is_written(written):
    assert kept("date=2024-01-31", written) == kept("date>=2024", written) == kept("date<=2024-01", written) == [0]
    with pytest.raises(W2VError, match="No document"):
        kept("date>=2025", written)


@pytest.mark.parametrize(
    "rising",
    [
        ("05/01/2019", "14/03/2020", "02/11/2021"),
        ("05/01/2019", "05/14/2019", "06/02/2019"),
        ("31/12/99", "31/01/24", "01/02/24"),
        ("c. 1850", "1850-03", "4 April 1850", "[1851?]"),
        ("Dec-23", "Jan-24", "Feb-24"),
        ("1/2/2024 12:05 AM", "1/2/2024 9:00 AM", "1/2/2024 12:05 PM", "1/2/2024 1:00 PM"),
        ("9:05", "10:00", "1:00 pm"),
        ("5", "30", "1,200"),
        ("0,125", "1,200", "4,5", "1.200"),
        ("(30)", "−2", ".5", "$12", "1 200", "12,34,567.5", "1e7"),
        ("1.125", "2", "2.5"),
    ],
)
def test_a_column_is_read_as_a_whole(rising):
    assert Amounts("x", rising[::-1]).ranks().tolist() == list(range(len(rising)))[::-1]


@pytest.mark.parametrize(
    ("values", "doubt", "convention", "ranks"),
    [
        (("01/02/2024", "02/01/2024"), "the day or the month first", "mdy", [0, 1]),
        (("24/01/31", "24/02/01", "25/01/15"), "the day or the year first", "ymd", [0, 1, 2]),
        (("1,125", "2"), "'1,125' could have thousands or decimals", "decimal-comma", [0, 1]),
        (("1.200", "5"), "thousands or decimals", "decimal-comma", [1, 0]),
    ],
)
def test_a_column_in_doubt_is_refused_until_its_convention_is_named(values, doubt, convention, ranks):
    fields = fields_of("x", values)
    with pytest.raises(W2VError, match=f"{doubt}.*x:{convention}"):
        fields.amounts("x").ranks()
    assert fields.amounts(f"x:{convention}").ranks()[1:].tolist() == ranks


def test_conditions_on_amounts():
    assert kept('likes>"1,000"', "1,200", "5", "30") == kept("likes>1,000", "1,200", "5", "30") == [0]
    assert kept("likes>4", "1,200", "5", "3") == [0, 1]
    assert kept("score>4.25", "4,5", "4") == kept("score>4,25", "4,5", "4") == [0]
    assert kept("t>=2020", "1609459200", "1262304000") == kept("t>1500000000", "1609459200", "1262304000") == [0]
    assert kept("views>=2020", "30000", "1999", "123456789") == [0, 2]
    assert kept("year>=1850", "c. 1850", "n.d.", "850", "1860.0") == [0, 3]
    assert kept("date>1880-06", "1880", "1881", "1880-07-01") == [1, 2]
    assert kept("date>=02/03/2020", "14/02/2020", "03/03/2020") == [1]
    unclear = ("01/02/2019", "02/03/2021")
    assert kept("date>=2020", *unclear) == kept("date:dmy>=2021-03", *unclear) == [1]
    for condition, said in (("date>=2021-03", "date:dmy or date:mdy"), ("date>=2O20", "is neither")):
        with pytest.raises(W2VError, match=said):
            kept(condition, *unclear)


def test_a_span_is_of_times_and_not_of_texts():
    (written,) = census_of_fields(fields_of("d", ["14/03/2020", "02/11/2021", "05/01/2019"]))
    (counted,) = census_of_fields(fields_of("created_utc", ["1609459200", "1262304000"]))
    assert (written.span, counted.span) == (("05/01/2019", "02/11/2021"), ("2010-01-01", "2021-01-01"))


def test_a_mistyped_value_stops_but_a_gap_in_the_years_does_not():
    for condition in ("author!=Jmaes", "author=Eliot,Jmaes"):
        with pytest.raises(W2VError, match="Did you mean 'James'"):
            kept(condition, "Eliot", "James")
    assert kept("year=1860,1861", "1860", "1870") == [0]


def fields(cli, corpus, *flags):
    return [document["fields"] for document in cli("documents", corpus, *flags, "--json").json]


def test_names_match_however_they_were_composed_or_spaced(cli):
    names = ["Ann\xa0Lee", "Ann  Lee", "Ａｎｎ Ｌｅｅ", "Ann Lee", DECOMPOSED, "Brontë"]
    for at, name in enumerate(names):
        write(f"c/{at}_{name}.txt", "some text")
    flag = "--fields-from={}_{author}"
    assert [found["author"] for found in fields(cli, "c", flag)] == ["Ann Lee"] * 4 + ["Brontë"] * 2
    assert (
        len(fields(cli, "c", flag, f"--where=author!={DECOMPOSED}")) == len(fields(cli, "c", "--exclude=*ontë*")) == 4
    )
    assert len(fields(cli, "c", "--exclude=*ann lee*", "--exclude=*.log")) == 2
    assert "Did you mean '5_Brontë.txt'" in cli("documents", "c", "--exclude=5_Bornte*").err


@pytest.mark.parametrize(
    "table",
    [
        '"","file","year"\n"1","02.txt",1900\n"2","01.txt",1850\n',
        ",name,year\n1,2,1900\n2,1,1850\n",
        "year,no,doc\n1900,1,02.txt\n1850,2,01.txt\n",
        "year,File Attachments\n1900,/z/A/02.pdf; /z/B/page.html\n1850,C:\\z\\page2.html; C:\\z\\01.pdf\n",
    ],
)
def test_metadata_joins_on_the_column_that_names_the_files(cli, table):
    write("c/01.txt", "one"), write("c/02.txt", "two")
    assert [found["year"] for found in fields(cli, "c", "--metadata", write("m.csv", table))] == ["1850", "1900"]


def test_a_row_that_could_be_either_of_two_files_is_refused(cli):
    write("c/early/1.txt", "one"), write("c/late/1.txt", "two")
    said = cli("documents", "c", "--metadata", write("m.csv", "file,year\n1.txt,1850\n"))
    assert said.status == 1 and "early/1.txt, late/1.txt" in " ".join(said.err.split())


def test_metadata_joins_to_rows_by_a_field_that_both_have(cli):
    write("1.csv", "id,speaker,text\n1.0,Ann,good film\n2.0,Bo,bad film\n3.0,Ann,no film\n")
    for table, parties in {
        "party,id\nB,2\nA,1\nNA,3\n": ["A", "B", None],
        "Speaker,party\nann,A\nBo,B\n": ["A", "B", "A"],
    }.items():
        assert [found.get("party") for found in fields(cli, "1.csv", "--metadata", write("m.csv", table))] == parties
    assert "second, different row" in cli("documents", "1.csv", "--metadata", write("m.csv", "id,a\n1,x\n1,y\n")).err


def baskets(text, name="e.csv", **choices):
    corpus, _ = Plan([str(write(name, text))], {"preset": "items", **choices}).read_text()
    return " ".join(corpus.words[token & (2**30 - 1)] for token in corpus.ids.tolist())


def test_events_are_ordered_by_their_time_or_it_asks():
    newest_first = "user,sku,{}\nu,c,14/03/2020\nu,b,02/11/2019\nu,a,05/01/2019\n"
    assert baskets(newest_first.format("OrderDate"), group_by="user") == "a b c"
    assert baskets(newest_first.format("time"), group_by="user", text_column="sku", order_by="none") == "c b a"
    with pytest.raises(W2VError, match="--order-by released"):
        baskets(newest_first.format("released"), group_by="user", text_column="sku")
    two = "user,item,date,time\nu,c,2020-01-02,9:00\nu,b,2020-01-01,10:00\nu,a,2020-01-01,9:30\n"
    assert baskets(two, group_by="user") == baskets(two, group_by="user", order_by="date,time") == "a b c"


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("milk, bread, eggs\nwhole milk,eggs\n", "milk bread eggs whole_milk eggs"),
        ('milk;"jam; plum";;\nmilk;eggs;tea', "milk jam;_plum milk eggs tea"),
        ("1|red 2|blue\n1|red 3|red\n", "1|red 2|blue 1|red 3|red"),
        ("milk 1,5l eggs\nmilk eggs\n", "milk 1,5l eggs milk eggs"),
    ],
)
def test_items_are_parted_as_the_file_parts_them(text, items):
    assert baskets(text, "b.txt") == items


def test_a_timeline_follows_written_dates_and_shows_empty_months(cli):
    dates = ["14/06/2020", "02/01/2020", "05/02/2020"]
    write("t.csv", "date,text\n" + "".join(f"{date},{' '.join(topics_text(50).split())}\n" for date in dates))
    cli("train", "t.csv", "-o", "m.w2v", *SMALL_FLAGS)
    assert [row["period"] for row in cli("timeline", "m.w2v", "a1", "--json").json] == [*dates[1:], dates[0]]
    months = cli("timeline", "m.w2v", "a1", "--step=month", "--json").json
    assert [row["documents"] for row in months] == [1, 1, 0, 0, 0, 1]


def test_a_model_keeps_the_text_that_older_rules_gave_it(cli, monkeypatch):
    for name in (DECOMPOSED, "Brontë2", "Eliot"):
        write(f"c/{name}.txt", topics_text(50) + name)
    write("e.csv", "user,item,time\n" + "".join(f"u{at % 9},i{at % 7},{-at}\n" for at in range(200)))
    with monkeypatch.context() as older:
        older.setattr(patterns, "folded", str.lower)
        older.setattr(guesses, "time_column", lambda *_: "")
        cli("train", "c", "-o", "files.w2v", "--exclude=Brontë*", *SMALL_FLAGS)
        cli("train", "e.csv", "-o", "events.w2v", "--group-by=user", *SMALL_FLAGS, "--sample=0")
    cli("cache", "--clear")
    assert len(fields(cli, "files.w2v")) == 2
    events = reopen_corpus(w2vtui.load("events.w2v")._model)
    assert events.words[events.ids[1]] == "i2" and not events.origin.notes


def test_a_model_that_was_handed_on_keeps_what_a_misread_condition_chose(cli):
    write("t.csv", "utc,by,text\n" + "".join(f"{10**9 * at},x,{' '.join(topics_text(50).split())}\n" for at in (1, 2)))
    cli("train", "t.csv", "-o", "m.w2v", *SMALL_FLAGS)
    model = w2vtui.load(Path("m.w2v"))._model
    settings = replace(model.record.settings, where="utc>=2020; by!=y")
    record = replace(model.record, settings=settings, origin=replace(model.record.origin, files=None))
    assert len(reopen_corpus(replace(model, record=record)).ids) == record.origin.tokens
