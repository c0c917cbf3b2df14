"""Files that are parsed ahead of their turn, on several cores."""

import gzip
import threading

import psutil
import pytest

from tests.corpus.test_formats import pdf, zipped
from tests.helpers import read, wait_for, write
from tests.test_bounded import ENDLESS_PAGE
from w2vtui import W2VError
from w2vtui.bounded import pool
from w2vtui.corpus import read_ahead
from w2vtui.corpus.readers import in_child
from w2vtui.corpus.sources import open_corpus
from w2vtui.errors import CancelledError
from w2vtui.settings import Settings


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(pool, "usable_cores", lambda: 2)
    monkeypatch.setattr(read_ahead, "_CHILD_BYTES", 1)


def long_page(name):
    return "<html><p>" + " ".join(f"{name}{number}" for number in range(15_000))


def test_the_result_is_that_of_reading_each_file_in_its_turn(monkeypatch):
    files = {
        "a.html": long_page("a"),
        "b.txt": "plain words " * 9000,
        "c.pdf": pdf("", ""),
        "d.html.gz": gzip.compress(b"<html><p>packed"),
        "e.zip": zipped({"1.pdf": pdf("one", "", "two"), "2.png": "\0", "3.html": long_page("e"), "4.txt": "four"}),
        "f.html": long_page("f") * 2,
        "g.pdf": pdf("last"),
    }
    for name, content in files.items():
        write(f"in/{name}", content)
    monkeypatch.setattr(read_ahead, "_MOST_OTHER_BYTES", 150_000)  # f.html is past it
    with monkeypatch.context() as patch:
        patch.setattr(read_ahead.ReadAhead, "_begin", lambda *_, **__: False)
        in_turn = read("in", exclude="none")
    parsed, batches = [], in_child.batches
    monkeypatch.setattr(in_child, "batches", lambda *given: parsed.append(given[1].name) or batches(*given))
    ahead = read("in")
    assert ahead.origin == in_turn.origin and ahead.words[-1] == "last"
    stored = [{path.name: path.read_bytes() for path in corpus.folder.iterdir()} for corpus in (ahead, in_turn)]
    assert ahead.folder != in_turn.folder
    assert {name for name, content in stored[0].items() if stored[1][name] != content} <= {"manifest.json"}
    assert parsed.count("a.html") == parsed.count("e.zip/1.pdf") == 1  # though the sample has read them too


def test_few_files_are_held_ahead(monkeypatch):
    monkeypatch.setattr(read_ahead, "_BYTES_AHEAD", 250)
    monkeypatch.setattr(read_ahead.ReadAhead, "start", lambda _: None)  # which opens files that get no turn
    opened, lead = [], []
    for number in range(12):
        write(f"in/{number}.html", "<html><p>" + "a" * 91)
    kind_of, kind = read_ahead._kind_or_error, read_ahead.ReadAhead.kind
    monkeypatch.setattr(read_ahead, "_kind_or_error", lambda source: opened.append(source) or kind_of(source))
    monkeypatch.setattr(read_ahead.ReadAhead, "kind", lambda self: lead.append(len(opened) - len(lead)) or kind(self))
    read("in")
    assert max(lead) == 3


def test_the_first_file_at_fault_is_the_one_named():
    bad = write("a.pdf", pdf("")), write("b.zip", b"PK\x03\x04 cut short")
    with pytest.raises(W2VError, match=r"a\.pdf is a scanned"):
        open_corpus(list(map(str, bad)), Settings())


def test_stopping_ends_every_parser_at_work():
    for name in "abc":
        write(f"in/{name}.xml", ENDLESS_PAGE)
    before = {child: child.cpu_times().user for child in psutil.Process().children()}
    busy = []

    def stop(_):
        busy[:] = [
            child for child in psutil.Process().children() if child.cpu_times().user > before.get(child, 0.2) + 0.2
        ]
        if len(busy) == 2:
            raise CancelledError

    with pytest.raises(CancelledError):
        open_corpus(["in"], Settings(), stop)
    wait_for(lambda: not any(child.is_running() for child in busy))
    assert not any(thread.name == "parse" for thread in threading.enumerate())
