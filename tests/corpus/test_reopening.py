"""A model knows its files by their bytes, so that a fix to a reader is no change of corpus."""

import gzip
import zipfile
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, topics_text, write
from w2vtui.corpus import sources
from w2vtui.corpus.readers import kinds, text_column


@pytest.fixture
def mend(monkeypatch):
    """Change a reader, as a later release would."""

    def change(owner, name, value):
        monkeypatch.setattr(owner, name, value)
        monkeypatch.setattr(sources, "_READERS_VERSION", -1)

    return change


def files(cli, word="a1"):
    return {found["file"] for found in cli("passages", "m.w2v", word, "--all", "--json").json}


def test_text_that_reads_differently_gives_passages_and_a_run_goes_on_from_its_share(cli, mend):
    write("a.csv", "text\n" + topics_text())
    w2vtui.train("a.csv", **SMALL, epochs=4, output="m.w2v", callback=lambda model: model.stop())
    share = cli("info", "m.w2v.partial", "--json").json["progress"]
    mend(text_column, "without_markup", lambda cell: "" if cell.startswith("b") else cell)
    result = cli("passages", "m.w2v.partial", "a1")
    assert result.status == 0 and "reads a little differently" in result.err
    shares = []
    finished = w2vtui.resume("m.w2v", callback=lambda model: shares.append(model._model.record.progress.share))
    assert share == 0.25 and shares == [0.5, 0.75, 1] and finished.complete
    assert finished._model.record.origin.tokens < 0.8 * 24_000 and files(cli) == {"a.csv"}


def test_a_file_that_was_skipped_and_is_readable_now_is_no_part_of_the_corpus(cli, mend):
    book = "{\\rtf1 a1 a1}"
    write("texts/a.rtf", book)
    write("texts/b.txt", topics_text(300))
    with zipfile.ZipFile("texts/c.zip", "w") as archive:
        archive.writestr("d.rtf", book)
        archive.writestr("e.txt", topics_text(300, 1))
    cli("train", "texts", "-o", "m.w2v", *SMALL_FLAGS)
    mend(kinds, "_NOT_READ", [])
    assert "rtf1" in cli("vocab", "texts", "--min-count=1").out
    assert files(cli) == {"b.txt", "c.zip/e.txt"} and "differently" not in cli("passages", "m.w2v", "a1").err


def test_chosen_rows_stay_chosen_when_their_numbers_shift(cli, mend):
    lines = topics_text(400).splitlines()
    write("a.csv", "text,kept\n" + "".join(f"{line},{at % 3 == 0}\n" for at, line in enumerate(lines)))
    cli("train", "a.csv", "--where=kept=True", "-o", "m.w2v", *SMALL_FLAGS)
    before = [found["line"] for found in cli("passages", "m.w2v", "a1", "--all", "--json").json]
    select = text_column.Delimited.select
    mend(text_column.Delimited, "select", lambda *arguments: (row for row in select(*arguments) if row[0] != 3))
    assert len(cli("documents", "a.csv", "--json").json) == 399
    assert [found["line"] for found in cli("passages", "m.w2v", "a1", "--all", "--json").json] == before


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda: write("texts/a.txt", topics_text(300).replace("a1", "a2", 1)), "a.txt differs"),
        (lambda: Path("texts/b.txt").unlink(), "b.txt has gone"),
        (lambda: write("texts/more/c.csv", "text,score\na1 a2,5\n"), "more/c.csv is new"),
    ],
)
def test_a_change_to_the_files_is_named(cli, change, named):
    write("texts/a.txt", topics_text(300))
    write("texts/b.txt", topics_text(300, 1))
    cli("train", "texts", "-o", "m.w2v", *SMALL_FLAGS)
    change()
    result = cli("passages", "m.w2v", "a1")
    assert result.status == 1 and "has changed" in result.err and named in result.err


@pytest.mark.parametrize(("before", "after"), [((0, 0), (0, 1)), ((0, 1), (1, 0))], ids=["twin edited", "swapped"])
def test_a_change_is_seen_though_another_file_has_the_old_bytes(cli, before, after):
    def fill(seeds):
        for name, seed in zip("ab", seeds, strict=True):
            write(f"texts/{name}.txt", topics_text(300, seed))

    fill(before)
    cli("train", "texts", "-o", "m.w2v", *SMALL_FLAGS)
    fill(after)
    assert "b.txt differs" in cli("passages", "m.w2v", "a1").err


def test_what_leaves_the_text_the_same_is_no_change(cli):
    write("texts/a_yes.txt", content := topics_text(300))
    write("texts/b_no.txt", topics_text(300, 1))
    cli("train", "texts", "--fields-from={name}_{kept}", "--where=kept=yes", "-o", "m.w2v", *SMALL_FLAGS)
    write("texts/picture.png", b"\x89PNG\0\0")
    assert files(cli) == {"a_yes.txt"}
    Path("texts/a_yes.txt").unlink()
    write("texts/a_yes.txt.gz", gzip.compress(content.encode()))
    assert files(cli) == {"a_yes.txt.gz"}
    Path("texts/a_yes.txt.gz").unlink()
    write("texts/a_yes.txt", content)
    Path("texts/b_no.txt").unlink()  # none of its documents was chosen
    assert files(cli) == {"a_yes.txt"}
