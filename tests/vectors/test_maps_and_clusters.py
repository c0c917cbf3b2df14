from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

import w2vtui
from tests.helpers import write_vectors
from w2vtui.analysis.word_map import Map, MapWords, WordMap
from w2vtui.tui.widgets.map_view import Viewport, lay_out


@pytest.fixture
def blobs():
    """Groups a, b and c of 30, 20 and 10 words, and a zero vector."""
    groups = np.repeat([0, 1, 2], [30, 20, 10])
    matrix = np.eye(8)[groups] + np.random.default_rng(0).normal(0, 0.1, (60, 8))
    return write_vectors(
        "v.txt", [f"{'abc'[group]}{n}" for n, group in enumerate(groups)] + ["=zero"], [*matrix, [0] * 8]
    )


def test_clusters_find_the_groups_largest_first_and_export(cli, blobs, tmp_path):
    found = cli("clusters", blobs, "-k", 3, "--json").json
    assert [(len(item["words"]), {word[0] for word in item["words"]}) for item in found] == [
        (30, {"a"}),
        (20, {"b"}),
        (10, {"c"}),
    ]
    assert cli("export", blobs, "labels.csv", "--format", "clusters", "-k", 3).status == 0
    lines = (tmp_path / "labels.csv").read_text("utf-8-sig").splitlines()
    assert (lines[0], lines[1], lines[-2], lines[-1]) == ("word,cluster", "a0,1", "c59,3", "'=zero,")
    assert "at most 61" in cli("clusters", blobs, "-k", 62).err


def test_the_vocabulary_can_be_searched_and_sorted(cli, royal):
    assert [(row["word"], row["rank"]) for row in cli("words", royal, "--pattern", "man$", "--json").json] == [
        ("man", 1),
        ("woman", 2),
    ]
    (longest,) = cli("words", royal, "--sort", "norm", "--top", 1, "--json").json
    assert longest == {"word": "queen", "rank": 4, "count": None, "norm": pytest.approx(18**0.5)}
    assert "not a regular expression" in cli("words", royal, "--pattern", "(").err


@given(
    st.lists(st.text("aé漢字😀\u0301\x1b", min_size=1, max_size=30), min_size=1, max_size=40, unique=True),
    st.integers(1, 90),
    st.integers(1, 30),
    st.floats(1, 8),
)
def test_labels_never_overlap_each_other_or_a_marker(words, width, height, zoom):
    places = np.random.default_rng(len(words)).normal(size=(len(words), 2))
    drawn = WordMap(MapWords("", dict.fromkeys(words, 0), 1), words, places)
    layout = lay_out(drawn, width, height, Viewport(zoom=zoom))
    cells = [{(label.x + at, label.y) for at in range(cell_len(label.text))} for label in layout.labels]
    assert not any(a & b for a, b in combinations([*cells, set(layout.markers)], 2))
    assert all(0 <= x < width and 0 <= y < height for taken in cells for x, y in taken)
    dots = {point: cell for cell, point in layout.markers.items()}
    for label in layout.labels:
        assert dots[label.point] in [(label.x - 2, label.y), (label.x + cell_len(label.text) + 1, label.y)]
    assert set(dots) - {0} <= {label.point for label in layout.labels}


def test_the_map_holds_as_many_words_as_suit_its_room_and_always_the_selected_one():
    words = [f"word{n}" for n in range(41)]
    places = np.random.default_rng(0).normal(size=(41, 2))
    drawn = WordMap(MapWords("", dict.fromkeys(words, 0), 1), words, places)
    assert [len(lay_out(drawn, *size, Viewport()).labels) for size in ((42, 10), (104, 28))] == [12, 41]
    assert {0, 40} <= {label.point for label in lay_out(drawn, 42, 10, Viewport(), 40).labels}


def test_an_analogy_is_a_parallelogram_with_every_corner_labelled(facts_file):
    model = w2vtui.load(facts_file)
    drawn = Map("king - man + woman").ask(model._subject).details
    assert drawn.words[:4] == ["man", "king", "woman", "queen"] and len(drawn.edges) == 4
    man, king, woman, queen = drawn.places[:4]
    assert np.linalg.norm((king - man) - (queen - woman)) < 0.3 * np.linalg.norm(king - man)
    assert {0, 1, 2, 3} <= {label.point for label in lay_out(drawn, 42, 10, Viewport()).labels}


def test_each_frame_lies_as_the_last_did():
    """Two directions of nearly equal spread swap their order, which turns a plain PCA by a right angle."""
    words, ring = list("abcdefgh"), np.exp(2j * np.pi * (np.arange(8) + 0.3) / 8)
    matrices = [np.column_stack([ring.real * wide, ring.imag, np.full(8, 5)]) for wide in (1.05, 0.95)]
    question = Map(words=", ".join(words))
    first, second = (question.ask(w2vtui.load(write_vectors("v.txt", words, one))._subject).details for one in matrices)
    assert abs(second.places - first.places).max() > 0.15
    assert abs(second.turned_like(first).places - first.places).max() < 0.03


def test_a_map_on_two_axes(cli, royal):
    points = cli("map", royal, "king", "--x", "man:woman", "--y", "man:king", "--json").json
    assert next(point["x"] for point in points if point["word"] == "woman") == pytest.approx(0.5**0.5)
    assert cli("map", royal, "king", "--x", "man:woman").status == 2


def test_words_stay_text_in_svg(cli):
    words = ["<script>", "a&b", "漢字", "\x1b[2J"]
    assert cli("map", write_vectors("v.txt", words, np.eye(4) + 0.1), "<script>", "-o", "map.svg").status == 0
    texts = {text.text for text in ElementTree.parse("map.svg").iter("{http://www.w3.org/2000/svg}text")}
    assert texts >= {"<script>", "a&b", "漢字", "\\x1b[2J"}


def test_an_axis_is_drawn_along_itself_with_its_poles_at_the_ends(cli, royal):
    query = "axis(man:woman; king, queen, prince)"
    places = {point["word"]: point["x"] for point in cli("map", royal, query, "--json").json}
    for result in cli("query", royal, query, "--json").json["results"]:
        assert places["man"] <= places[result["word"]] == pytest.approx(result["score"], abs=1e-6)
    assert places["woman"] == max(places.values())
