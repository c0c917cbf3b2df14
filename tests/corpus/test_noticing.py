from pathlib import Path

import pytest

from tests.helpers import SMALL_FLAGS, shell_words, topics_text, write
from w2vtui.corpus import noticing, sources
from w2vtui.corpus.noticing import notice_fields, unread_files
from w2vtui.corpus.sources import open_corpus
from w2vtui.settings import Settings

TABLE = "file,party\nann.txt,Whig\nbob.txt,Tory\ncyd.txt,Whig\n"


def noticed(names=("ann", "bob", "cyd"), **settings):
    for name in names:
        write(f"texts/{name}.txt", "some words")
    places = [str(Path("texts").absolute())]
    return notice_fields(unread_files(places, Settings()), places, Settings(**settings))


@pytest.mark.parametrize("place", ["texts.csv", "who.tsv", "texts/metadata.csv"])
def test_a_table_beside_or_inside_the_folder_is_noticed(place):
    write("a-budget.csv", "item,cost\nink,3\nann,4\n")
    write("broken.xlsx", b"PK\x03\x04 no workbook")
    table = write(place, TABLE.replace(",", "\t") if place.endswith("tsv") else TABLE)
    found = noticed()
    assert (found.setting, found.value) == ("metadata", str(table))
    assert found.sentence() == f"{table.name} has fields for the files: party."
    assert found.documents.fields.of(1) == {"party": "Tory"}
    assert noticed(fields_from="{name}") is None


def test_a_table_that_misses_files_says_so_and_one_with_only_their_names_is_not_offered():
    write("texts.csv", TABLE.replace("cyd", "eve"))
    assert "66% of the files" in noticed().sentence()
    write("texts.csv", "file\nann.txt\nbob.txt\ncyd.txt\n")
    assert noticed() is None


def test_numbers_name_files_only_in_a_table_that_is_meant_for_them():
    rows = "id,price\n1,30\n2,40\n3,50\n"
    write("sales.csv", rows)
    assert noticed("123") is None
    write("metadata.csv", rows)
    assert Path(noticed("123").value).name == "metadata.csv"


def test_only_a_few_small_tables_are_read(monkeypatch):
    read = []
    fields_by_file = noticing.fields_by_file
    monkeypatch.setattr(noticing, "fields_by_file", lambda *a, **k: read.append(a[1].name) or fields_by_file(*a, **k))
    write("texts.csv", TABLE + "x" * 5_000_000)
    for number in range(30):
        write(f"other{number}.csv", "a,b\n1,2\n")
    assert noticed() is None
    assert 0 < len(read) <= 8 and "texts.csv" not in read


@pytest.mark.parametrize(
    ("names", "pattern"),
    [
        ("1790_george_washington_n|1791_george_washington_n|1797_john_adams_f", "{year}_{group}"),
        ("Eliot_Adam_1859|Eliot_The_Mill_1860|Hardy_Tess_1891", "{author}_{title}_{year}"),
        ("Eliot-1859-Adam|Hardy-1891-Tess", "{author}-{year}-{title}"),
        ("George_Washington_1790|George_Washington_1791|John_Adams_1797", "{group}_{year}"),
        ("Eliot - Adam Bede (1859)|Hardy - Tess (1891)", "{author} - {title} ({year})"),
        ("report_2019|report_2020", "{}_{year}"),
        ("2020-01-31_minutes|2020-02-28_minutes", "{date}_{}"),
        ("1990/a|1991/b", "{year}/{}"),
        ("1850|1851", "{year}"),
        ("doc_0001|doc_1850|doc_7312", None),
        ("ann_2020|bob_2020", None),
        ("chapter_one|chapter_two", None),
    ],
)
def test_the_pattern_is_guessed_from_the_names(names, pattern):
    found = noticed(names.split("|"))
    assert (found and found.value) == pattern


def test_a_pattern_whose_years_are_not_numbers_is_reported(cli):
    write("texts/1790_george_washington_n.txt", "some words")
    assert "years that are not numbers: n" in cli("documents", "texts", "--fields-from={author}_{title}_{year}").err


def test_train_gives_the_command_that_adds_what_it_noticed(cli):
    for name in ("ann", "bob", "cyd"):
        write(f"texts/{name}.txt", topics_text(50))
    write("texts/metadata.csv", TABLE)
    said = cli("train", "texts", "-o", "m.w2v", *SMALL_FLAGS).err
    assert cli(*shell_words(said.partition("To add them as fields: w2vtui ")[2])).status == 0
    assert [row["fields"]["party"] for row in cli("documents", "m.w2v", "--json").json] == ["Whig", "Tory", "Whig"]


def write_folder_with_its_table():
    for seed, name in enumerate(("ann", "bob", "cyd")):
        write(f"texts/{name}.txt", topics_text(50, seed))
    write("texts/who.csv", "file,text\nann.txt,a fine old Whig\nbob.txt,a Tory of sorts\ncyd.txt,one more Whig\n")


def test_a_table_that_names_its_folders_files_is_not_text_unless_it_is_asked_for():
    write_folder_with_its_table()
    write("texts/reviews.csv", "id,text\n1,a good long read\n2,not for me at all\n")

    def read(*names, **settings):
        return {name for name, hashed in open_corpus(names, Settings(**settings)).origin.files.items() if hashed}

    assert read("texts") == {"ann.txt", "bob.txt", "cyd.txt", "reviews.csv"}
    assert "who.csv (a table about the corpus)" in open_corpus(["texts"], Settings()).origin.notes[0]
    assert "who.csv" in read("texts/ann.txt", "texts/bob.txt", "texts/who.csv")
    assert "who.csv" in read("texts", text_column="text")


def test_a_table_that_names_recordings_is_the_text():
    for name in "abc":
        write(f"talks/{name}.wav", b"RIFF\0\1\2\3" * 50)
    write("talks/metadata.csv", "file,text\na.wav,good morning\nb.wav,good day\nc.wav,good night\n")
    assert open_corpus(["talks"], Settings()).origin.tokens == 6


@pytest.mark.parametrize("was_read", [False, True])
def test_a_model_gets_back_the_text_that_it_had_with_or_without_that_table(cli, monkeypatch, tmp_path, was_read):
    write_folder_with_its_table()
    with monkeypatch.context() as earlier:
        if was_read:
            earlier.setattr(sources, "tables_about", lambda *_: [])
        assert cli("train", "texts", "-o", "m.w2v", *SMALL_FLAGS).status == 0
    monkeypatch.setenv("W2VTUI_HOME", str(tmp_path / "other"))
    found = cli("documents", "m.w2v", "--json")
    assert "differently" not in found.err and len(found.json) == (6 if was_read else 3)
