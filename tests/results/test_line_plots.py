from itertools import combinations, pairwise

import numpy as np
import pytest
from matplotlib.markers import CARETUP

from tests.results.test_drawing import written
from w2vtui.results.charts import Lines, Series, Stack
from w2vtui.results.drawing import drawn
from w2vtui.results.placing import spread

YEARS = list(range(1800, 2021, 20))
TICKS = [(year, f"{year}–{year + 19}") for year in YEARS]


def flat(name, level, x=YEARS, remark=""):
    remarks = [f"{remark}{at}, zeal" for at in range(len(x))] if remark else ()
    return Series(name, x, [level] * len(x), [(level - 0.1, level + 0.1)] * len(x), remarks=remarks)


CHARTS = {
    "stack": Stack(
        "energy",
        [
            Lines("Meaning", "year", "cosine", [flat("vigour", 0.5, remark="fidelity"), flat("oil", 0.5)], ticks=TICKS),
            Lines("Use", "year", "per million", [flat("use", 300)], ticks=TICKS),
        ],
    ),
    "one period": Lines("t", "year", "y", [flat("שלום", 1, [1900], "革命"), flat("b", 2, [1900])]),
    "200 periods": Lines("t", "year", "y", [flat("a", 1, list(range(200)), "retrenchment")]),
    "12 lines": Lines("t", "year", "y", [flat(f"line {at}", at) for at in range(12)]),
    "categories": Lines(
        "t",
        "who",
        "y",
        [flat("a", 1, list(range(45)))],
        ticks=[(at, f"Name {at}") for at in range(45)],
        are_joined=False,
    ),
}


@pytest.mark.parametrize("name", CHARTS)
def test_every_line_is_named_and_no_text_is_clipped_or_overlaps(name):
    chart = CHARTS[name]
    with drawn(chart, "png", "How it was done. " * 30) as (figure, notes):
        texts = written(figure)
    words = [text for text, _ in texts]
    assert [text for text, box in texts if not all(figure.bbox.contains(*corner) for corner in box.corners())] == []
    assert [(a, b) for (a, first), (b, second) in combinations(texts, 2) if first.overlaps(second)] == []
    assert " ".join(words).replace("\n", " ").count("How it was done.") == 30
    if name == "stack":
        assert {"vigour", "oil", *(f"fidelity{at}\nzeal" for at in range(12))} <= set(words) and not notes
    elif name == "200 periods":
        assert notes == ["Words are written above only those points where they fit."]
    elif name == "12 lines":
        assert {series.name for series in chart.series} <= set(words)
    elif name == "categories":
        assert {name for _, name in chart.ticks} <= set(words)


def test_a_doubtful_point_is_hollow_and_does_not_set_the_axis():
    intervals = [(800, 1000), (700, 900), None, (0, 5498), (0, 9000)]
    series = Series("rate", [1, 2, 3, 4, 5], [900, 800, np.nan, 850, 7000], intervals, [False] * 3 + [True] * 2)
    with drawn(Lines("freedom", "period", "rate", [series]), "png") as (figure, _):
        (axes,), caption = figure.axes, " ".join(text for text, _ in written(figure))
        hollow = [x for line in axes.lines if line.get_markerfacecolor() == "white" for x in line.get_xdata()]
        clipped = [x for line in axes.lines if line.get_marker() == CARETUP for x in line.get_xdata()]
        assert axes.get_ylim() == pytest.approx((700, 1000), abs=20)
    assert hollow == [4] and clipped == [4, 5] and "arrowhead" in caption


def test_names_that_would_meet_are_spread_in_their_order():
    places = spread([50, 99, 51, 0, 100], 10, 5, 95)
    assert all(b - a >= 10 for a, b in pairwise(places[at] for at in (3, 0, 2, 1, 4)))
    assert min(places) >= 5 and max(places) <= 95 and places[0] == pytest.approx(50, abs=5)
