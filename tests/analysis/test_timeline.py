"""A word's meaning through periods, on a corpus with one planted change."""

import csv
import io
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, topics_text, write
from w2vtui.analysis.anchors import nearest_rows
from w2vtui.analysis.drift import Drift
from w2vtui.analysis.meanings import Meanings, Witnesses
from w2vtui.analysis.study import Study
from w2vtui.analysis.timeline import Timeline
from w2vtui.stats import rate_intervals


@pytest.fixture(scope="module")
def model(library):
    return w2vtui.load(library)


def found(model, *arguments, **options):
    return Timeline(*arguments, **options).ask(model._subject)


def test_each_period_has_its_own_neighbours_and_curves(cli, library):
    write("late.txt", "b1\nb2\nb3\n")
    near = ("--near", "a1", "--near", "@late.txt", "--near", "a1:b1")
    early, late = cli("timeline", library, "bank", "--breaks", "1900", *near, "--json").json
    assert [(row["period"], row["label"], row["unit"], row["units"]) for row in (early, late)] == [
        ("1850", "1850–1899", "author", 6),
        ("1900", "1900–1922", "author", 6),
    ]
    assert [{word[0] for word in row["similar"]} for row in (early, late)] == [{"a"}, {"b"}]
    assert "bank" not in late["similar"] and [near["to"] for near in late["near"]] == ["a1", "@late.txt", "a1:b1"]
    assert [before["low"] > after["high"] for before, after in zip(early["near"], late["near"], strict=True)] == [
        1,
        0,
        0,
    ]
    assert early["near"][2]["high"] < 0 < late["near"][2]["low"]
    asked = cli("query", library, "bank[year<1900] ~ a1", "--json").json["similarity"]
    assert early["near"][0]["score"] == pytest.approx(asked, abs=0.03)


def test_anchors_show_a_change_only_if_there_is_one(model):
    changed, steady = found(model, "bank", step="10"), found(model, "c1", step="10")
    assert [anchor[0] for anchor in changed.details.anchors] == ["a", "b"] and "chosen to show" in changed.summary
    assert len(steady.details.anchors) == 1 and "No clear change" in steady.summary
    meaning, frequency = changed.chart.charts
    assert [series.name for series in meaning.series] == changed.details.anchors
    assert list(frequency.series[0].x) == sorted(frequency.series[0].x) and "by author" in changed.chart.footnote


def test_a_word_may_name_its_anchor_or_have_a_condition(model):
    assert model.timeline("bank ~ a1") == model.timeline("bank", near="a1") == model.timeline("bank", near=["a1"])
    part = found(model, "bank[year>1905]", step="20")
    assert [period.label for period in part.details.periods] == ["1906–1919", "1920–1922"]
    assert [row["label"] for row in part.plain()] == ["1900–1919", "1920–1939"] and "year>1905" in part.chart.footnote
    assert [row["per_million"] for row in part.plain()] == [
        row["per_million"] for row in model.timeline("bank", "year", step=20, where="year>1905")
    ]


def test_few_uses_give_no_figures_and_a_periods_condition_finds_its_documents(model):
    periods = found(model, "bank", "year", step="10", near="a1").details.periods
    assert [period.near[0].score is None for period in periods] == [period.uses < 10 for period in periods]
    assert "under 10 uses has no similarity" in found(model, "bank", step="10").chart.footnote
    assert not periods[3].similar and periods[3].near[0].low is None
    assert len(model.passages("bank", where=periods[1].condition, top=None)) == periods[1].uses


def test_a_split_gives_each_group_every_period(cli, library):
    books = (f"Author{n // 2}_Book{n}_{1850 + 2 * n + 26 * (n > 11)},{'xy'[n // 2 % 2]}\n" for n in range(24))
    shelved = ("bank", "--metadata", write("m.csv", "file,shelf\n" + "".join(books)), "--split", "shelf")
    rows = list(
        csv.DictReader(io.StringIO(cli("timeline", library, *shelved, "--breaks=1900", "--near=a1", "--csv").out))
    )
    assert [(row["group"], row["period"], row["documents"]) for row in rows] == [
        (group, period, "6") for group in "xy" for period in ("1850", "1900")
    ]
    assert float(rows[2]["low a1"]) > float(rows[3]["high a1"])
    assert len(rows[0]["stability"].split()) == len(rows[0]["neighbours"].split()) > 0


@pytest.mark.parametrize(
    ("by", "unit", "rate_unit"), [("author", "document", "document"), ("title", "use", "document")]
)
def test_units_fall_back_where_a_period_has_only_one(model, by, unit, rate_unit):
    finding = found(model, "bank", by, unit="author", near="a1")
    course = finding.details
    assert (course.unit, course.rate_unit, course.is_ordered) == (unit, rate_unit, False)
    assert f"by {unit}" in " ".join(finding.notes) and not finding.chart.charts[0].are_joined
    assert all(period.near[0].low < period.near[0].high for period in course.periods)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"breaks": "1900", "step": 10}, "takes the place of step"),
        ({"breaks": "soon"}, "must be numbers or dates"),
        ({"breaks": 1492}, "No break parts the documents"),
        ({"by": "author", "breaks": 5}, "breaks needs numbers or dates"),
        ({"split": "title"}, "title has 24 values"),
        ({"by": "author", "split": "author"}, "already those of author"),
        ({"word": "bank + a1"}, "a sum of words has none"),
        ({"near": "bnak"}, "Did you mean bank"),
        ({"near": "a1:b1:c1"}, "pairs of words"),
    ],
)
def test_refusals(model, options, said):
    with pytest.raises(w2vtui.W2VError) as refusal:
        model.timeline(**{"word": "bank", **options})
    assert said in str(refusal.value)


def test_breaks_may_be_dates_in_any_order():
    rows = [f"2024-{1 + at % 6:02}-09,{line}\n" for at, line in enumerate(topics_text(600).splitlines())]
    model = w2vtui.train(write("t.csv", "date,text\n" + "".join(rows)), **SMALL)
    finding = found(model, "a1", breaks=["2024-05", "2024-02-10", "2031"])
    assert [(period.label, period.documents) for period in finding.details.periods] == [
        ("before 2024-02-10", 200),
        ("2024-02-10 to 2024-05", 200),
        ("from 2024-05", 200),
    ]
    assert "2031 parts no documents" in " ".join(finding.notes) and len(finding.details.ticks) == 3


def test_breaks_name_their_periods_along_the_figure(model):
    assert [name for _, name in found(model, "bank", breaks="1900").details.ticks] == ["1850–1899", "1900–1922"]


def test_the_map_is_fitted_once_for_each_matrix_and_choice_of_documents(model, monkeypatch):
    first, fits, fit = model.timeline("bank"), [], Meanings._fit
    monkeypatch.setattr(Meanings, "_fit", lambda *given: fits.append(1) or fit(*given))
    assert model.timeline("bank") == first and not fits
    model.timeline("bank", where="year>1853")
    model.timeline("bank", where="year>1853", matrix="out")
    assert len(fits) == 2


def test_the_rarest_words_of_a_large_text_are_no_neighbours():
    lexicon = SimpleNamespace(vocabulary=SimpleNamespace(known_counts=np.array([10**7, 50, 50, 5])))
    vectors = SimpleNamespace(lexicon=lexicon, matrix=np.eye(4, dtype=np.float32), norms=np.ones(4, np.float32))
    assert nearest_rows(vectors, np.array([[1, 3, 2, 4]], np.float32), 3, {1}) == [[2, 0]]


def test_an_authors_style_is_not_taken_for_a_words_meaning():
    chance = np.random.default_rng(0)

    def book(topic):
        words = np.char.add(topic, chance.integers(300, size=4000).astype(str)).astype(object)
        words[::40], words[1::40] = "thing", "c"
        return "\n".join(" ".join(line) for line in words.reshape(-1, 20))

    model = w2vtui.train([{"text": book("ab"[n // 2 % 2])} for n in range(16)], **SMALL)
    study, books = Study(model._subject.embedding), np.arange(16)
    meanings, uses = Meanings(study, model.vectors), study.term("thing").found
    authors = study.documents.holding(uses[:, 0]) // 2
    own, shared = (meanings.witnesses(uses, authors, books, 8, writers=writers) for writers in (books // 2, None))
    assert own.offsets.var(axis=0).sum() < shared.offsets.var(axis=0).sum() / 4


def test_replicas_say_how_far_a_curve_moves(cli, library):
    shutil.copytree(library.parent, "copy")
    cli("replicas", "copy/m.w2v", "-n", 2, "--by", "documents")
    result = cli("timeline", "copy/m.w2v", "bank", "--breaks=1900", "--near=a1:b1", "--json")
    assert "2 replicas" in result.err and all(0 < row["near"][0]["spread"] < 0.2 for row in result.json)


def test_few_uses_neither_shrink_a_cosine_nor_escape_its_interval():
    chance, truth, curves = np.random.default_rng(0), np.eye(50)[0] * 0.6 + np.eye(50)[1] * 0.8, []
    space = SimpleNamespace(origin=np.zeros(50), radius=1.0)

    def period(uses):
        offsets = truth + chance.normal(size=(3, 50)) * np.sqrt(0.005 + 0.3 / uses)
        return Witnesses(offsets, np.full(3, 1 / 3), np.ones(3), np.full(3, 1 / uses), np.zeros(50))

    for _ in range(100):
        curves.append(Drift(space, [period(uses) for uses in (5, 50) * 4]).curve(np.eye(50)[0]))
    scores, lows, highs = np.array(curves).T
    assert scores[::2].mean() == pytest.approx(0.6, abs=0.025) and scores[1::2].mean() == pytest.approx(0.6, abs=0.01)
    assert 0.91 < np.mean((lows <= 0.6) & (highs >= 0.6)) < 0.98


@pytest.mark.parametrize("units", [2, 8, 100])
def test_intervals_cover_the_true_rate(units):
    chance, periods = np.random.default_rng(0), np.arange(10).repeat(units)
    samples = (chance.poisson(chance.gamma(4, 5, len(periods))) for _ in range(50))
    lows, highs = np.vstack([rate_intervals(counts, np.full(len(periods), 1000), periods, 10) for counts in samples]).T
    assert 0.92 < np.mean((lows <= 0.02) & (highs >= 0.02)) < 0.99 and np.mean(highs - lows) < 0.07 / units**0.5


def test_intervals_allow_for_a_name_that_few_documents_have_and_for_none():
    chance, lengths, periods = np.random.default_rng(0), np.full(100, 1000), np.arange(100) // 10
    samples = (chance.poisson(100, 100) * (chance.random(100) < 0.05) for _ in range(60))
    lows, highs = np.vstack([rate_intervals(counts, lengths, periods, 10) for counts in samples]).T
    assert np.mean((lows <= 0.005) & (highs >= 0.005)) > 0.9
    assert rate_intervals(0 * lengths, lengths, periods, 10)[0] == pytest.approx((0, 3.92e-4), rel=0.01)
    # A change is no burst.
    assert rate_intervals(100 * (periods > 4), lengths, periods, 10)[-1] == pytest.approx((0.0937, 0.1065), rel=0.01)


def test_the_step_widens_until_most_periods_have_a_meaning():
    for year in range(1800, 2000, 5):
        write(f"texts/{year}.txt", topics_text(20) + " a1 rare a2." + " a1 common a2." * 5)
    model = w2vtui.train("texts", fields_from="{year}", **SMALL)
    assert [found(model, word).details.step for word in ("common", "rare")] == ["20", "50"]


def test_a_stub_of_a_period_does_not_set_the_scale():
    for year in range(1895, 2000):
        write(f"texts/{year}.txt", topics_text(5) + " a1 word a2." * 2)
    model = w2vtui.train("texts", fields_from="{year}", **SMALL)
    assert list(found(model, "word", step="50").chart.charts[-1].series[0].is_doubtful) == [True, False, False]
