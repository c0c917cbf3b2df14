import bz2
import gzip
import io
import lzma
import runpy
import tarfile
import threading
import tracemalloc
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import counts, read, sentences, slow, write
from w2vtui import W2VError, limits
from w2vtui.corpus import encoder, reading
from w2vtui.corpus.corpus import IDS
from w2vtui.corpus.readers import base
from w2vtui.corpus.samples import FOLDER
from w2vtui.files.streams import zstd
from w2vtui.tokenizers import Tokenizer

CLEAN = "the café is open\nthe end\n"
SENTENCES = ["the café is open", "the end"]


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


PACKERS = [
    gzip.compress,
    bz2.compress,
    lzma.compress,
    zstd.compress,
    lambda data: zipped({"a.txt": data}),
    lambda data: tarred({"./a.txt": data}),
]


@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.strip(),
    ],
)
def test_files_as_people_save_them(text, tokenizer):
    assert sentences(read(write("a.txt", text), tokenizer=tokenizer)) == SENTENCES


@pytest.mark.parametrize("pack", PACKERS)
def test_packed_files_are_told_by_content(pack):
    assert sentences(read(write("corpus", pack(CLEAN.encode())))) == SENTENCES


@pytest.mark.parametrize("pack", PACKERS)
def test_a_cut_archive_is_an_error(pack):
    data = pack(" ".join(map(str, range(50_000))).encode())
    with pytest.raises(W2VError, match="damaged or cut short"):
        read(write("corpus", data[: len(data) // 2]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-32"])
def test_other_encodings_are_named_not_guessed(encoding):
    path = write("old.txt", CLEAN.encode(encoding))
    with pytest.raises(W2VError, match=r"old\.txt.*--encoding"):
        read(path)
    assert sentences(read(path, encoding=encoding)) == SENTENCES


def test_a_folder_of_mixed_encodings():
    for name, encoding in {"a.txt": "utf-8", "old/b.txt": "cp1252", "c.txt": "utf-16-be"}.items():
        write(f"texts/{name}", CLEAN.encode(encoding))
    with pytest.raises(W2VError, match=r"2 files.*c\.txt.*old/b\.txt"):
        read("texts")
    assert counts(read("texts", encoding="old/*=cp1252, c.txt=utf-16-be"))["café"] == 3


def test_a_folder_is_read_and_what_is_skipped_is_listed():
    files = {
        "a.txt": "one two",
        "sub/b.md": "three",
        "x.rtf": "{\\rtf1 word}",
        ".DS_Store": "\0",
        ".git/HEAD": "ref",
        "y.docx": zipped({"[Content_Types].xml": "xml"}),
        "z.png": b"\x89PNG\0",
    }
    for name, content in files.items():
        write(f"texts/{name}", content)
    corpus = read("texts")
    assert sentences(corpus) == ["one two", "three"]
    assert all(name in corpus.origin.notes[0] for name in ("x.rtf", ".DS_Store", ".git/", "y.docx", "z.png"))


@pytest.mark.parametrize("source", ["texts", "texts.tar.gz", "texts.zip"])
def test_include_and_exclude(source):
    members = {"a.txt": b"a", "b.md": b"b", "drafts/c.txt": b"c", "late/d.TXT": b"d"}
    for name, content in members.items():
        write(f"texts/{name}", content)
    write("texts.tar.gz", tarred(members))
    write("texts.zip", zipped(members))
    assert read(source, include="*.txt", exclude="drafts").words == ["a", "d"]
    assert read(source, include="late/*,b.md").words == ["b", "d"]


PROSE = 'Mr. Smith went to\nthe market. "Why?" she\nasked! It cost 3.14 today\n\nA new\nparagraph.\n'


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("line", ["mr smith went to", "the market why she", "asked it cost 3.14 today", "a new", "paragraph"]),
        ("paragraph", ["mr smith went to the market why she asked it cost 3.14 today", "a new paragraph"]),
        ("punctuation", ["mr smith went to the market", "why", "she asked", "it cost 3.14 today", "a new paragraph"]),
    ],
)
def test_sentence_rules(rule, expected):
    assert sentences(read(write("a.txt", PROSE), sentences=rule)) == expected


def test_auto_chooses_by_punctuation():
    assert read(write("a.txt", PROSE)).origin.sentence_rule == "punctuation"
    assert read(write("b.txt", CLEAN)).origin.sentence_rule == "line"


@given(
    st.text("ab1 \n\t.,-'’_é\u0301İ中。;\xa0Mr!", min_size=1, max_size=80),
    st.sampled_from(["words", "whitespace", "characters"]),
    st.integers(1, 9),
)
def test_the_buffer_size_changes_nothing(monkeypatch, text, kind, chunk):
    text += " end"
    whole = read(write("a.txt", text), tokenizer=kind, sentences="punctuation")
    assert counts(whole) == Counter(Tokenizer(kind).tokens(text))
    with monkeypatch.context() as patch:
        patch.setattr(base, "CHUNK", chunk)
        patch.setattr(encoder, "_MOST_PIECES", 6)
        assert sentences(read(write("b.txt", text), tokenizer=kind, sentences="punctuation")) == sentences(whole)


@pytest.mark.parametrize("separator", [" ", slow(",")])
def test_a_huge_line_is_read_in_bounded_memory(separator):
    read(write("warm.txt", CLEAN))
    path = write("line.txt", f"alpha{separator}beta{separator}" * 4_000_000)
    tracemalloc.start()
    corpus = read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert counts(corpus) == {"alpha": 4_000_000, "beta": 4_000_000}
    assert peak < 60e6


def test_frequent_words_keep_their_counts_among_junk():
    corpus = read(write("junk.txt", " ".join(f"the junk{number:09}" for number in range(400_000))))
    assert counts(corpus)["the"] == 400_000 and len(corpus.words) == 400_001


@pytest.mark.parametrize("length", [limits.TOKEN_BYTES + 1, 10**6])
def test_a_token_past_the_limit_is_refused(length):
    with pytest.raises(W2VError, match="limit"):
        read(write("a.txt", "a" * length + " b"))


def test_an_archive_that_expands_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", 10**6)
    with pytest.raises(W2VError, match="expands"):
        read(write("a.gz", gzip.compress(b"a " * 10**7)))


@given(
    st.sampled_from([b"", b"\x1f\x8b\x08", b"PK\x03\x04", b"BZh9", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd"]),
    st.binary(max_size=200),
)
def test_any_bytes_give_a_corpus_or_our_error(magic, data):
    try:
        corpus = read(write("a", magic + data))
    except W2VError:
        return
    assert corpus.counts.sum() == len(corpus.ids) > 0


@given(st.sampled_from(PACKERS), st.integers(0, 10**6), st.integers(0, 255))
def test_an_altered_archive_gives_a_corpus_or_our_error(pack, place, byte):
    data = bytearray(pack(CLEAN.encode() * 20))
    data[place % len(data)] = byte
    try:
        assert len(read(write("a", bytes(data))).ids)
    except W2VError as error:
        assert error.cause


def test_the_cache_is_used_until_the_file_or_the_settings_change(monkeypatch):
    path = write("a.txt", "One two")
    first = read(path)
    with monkeypatch.context() as patch:
        patch.setattr(reading, "read_into", None)
        assert read(path, min_count=9).folder == first.folder
    assert read(path, keep_case=True).words == ["One", "two"]
    assert read(write("a.txt", "Six two")).words == ["six", "two"]


def test_a_damaged_cache_is_rebuilt():
    path = write("a.txt", CLEAN)
    (read(path).folder / IDS).write_bytes(b"\xff" * 24)
    assert sentences(read(path)) == SENTENCES


def test_readers_share_the_cache():
    path, results = write("a.txt", CLEAN * 100_000), []
    threads = [threading.Thread(target=lambda: results.append(read(path))) for _ in range(4)]
    for action in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            action(thread)
    assert [counts(corpus)["café"] for corpus in results] == [100_000] * 4


def test_the_synthetic_sample_is_what_its_script_makes():
    script = runpy.run_path(str(FOLDER / "make_facts.py"))
    assert lzma.decompress((FOLDER / "facts.txt.xz").read_bytes()).decode() == script["corpus"]()
    assert Path(FOLDER / "facts-analogies.txt").read_text() == script["analogies"]()
    assert read("facts").origin.title() == "facts (synthetic)"


def test_the_python_sample_is_real_english():
    corpus = read("python-docs")
    assert len(corpus.ids) > 100_000 and max(counts(corpus).items(), key=lambda item: item[1])[0] == "the"


def test_patterns_reach_the_members_of_an_archive_in_a_folder():
    write("texts/a.txt", "one two")
    write("texts/more.zip", zipped({"b.txt": "three", "c.md": "four"}))
    assert read("texts", include="*.txt").words == ["one", "two", "three"]
    assert read("texts", include="*.txt", exclude="*.zip").words == ["one", "two"]


@pytest.mark.parametrize("oldest_kind", [False, True])
def test_a_tar_is_read_past_its_links(oldest_kind):
    member, link = tarfile.TarInfo("a.txt"), tarfile.TarInfo("link")
    member.size, link.type, link.linkname = 7, tarfile.SYMTYPE, "a.txt"
    headers = [bytearray(item.tobuf(tarfile.USTAR_FORMAT)) for item in (link, member)]
    for header in headers if oldest_kind else ():
        header[148:156], header[257:265] = b" " * 8, bytes(8)
        header[148:155] = b"%06o\0" % sum(header)
    corpus = read(write("old.tar", b"".join(headers) + b"one two".ljust(3 * 512, b"\0")))
    assert corpus.words == ["one", "two"] and "link (a link" in corpus.origin.notes[0]
