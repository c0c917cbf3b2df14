"""Advice about encodings works when it is pasted, and spares the files that were read."""

import re

import pytest

from tests.helpers import counts, read, shell_words, write

UTF8, CP1252 = "café one\n".encode(), "café two\n".encode("cp1252")


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": UTF8, "b.txt": CP1252},
        {"a.txt": CP1252, "b.txt": CP1252},
        {"new/notes.txt": UTF8, "old/notes.txt": CP1252},
        {"new/notes.txt": UTF8, "notes.txt": CP1252},
        {"a.txt": UTF8, "b [1850], it's=x.txt": CP1252},
        {"a.txt": UTF8, "b.txt": "café\n".encode("utf-16"), "c.txt": CP1252},
        {"a.txt": UTF8, "b.txt": "café\n".encode("utf-16-be")},
        {"a.txt": UTF8, "b.txt": "café \x81\n".encode("latin-1")},
    ],
    ids=str,
)
@pytest.mark.parametrize("one_by_one", [False, True])
def test_following_the_advice_reads_every_file_rightly(cli, files, one_by_one):
    paths = [write(f"m/{name}", content) for name, content in files.items()]
    flags = []
    for _ in range(3):
        result = cli("vocab", *(paths if one_by_one else ["m"]), "--min-count=1", "--json", *flags)
        if result.status:
            flags += shell_words(re.search(r"with (--encoding .*) if that", result.err)[1])
    assert flags and result.json[0] == {"word": "café", "count": len(files)}


def test_a_zero_byte_is_named_with_its_line(cli):
    assert "zero byte on line 2" in cli("vocab", write("n.txt", "good film\nbad\0film\n")).err


def test_system_files_and_backups_are_skipped_and_listed():
    for name in ("a.txt", "a.txt~", "a.bak", "sub/#a.txt#"):
        write(f"w/{name}", "good film\n")
    write("w/Desktop.ini", "[.ShellClassInfo]".encode("utf-16"))
    corpus = read("w")
    assert counts(corpus) == {"good": 1, "film": 1}
    assert (
        "Desktop.ini (a system file)" in corpus.origin.notes[0]
        and "a.txt~ (an editor's backup)" in corpus.origin.notes[0]
    )
