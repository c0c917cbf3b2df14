"""A byte-order mark or --encoding decides how any file is decoded, and nothing is guessed."""

import zipfile

import pytest

from tests.helpers import counts, read, sentences, write
from w2vtui import W2VError
from w2vtui.corpus.side_files import read_labels
from w2vtui.errors import UsageError
from w2vtui.evaluation.tasks import read_set
from w2vtui.lists.saved_lists import read_list
from w2vtui.settings import read_config

KINDS = {
    "prose": "Café one\r\n",
    "a.csv": "id,text\r\n1,café one\r\n",
    "lines": '{"text": "café one"}\r\n',
    "array": ' [{"text": "café one"}]',
    "page": '\r\n<!DOCTYPE html><meta charset="koi8-r"><p>café <b>one</b>',
    "edition": '<?xml version="1.0" encoding="UTF-16"?><TEI><text>café one</text></TEI>',
    "dump": "<mediawiki><page><title>A</title><revision><text>café one</text></revision></page></mediawiki>",
    "treebank": "1\tcafé" + "\t_" * 8 + "\r\n2\tone" + "\t_" * 8 + "\r\n",
}


def marked(text, encoding="utf-16-le"):
    return f"\ufeff{text}".encode(encoding)


@pytest.mark.parametrize(
    ("encoding", "named", "is_packed"),
    [
        ("utf-16-le", "utf-8", False),
        ("utf-16-be", "cp1252", True),
        ("utf-8", "cp1252", False),
        ("utf-32-le", "utf-32", False),
    ],
)
def test_a_mark_decides_for_every_kind(encoding, named, is_packed):
    with zipfile.ZipFile("in.zip", "w") as archive:
        for name, text in KINDS.items():
            archive.write(write(f"in/{name}", marked(text, encoding)))
    assert counts(read("in.zip" if is_packed else "in", encoding=named)) == {"café": len(KINDS), "one": len(KINDS)}


@pytest.mark.parametrize("name", KINDS)
def test_utf_16_without_a_mark_must_be_named(name):
    path = write(name, KINDS[name].replace("é", "e").encode("utf-16-le"))
    with pytest.raises(W2VError, match=f"{name} .*--encoding utf-16-le"):
        read(path)
    assert sentences(read(path, encoding="utf-16-le")) == ["cafe one"]


def test_a_mark_decides_for_small_files():
    assert read_list(str(write("l.txt", marked("café\r\ntea\r\n")))) == ["café", "tea"]
    assert read_set(write("p.txt", marked("café\ttea\t7\r\n"))).pairs == [("café", "tea", 7)]
    assert read_labels(write("t.csv", marked("1,Café\r\n2,Tea\r\n")), ["1"]) == ["Café"]
    assert read_config(write("s.toml", marked("dim = 7\r\n"))) == {"dim": 7}
    with pytest.raises(W2VError, match=r"l\.txt is not UTF-8 text\. Save it again as UTF-8"):
        read_list(str(write("l.txt", "café".encode("cp1252"))))


@pytest.mark.parametrize(
    ("label", "encoding", "word"),
    [
        ("utf-16le", "utf-8", "café"),
        ("unicode", "utf-8", "café"),
        ("iso-8859-9", "cp1254", "ağa’ya"),
        ("x-sjis", "cp932", "髙"),
        ("euc-kr", "cp949", "똠"),
        ("gbk", "gb18030", "㐀"),
        ("latin-1", "cp1252", "café’s"),
        ("cp437", "cp437", "café"),
    ],
)
def test_a_label_means_what_it_does_to_a_browser(label, encoding, word):
    page = write("a.html", f'<meta charset="{label}"><p>{word}'.encode(encoding))
    assert sentences(read(page)) == [word.replace("’", "'")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dim = " + "[" * 5000 + "]" * 5000, "too deeply"),
        ("dim = " + "9" * 5000, "not TOML"),
        ("a." * 50_000 + "a = 1", "the limit"),
        (r'stop-words = "C:\Users\ann\stop.txt"', "backslashes in single quotes"),
        (r'stop-words = "C:\texts\names.txt"', "backslashes in single quotes"),
    ],
    ids=range(5),
)
def test_bad_settings_name_the_cause(text, message):
    with pytest.raises(UsageError, match=message):
        read_config(write("s.toml", text))
