"""A contrast's units, and the level of its test."""

import csv

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, topics_text
from w2vtui.analysis.group_test import run_test
from w2vtui.analysis.sides import choose_sides
from w2vtui.analysis.study import Study
from w2vtui.errors import W2VError

ODD = "speaker=" + ",".join(f"S{speaker}" for speaker in range(1, 24, 2))


def speech(number):
    """24 speakers give six speeches each, a year apart. `bank` changes its company in 1872, whoever speaks."""
    speaker, year = number // 6, 1800 + number
    text = topics_text(6, number) + topics_text(4, number, "ab"[year >= 1872]).replace("\n", " bank\n")
    return {
        "text": text.replace("\n", " "),
        "speaker": f"S{speaker}",
        "title": f"T{number}",
        "year": year,
        "decade": year // 10 * 10,
        "party": f"P{speaker % 3}",
        "gender": "fm"[speaker > 5],
        "team": "xy"[speaker % 4 == 0 if speaker < 12 else speaker % 4 != 0],  # x is mostly early
        "season": number % 2,
        "when": {0: "1800s", 1: "unknown", 2: ""}.get(number, year),
        "editor": f"E{number // 12}" if number < 120 else "",
    }


@pytest.fixture(scope="module")
def speeches(tmp_path_factory):
    def trained(*left_out):
        rows = [{name: value for name, value in speech(at).items() if name not in left_out} for at in range(144)]
        with (path := tmp_path_factory.mktemp("speeches") / "all.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        return w2vtui.train(path, **SMALL)

    return trained


@pytest.fixture
def model(speeches):
    return speeches("editor")


def test_the_unit_is_the_coarsest_field_that_nests_in_the_groups(model):
    study = Study(model._embedding)
    expected = {
        ("party=P0",): ("speaker", (8, 16)),
        ("party=P0", "party=P1"): ("speaker", (8, 8)),
        ("year<1880",): ("speaker", (13, 11)),  # one straddles; the decade only stands in for the year
        ("year<1836",): ("speaker", (6, 18)),  # gender nests too, by accident
        (ODD,): ("speaker", (12, 12)),
        ("speaker<S14",): ("speaker", (6, 18)),
        ("speaker=S1",): ("document", (6, 138)),
        ("season=1",): ("document", (72, 72)),
        ("party=P0", "", "Document"): ("document", (48, 96)),
        ("season=1", "", "", "speaker"): ("document", (72, 72)),
    }
    found = {asked: choose_sides(study, *asked) for asked in expected}
    assert {asked: (sides.unit, sides.sizes) for asked, sides in found.items()} == expected
    straddled = found["year<1880",]
    assert (straddled.of_document < 0).sum() == 2 and "On both sides: S13." in straddled.notes[0]
    with pytest.raises(W2VError, match="has 3 and the rest has 21"):
        choose_sides(study, "year<1818")


def test_blanks_are_units_by_themselves(speeches):
    sides = choose_sides(Study(speeches("speaker")._embedding), "year<1872")
    assert (sides.unit, sides.sizes, sides.is_member.all()) == ("editor", (6, 4 + 24), True)


def test_a_few_categories_are_no_units(speeches):
    study = Study(speeches("speaker", "editor", "decade")._embedding)
    assert {choose_sides(study, a).unit for a in ("party=P0,P1", "year<1836")} == {"document"}


def test_the_rest_has_no_document_whose_value_does_not_compare(model):
    assert choose_sides(Study(model._embedding), "when<1850", unit="document").sizes == (47, 94)


@pytest.mark.filterwarnings("ignore:There are over 128 units")
@pytest.mark.parametrize("unit", ["", "document"])
def test_holding_the_era_fixed_removes_what_it_explains(model, unit):
    def p_of_bank(a, **options):
        return next(word["p"] for word in model.contrast(a, unit=unit, **options)["words"] if word["word"] == "bank")

    assert p_of_bank("team=x") < 0.05 < p_of_bank("team=x", within="year", step=72)
    assert p_of_bank("year<1872", within="party") < 0.001


def test_many_units_are_matched_in_bundles_of_the_same_strata(model):
    sides = choose_sides(Study(model._embedding), "season=1", within="speaker")
    speakers = [sorted(np.flatnonzero(sides.of_document == row) // 6) for row in range(len(sides.is_a))]
    assert sides.is_a.sum() == 36 and speakers[:36] == speakers[36:] and (sides.strata[:36] == sides.strata[36:]).all()


@pytest.mark.parametrize(
    ("sizes", "uses", "strata"),
    [
        ((4, 4), (20, 20), 1),
        ((5, 15), (20, 20), 1),
        ((5, 20), (100, 3), 1),
        ((8, 14), (10, 100), 1),
        ((8, 12), (20, 20), 4),
    ],
)
def test_groups_that_do_not_differ_give_chance_results(monkeypatch, sizes, uses, strata):
    monkeypatch.setattr("w2vtui.analysis.group_test.SHUFFLES", 199)
    rng, units, shares, flagged = np.random.default_rng(1), sum(sizes), [], 0
    is_a, stratum_of = np.arange(units) < sizes[0], np.arange(units) % strata
    for _ in range(30):
        counts = rng.poisson(rng.gamma(3, np.repeat(uses, sizes) / 3), (100, units)) + 1
        noise = rng.normal(size=(100, units, 8)) / np.sqrt(counts)[..., None]
        styles, habits = 0.05 * rng.normal(size=(2, units, 8))  # the second are shared by words, and unknown
        means = (noise + styles + habits + rng.normal(size=(100, strata, 8))[:, stratum_of]).astype(np.float32)
        tested = run_test(means.__getitem__, styles.astype(np.float32), counts, is_a, stratum_of, lambda _: None)
        shares.append(np.mean(tested.p < 0.05))
        flagged += tested.q.min() < 0.05
    assert 0.03 < np.mean(shares) < 0.07 and flagged <= 4
