import subprocess
import sys
import unicodedata
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.text import Text

from w2vtui.results.charts import FORMATS, MOST_BARS, Bar, Bars, Lines, Point, Scatter, Series
from w2vtui.results.drawing import drawn, render
from w2vtui.results.finding import file_name
from w2vtui.results.placing import place_labels
from w2vtui.results.sheet import shown

LONG = "a name that goes on for far longer than anyone would want to read " * 2
CROWD = np.random.default_rng(0).normal(size=(60, 2)) ** 3
CHARTS = {
    "lines": Lines(LONG, LONG, "loss", [Series(LONG[: 9 * at], [1, 2e5], [at, 1e4]) for at in (1, 2, 9)], True),
    "bars": Bars(
        "counts",
        "decade",
        LONG,
        [Bar(LONG, 2e6, (1e6, 3e6), LONG, group="one"), Bar("b", -1e6, None, "few", True, "two"), Bar("c", np.nan)],
        LONG * 2,
    ),
    "map": Scatter("map", "x", LONG, [Point(f"word {at}", x, y, at % 7, at < 2) for at, (x, y) in enumerate(CROWD)]),
}


def written(figure):
    """The texts that are really drawn, with their boxes."""
    found, draw = {}, Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text():
            found[text] = Text.get_window_extent(text, renderer)  # without any leader
        draw(text, renderer)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.draw_without_rendering()
    return [(text.get_text(), box) for text, box in found.items()]


@pytest.mark.parametrize("name", CHARTS)
def test_no_text_is_clipped_or_overlaps_another(name):
    with drawn(CHARTS[name], "png") as (figure, notes):
        texts = written(figure)
    assert len(texts) > 8
    assert [text for text, box in texts if not all(figure.bbox.contains(*corner) for corner in box.corners())] == []
    assert [(a, b) for (a, first), (b, second) in combinations(texts, 2) if first.overlaps(second)] == []
    if name == "map":
        labelled = [text for text, _ in texts if text.startswith("word")]
        assert "word 0" in labelled and 30 < len(labelled) < 60  # half of the points lie in one heap
        assert notes == [f"No room was found for the labels of {60 - len(labelled)} of the 60 points."]


@pytest.mark.parametrize(("count", "is_ordered", "named"), [(3, False, 3), (60, False, 45), (60, True, 14)])
def test_a_legend_names_the_groups_that_fit_and_labels_keep_clear_of_every_point(count, is_ordered, named):
    points = [Point("" if at % 40 else f"text {at}", at % 20, at // 20, at % count) for at in range(240)]
    chart = Scatter("t", "x", "y", points, groups=[f"group {at}" for at in range(count)], is_ordered=is_ordered)
    with drawn(chart, "png") as (figure, notes):
        texts = written(figure)
        places = figure.axes[0].transData.transform([(point.x, point.y) for point in points])
        assert sum(len(line.get_xdata()) for line in figure.axes[0].lines) == 240
    words = [text for text, _ in texts]
    assert sum(word.startswith("group") for word in words) == named and ("other" in words) == (named == 45)
    assert [box.count_contains(places) for text, box in texts if text.startswith("text")] == [0] * 6 and not notes


def test_a_lone_point_is_labelled_beside_it_and_a_heap_by_leaders():
    points = np.array([[20.0, 20], *[[100, 100]] * 6])
    lone, *heap = place_labels(points, np.tile([30.0, 8], (7, 1)), (0, 0, 200, 200), 2)
    assert lone.leader is None and all(place.leader for place in heap)


def test_words_stay_text_and_a_missing_glyph_is_told():
    names = ["$x^2$", "\\alpha", "<b>&", "_a", "שלום", "\U0010fffd", "\x1b[2J"]
    content, notes = render(Bars("$t$", "word", "n", [Bar(name, 1, group="_g") for name in names]), "svg", "us")
    texts = {text.text for text in ElementTree.fromstring(content).iter("{http://www.w3.org/2000/svg}text")}
    assert texts >= {*names[:-1], "\\x1b[2J", "$t$", "_g"}
    assert len(notes) == 1 and "1 character" in notes[0] and "U+10FFFD" in notes[0] and "Install" in notes[0]


@pytest.mark.parametrize("format", FORMATS)
def test_any_character_can_be_in_any_text(format):
    plane = list(map(chr, range(2**16)))
    odd = [*{unicodedata.category(sign): sign for sign in plane}.values(), "\U0001f600", "\U000e0041"]
    odd += [sign for sign in plane if unicodedata.category(sign) == "Cf"]
    mark = "\ufeff\ud800\0z"
    bars = [Bar(f"{mark} {'a'.join(odd[at : at + 8])}", 1, remark=mark, group=mark) for at in range(0, len(odd), 8)]
    content, _ = render(Bars(mark, mark, mark, bars, " ".join(odd)), format, "us")
    if format == "svg":
        assert "\\ufeff\\ud800\\x00z" in ElementTree.fromstring(content).itertext()


def test_bars_that_would_not_fit_a_page_are_told(monkeypatch):
    monkeypatch.setattr("w2vtui.results.plots.MOST_BARS", 2)
    with drawn(Bars("t", "n", "v", [Bar(str(at), at) for at in range(MOST_BARS)]), "pdf") as (figure, notes):
        assert len(figure.axes[0].patches) == 2 and notes == [f"The first 2 of {MOST_BARS} bars are drawn."]


def test_an_arrow_between_right_to_left_words_keeps_its_direction():
    assert shown("הוא → היא") == "הוא\u200e → \u200eהיא" and shown("he → she") == "he → she"


def test_a_file_is_named_after_its_content_in_any_script():
    assert [file_name(text, ".pdf") for text in ("../King − man map", "हिन्दी", "?")] == [
        "king-man-map.pdf",
        "हिन्दी.pdf",
        "result.pdf",
    ]


def test_matplotlib_is_loaded_only_to_draw():
    code = "import sys, w2vtui.cli.questions, w2vtui.tui.screens.saving; sys.exit('matplotlib' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code], check=False, cwd=__file__.rpartition("tests")[0]).returncode == 0
    )
