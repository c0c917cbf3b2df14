"""Documents by concept and by likeness, their vectors and their map."""

import csv
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, topics_text, write
from w2vtui.analysis.document_index import DocumentIndex
from w2vtui.analysis.document_vectors import _vectors
from w2vtui.analysis.question import Subject
from w2vtui.analysis.study import Study
from w2vtui.analysis.word_map import Map
from w2vtui.evaluation.tf_idf import Bags, cosines
from w2vtui.storage.loading import load_model
from w2vtui.vectors.embedding import Embedding

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """Six books on each of four topics, of many lengths. Two of each six share a rare name."""
    folder = tmp_path_factory.mktemp("shelf")
    for number in range(24):
        topic, year = "abcd"[number % 4], 1800 + 5 * number
        text = topics_text(30 + 20 * number, number, topic) + f"name{number % 12} hero{number % 12}\n" * 2
        write(folder / f"books/{topic}_Book{number}_{year}.txt", text.replace("a1 ", "a2 ") if number == 4 else text)
    w2vtui.train(folder / "books", **SMALL, fields_from="{topic}_{title}_{year}").save(folder / "m.w2v")
    return folder / "m.w2v"


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """A table with a row that has no words, and a field that a spreadsheet would run."""
    folder = tmp_path_factory.mktemp("rows")
    lines = [f"{line[0]},{line}" for line in topics_text(600).splitlines()]
    write(folder / "t.csv", "\n".join(["kind,text", "=1+1,a1 a2 a3", "none,...", *lines, ",b1 b2"]))
    w2vtui.train(folder / "t.csv", **SMALL, text_column="text").save(folder / "m.w2v")
    return folder / "m.w2v"


def index_of(path):
    embedding = Embedding(load_model(path))
    return DocumentIndex(Study(embedding), embedding.vectors(), lambda _: None)


def titles(found):
    return [row["fields"]["title"] for row in found]


def test_bags_agree_with_a_dense_matrix():
    rng = np.random.default_rng(0)
    texts = [rng.zipf(1.2, size) % 3000 for size in (0, 5, 9000, 5, 0, *rng.integers(1, 60, 60), 0)]
    dense = np.array([np.bincount(text, minlength=3000) for text in texts], float)
    bags, table = Bags.of(texts), rng.random((3000, 4), np.float32)
    assert np.allclose(bags.sums(table), dense @ table, rtol=1e-4)
    assert np.allclose(bags.taken([4, 2, 1]).dots(table[:, 0]), dense[[4, 2, 1]] @ table[:, 0], rtol=1e-4)
    weights = (dense > 0) * (1 + np.log(np.maximum(dense, 1))) * (1 + np.log(67 / ((dense > 0).sum(axis=0) + 1)))
    weights /= np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-9)
    assert np.allclose(cosines(texts), np.maximum(weights @ weights.T, np.eye(66)), atol=1e-5)


def test_a_document_is_counted_whole_across_blocks_and_ranked_alike_in_parts(shelf, monkeypatch):
    monkeypatch.setattr("w2vtui.analysis.study._STEP", 700)
    monkeypatch.setattr("w2vtui.analysis.document_index._VERSION", "in small blocks")
    monkeypatch.setattr("w2vtui.analysis.document_index._MOST_ENTRIES", 30)
    index = index_of(shelf)
    for document in range(24):
        bag = index.counts.taken([document])
        text = (shelf.parent / "books" / Path(index.study.documents.name(document)).name).read_text()
        assert dict(zip(map(index.word, bag.terms), bag.values, strict=True)) == Counter(text.split())
    among = index.likeness_among(index.counts.taken(index.with_words))
    assert np.allclose([index.likeness_to(at, lambda _: None) for at in range(24)], among, atol=1e-5)


def test_a_concept_finds_its_documents_whatever_their_length_and_their_words(cli, shelf):
    found = cli("search", shelf, "a1", "--documents", "--top=24", "--json").json
    assert [row["fields"]["topic"] for row in found[:6]] == ["a"] * 6
    assert [row["score"] > 0 for row in found] == [True] * 6 + [False] * 18
    counts = {row["name"]: row["count"] for row in cli("counts", shelf, "a1", "--json").json}
    assert {row["name"]: row["count"] for row in found} == counts
    model = w2vtui.load(shelf)
    write("sea.txt", "b1\nc1\nunheard\n")
    assert {row["fields"]["topic"] for row in model.search("@sea.txt", documents=True, top=12)} == {"b", "c"}
    assert {row["fields"]["topic"] for row in model.search("d1 and d2", documents=True, top=6)} == {"d"}
    assert len(model.search("a1", documents=True, where="year<1830")) == 6


@pytest.mark.parametrize(("condition", "company"), [("year<1900", "a"), ("year>=1900", "b")])
def test_a_word_with_a_condition_ranks_by_its_meaning_there(library, condition, company):
    model = w2vtui.load(library)
    found = model.search(f"bank[{condition}]", documents=True, top=24)
    assert {row["name"] for row in found} == {row["name"] for row in model.documents(where=condition)}
    assert {word[0] for row in found for word in row["words"] if word != "bank"} == {company}


def test_likeness_goes_by_rare_words_and_then_by_topic(shelf):
    model = w2vtui.load(shelf)
    found = model.search(like="book13", top=99)
    assert titles(found)[0] == "Book1" and "Book13" not in titles(found) and len(found) == 23
    assert {row["fields"]["topic"] for row in found[:5]} == {"b"}
    assert model.search(like="Book13", where="year<1830") == [row for row in found if row["fields"]["year"] < "1830"]


def test_a_name_may_be_any_unique_part(shelf):
    model = w2vtui.load(shelf)
    names = [row["name"] for row in model.documents()]
    name = next(name for name in names if "Book1_" in name)
    for typed in ("BOOK1", "1805", "b_Book1_1805", "1805 book", f"#{names.index(name) + 1}"):
        assert model.search(like=typed) == model.search(like=name), typed
    for values, said in [
        ({"like": "180"}, r"fits 2 documents: .*a_Book0_1800.txt \(#1\).*b_Book1_1805"),
        ({"like": "Boook13"}, "No document is called.*Did you mean.*Book13"),
        ({"like": "1805", "text": "a1"}, "takes the place of a text"),
        ({"documents": True}, "no word to search for"),
        ({"documents": True, "text": "@absent"}, "no list called"),
        ({"documents": True, "text": "zz yy"}, "No word of"),
    ]:
        with pytest.raises(w2vtui.W2VError, match=said):
            model.search(**values)


def test_the_vectors_and_the_map_keep_the_likeness(shelf):
    model, index = w2vtui.load(shelf), index_of(shelf)
    vectors, likeness = model.embed(documents=True), index.likeness_among(index.counts.taken(index.with_words))
    assert vectors.shape == (24, model.vectors.dim) and vectors.dtype == np.float32
    assert abs(vectors @ vectors.T - likeness).max() < 0.08
    points = model.map(documents=True, by="topic")
    places, topics = np.array([(it["x"], it["y"]) for it in points]), np.array([it["group"] for it in points])
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, :6]
    assert (topics[nearest] == topics[:, None]).all()
    chart = Map(documents=True, by="year").ask(Subject(Embedding(load_model(shelf)))).chart
    assert chart.is_ordered and chart.groups[0] == "1800–1809" and chart.points[0].group == 0


def test_a_document_outside_the_fit_gets_the_vector_that_it_would_inside(shelf):
    index, order = index_of(shelf), np.arange(24)
    inside, outside = (np.vstack([*_vectors(index, asked, lambda _: None)]) for asked in (order, order[5:]))
    assert np.allclose(inside[5:], outside, atol=1e-3)


def test_vectors_are_written_with_their_names_and_fields(cli, rows):
    listed = cli("documents", rows, "--json").json
    assert "got zeros" in cli("embed", rows, "--documents", "-o", "d.npy").err
    cli("embed", rows, "--documents", "-o", "d.csv")
    vectors = np.load("d.npy")
    beside, both = (
        list(csv.reader(Path(name).read_text("utf-8-sig").splitlines())) for name in ("d.documents.csv", "d.csv")
    )
    assert [row[0] for row in beside[1:]] == [row["name"] for row in listed]
    assert beside[:2] == [["name", "kind"], ["t.csv: row 1", "'=1+1"]] and [row[:2] for row in both] == beside
    assert np.allclose(np.array([row[2:] for row in both[1:]], float), vectors, atol=1e-6)
    assert np.allclose(np.linalg.norm(vectors, axis=1), [row["tokens"] > 0 for row in listed], atol=1e-5)
    assert np.array_equal(w2vtui.load(rows).embed(documents=True, output="p.npy"), vectors)
    assert Path("p.npy").read_bytes() == Path("d.npy").read_bytes()

    write("mine.documents.csv", "my notes")
    for output in ("mine.npy", rows.parent / "t.csv"):
        with pytest.raises(w2vtui.W2VError, match=r"not known to be|is the corpus"):
            w2vtui.load(rows).embed(documents=True, output=output)
    assert not Path("mine.npy").exists() and Path("mine.documents.csv").read_text() == "my notes"


def test_many_documents_one_and_one_without_words(cli, rows, monkeypatch):
    monkeypatch.setattr("w2vtui.analysis.document_map.MOST_POINTS", 50)
    monkeypatch.setattr("w2vtui.analysis.document_vectors._MOST_FITTED", 50)
    drawn, model = cli("map", rows, "--documents", "--by=kind", "--json"), w2vtui.load(rows)
    assert len(drawn.json) == 50 and "A random sample of 50 of the 602" in drawn.err
    vectors, kinds = (
        model.embed(documents=True)[2:-1],
        np.array([row["fields"]["kind"] for row in model.documents()[2:-1]]),
    )
    assert (kinds[(vectors @ vectors.T).argsort(axis=1)[:, -2]] == kinds).all()
    with pytest.raises(w2vtui.W2VError, match="row 2 has no words"):
        model.search(like="row 2")
    alone = {"where": 'kind="=1+1"'}
    assert model.search(like="row 1", **alone) == [] and len(model.map(documents=True, **alone)) == 1
    assert np.linalg.norm(model.embed(documents=True, **alone)) == pytest.approx(1)
    assert not model.embed(documents=True, where="kind=none").any()
    for values in ({"by": "kind"}, {"documents": True, "expression": "a1"}, {"documents": True, "where": "kind=none"}):
        with pytest.raises(w2vtui.W2VError, match="documents"):
            model.map(**values)
