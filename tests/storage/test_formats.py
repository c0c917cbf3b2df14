import gzip
import lzma
import pickle
import struct
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2vtui
from tests.helpers import SMALL, from_gensim, shared_data, write, write_vectors
from w2vtui import W2VError
from w2vtui.storage import importers
from w2vtui.storage.loading import holds_vectors, load_model
from w2vtui.vectors.embedding import Embedding

ROWS = {"a": [1.5, -2.0], "é": [0.25, 3.0], "c": [4.0, 5.0]}
TEXT = "3 2\na 1.5 -2\né 0.25 3\nc 4 5\n"
DECIMALS = "a 1.5 -2.0\né 0.25 3.0\nc 4.0 5.0\n"


def binary(end=b"\n", count=3):
    return b"%d 2\n" % count + b"".join(
        word.encode() + b" " + struct.pack("<2f", *row) + end for word, row in ROWS.items()
    )


def rows(content, limit=None):
    vectors = Embedding(load_model(write("vectors.bin", content), limit)).vectors()
    return dict(zip(vectors.words, vectors.matrix.tolist(), strict=True))


@pytest.mark.parametrize("batch", [3, 2**22])
@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT[4:],
        "\ufeff" + TEXT,
        "\ufeff" + TEXT[4:],
        TEXT.replace("\n", " \r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.strip(),
        TEXT + "\n\n",
        TEXT.replace(" ", "\t"),
        binary(),
        "word\t0\t1\n" + DECIMALS.replace(" ", "\t"),
        "\t0\t1\n" + DECIMALS.replace(" ", "\t"),
        "word V1 V2\n" + DECIMALS,
        '"V1" "V2"\n"a" 1.5 -2.0\n"é" 0.25 3.0\n"c" 4.0 5.0\n',
        '\ufeff"","V1","V2"\r\n"a",1.5,-2.0\r\n"é",0.25,3.0\r\n"c",4.0,5.0\r\n',
        DECIMALS.replace(" ", ","),
        DECIMALS.replace(" ", "|"),
        '"word","v1","v2"\n"a","1.5","-2.0"\n"é","0.25","3.0"\n"c","4.0","5.0"\n',
        DECIMALS.replace(" ", ";").replace(".", ","),
        "3 2\n" + DECIMALS.replace(".", ","),
        "3 2\na 1.5,-2.0\né 0.25,3.0\nc 4.0,5.0\n",
        binary(b""),
        gzip.compress(binary()),
        gzip.compress(TEXT.encode()),
    ],
)
def test_every_form_gives_the_same_vectors(monkeypatch, content, batch):
    monkeypatch.setattr(importers, "_BATCH_BYTES", batch)
    assert rows(content) == ROWS
    assert list(rows(content, limit=2)) == ["a", "é"]


@pytest.mark.parametrize("word", ["a\xa0b", "a\x85b", ". . .", "route 66", "#", "2"])
def test_odd_words_load_intact(word):
    assert list(rows(f"x 1.0 2.0\n{word} 3.0 4.0\ny 5.0 6.0\n")) == ["x", word, "y"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.replace("3 2", "2 2"), "says 2 rows, but it holds 3"),
        (TEXT.replace("3 2", "4 2"), "says 4 rows, but it holds 3"),
        (binary(count=2), "says 2 rows, but it holds 3"),
        (binary(count=4), "says 4 rows, but it holds 3"),
        (TEXT.replace("3 2", "1000000000000 2"), "claims 1,000,000,000,000 rows"),
        (TEXT.replace("3 2", "100000000 2"), "more than the file can hold"),
        (TEXT.replace("0.25 3", "0.25"), "Line 3 "),
        (TEXT.replace("0.25 3", "0.25 3.0 7"), "Line 3 "),
        (TEXT.replace("0.25", "nan"), "not a usable number"),
        (binary()[:-4], "cut short"),
        (pickle.dumps(ROWS), "(?s)pickle.*from_gensim"),
        (b"\xba\x16\x4f\x2f" + bytes(60), r"damaged or cut fastText"),
        ("<!DOCTYPE html>\n<html><body>Quota exceeded</body></html>\n", "web page"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n", "LFS pointer"),
        ("1.5\t2\n0.25\t3\n", "no words"),
        ("a,1.5,2.5\n" * 30 + "b,1.5\n", "Line 31 "),
        ("just some prose\n", "neither a model nor a vector file"),
    ],
)
def test_faults_are_named(content, message):
    with pytest.raises(W2VError, match=message):
        rows(content)


@pytest.mark.parametrize(
    ("content", "words"), [(b"a\xc3 1.0\na\xc4 2.0\nb 3.0\n", 3), (b"a 1.0\na 2.0\nb 3.0\nb 4.0\n", 2)]
)
def test_cut_or_repeated_words_give_one_warning(content, words):
    with pytest.warns(UserWarning) as caught:
        vectors = w2vtui.load(write("v.txt", content)).vectors
    assert len(caught) == 1 and len(vectors) == words and vectors["b"] == 3


@given(
    st.sampled_from([b"", b"2 2\n", b"1 1\na ", b"a 1 2\n"]),
    st.binary(max_size=40) | st.text("ab 1.-e\n\r\t", max_size=40).map(str.encode),
)
def test_any_bytes_give_vectors_or_our_error(start, rest):
    try:
        with warnings.catch_warnings(action="error"):
            loaded = rows(start + rest)
    except W2VError:
        return
    assert loaded and np.isfinite(list(loaded.values())).all()


def test_a_corpus_is_not_taken_for_vectors():
    assert all(holds_vectors(write("a", content)) for content in (TEXT, TEXT[4:], binary()))
    assert not any(
        holds_vectors(write("a", content))
        for content in ("the cat sat\n", "17 204 3\n8 9 12\n", "12 7\n4 5 6\n", "Chapter 1.2\nIt was")
    )


@pytest.mark.parametrize(
    ("name", "shape"),
    {
        "word2vec_pre_kv_c": (1750, 10),
        "euclidean_vectors.bin": (2747, 10),
        "euclidean_vectors.bin.gz": (2747, 10),
        "test_glove.txt": (76, 50),
        "test_glove.txt.bz2": (76, 50),
        "lee_fasttext.vec": (1762, 10),
        "crime-and-punishment.vec": (291, 5),
        "similarity.bin": (41, 100),
        "similarity.txt": (41, 100),
        "similarity.nodims": (41, 100),
        "high_precision.kv.bin": (2, 2),
        "high_precision.kv.txt": (2, 2),
        "utf8-incomplete.bin": (3, 3),
        "w2v_keyedvectors_load_test.modeldata": (2, 3),
    }.items(),
)
def test_real_files(name, shape):
    path = shared_data(f"formats/{name}")
    assert holds_vectors(path) and load_model(path).tables["in"].shape == shape


@pytest.mark.parametrize("name", ["out", "out.gz"])
@pytest.mark.parametrize("format", ["text", "binary", "glove"])
def test_exports_round_trip_exactly_through_us_and_gensim(format, name):
    generator = np.random.default_rng(0)
    matrix = (generator.normal(size=(5, 40)) * 10.0 ** generator.integers(-30, 9, (5, 40))).astype(np.float32)
    model = w2vtui.load(write_vectors("v.txt", ["é", "[/s]", "=SUM(A1)", "a\\", "2"], matrix))
    vectors = model.vectors
    model.export(name, format)
    ours = w2vtui.load(name).vectors
    theirs = from_gensim("models").KeyedVectors.load_word2vec_format(
        name, binary=format == "binary", no_header=format == "glove"
    )
    assert ours.words == theirs.index_to_key == vectors.words
    assert np.array_equal(ours.matrix, matrix) and np.array_equal(theirs.vectors, matrix)


def test_projector_and_numpy_exports(topics):
    model = w2vtui.train(topics, **SMALL | {"dim": 7})
    vectors = model.vectors
    with pytest.warns(match="The words are in"):
        model.export("v.tsv", "projector")
        model.export("v.npy")
    assert np.array_equal(np.loadtxt("v.tsv", np.float32, delimiter="\t"), vectors.matrix)
    assert np.array_equal(np.load("v.npy"), vectors.matrix)
    assert Path("v.metadata.tsv").read_text().split() == Path("v.words.txt").read_text().split() == vectors.words


def test_a_space_in_a_word_is_reported_and_a_clash_noticed():
    model = w2vtui.train([["new york", "new_york", "los angeles"]] * 9, **SMALL, sample=0)
    with pytest.warns() as caught:
        model.export("out")
    notes = " ".join(str(warning.message) for warning in caught)
    assert "los_angeles" in notes and "clash" in notes
    assert w2vtui.load("out").vectors.words == ["los_angeles", "new_york_", "new_york"]


def test_the_ending_chooses_the_format_unless_one_is_given(cli):
    write("v.txt", TEXT)
    for name, format in {"o.bin": "binary", "o.csv.gz": "csv", "o.npy.gz": "npy", "o.npy.xz": "npy"}.items():
        assert f"--format {format}" in cli("export", "v.txt", name).err
    assert Path("o.bin").read_bytes() == binary()
    assert gzip.decompress(Path("o.csv.gz").read_bytes()).decode("utf-8-sig").startswith("word,v1,v2\na,1.5,-2\n")
    for name, opener in (("o.npy.gz", gzip.open), ("o.npy.xz", lzma.open)):
        with opener(name) as file:
            assert np.load(file).tolist() == list(ROWS.values())
    assert "ends in .bin" in cli("export", "v.txt", "o.bin", "--format", "text").err
    assert Path("o.bin").read_text() == TEXT


@pytest.mark.parametrize("format", ["csv", "projector"])
def test_tables_that_we_export_open_again(cli, format):
    write("v.txt", TEXT)
    assert cli("export", "v.txt", "p.tsv", "--format", format).status == 0
    model = load_model(Path("p.tsv"))
    assert dict(zip(model.vocabulary.words, model.tables["in"].tolist(), strict=True)) == ROWS


def test_a_dash_is_standard_output(cli):
    assert cli("export", write("v.txt", TEXT), "-").out == TEXT and not Path("-").exists()
    assert "two files" in cli("export", "v.txt", "-", "--format", "npy").err


@pytest.mark.parametrize("line", ["export i.txt - --format neighbours", "words i.txt --csv"])
def test_apostrophes_in_csv_are_noted_and_can_be_left_out(cli, line):
    write("i.txt", "-5 1.0 0.0\n@home 0.9 0.1\n")
    safe, verbatim = cli(*line.split()), cli(*line.split(), "--verbatim")
    assert "'@home" in safe.out and "--verbatim" in safe.err
    assert verbatim.out == safe.out.replace("'", "") and "apostrophe" not in verbatim.err


def test_unicode_spaces_shift_no_label_and_are_reported(cli):
    write("v.txt", "\u3000 1.0 0.0\na\xa0b 0.9 0.1\n")
    assert "became _" in cli("export", "v.txt", "p.tsv", "--format", "projector").err
    assert Path("p.metadata.tsv").read_text() == "_\na\xa0b\n"
    assert "stays in 2 words" in cli("export", "v.txt", "o.txt").err
