"""What is said of files that are not clean text."""

from tests.helpers import counts, read, write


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
