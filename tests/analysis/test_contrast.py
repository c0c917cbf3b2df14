"""A contrast's units, and the level of its test."""

import csv
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, topics_text, write
from w2vtui.analysis import differences
from w2vtui.analysis.effects import change_of_context, log_ratio_of_rates
from w2vtui.analysis.group_test import Splits, run_test
from w2vtui.analysis.rate_test import run_rate_test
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


def cells_of(is_a, strata):
    return Splits(is_a, strata).cells


@pytest.mark.parametrize("strata", [1, 3, 12])  # the last has one unit of each side in each
@pytest.mark.parametrize("cosine", [1, 0.6])
def test_the_effect_is_the_true_one_however_few_the_uses(strata, cosine):
    rng, is_a, stratum_of = np.random.default_rng(0), np.arange(24) < 12, np.arange(24) % strata
    truth = np.zeros((24, 30))
    truth[:, :2] = np.where(is_a[:, None], (1, 0), (cosine, (1 - cosine**2) ** 0.5))
    for uses in (2, 200):
        counts = rng.poisson(np.where(is_a, uses, 3 * uses), (400, 24))
        vectors = truth + 0.4 * rng.normal(size=(400, 24, 30)) / np.sqrt(np.maximum(counts, 1))[..., None]
        effects = change_of_context(vectors, counts / (counts + 10), cells_of(is_a, stratum_of))
        assert effects.mean() == pytest.approx(1 - cosine, abs=0.05)


def test_flagged_words_lead_by_effect_and_an_eras_effect_goes_within_eras(model):
    words = model.contrast("year<1872")["words"]
    flagged = [word["effect"] for word in words if word["q"] < 0.05]
    others = [word["z"] for word in words[len(flagged) :]]
    assert words[0]["word"] == "bank" and words[0]["effect"] > 0.8
    assert [word["effect"] for word in words[: len(flagged)]] == sorted(flagged, reverse=True)
    assert others == sorted(others, reverse=True)
    loose, fixed = (
        model.contrast("team=x", word="bank", **options)["words"][0]["effect"]
        for options in ({}, {"within": "year", "step": 72})
    )
    assert loose > 0.1 and abs(fixed) < 0.03


def test_the_ratio_of_rates_is_finite_and_holds_strata_fixed():
    is_a, lengths = np.array([True, True, False, False]), np.array([100, 900, 9000, 1000])
    counts = np.array([[8, 9, 720, 10], [0, 0, 3, 1]])  # the first word has one rate in each stratum
    pooled = log_ratio_of_rates(counts, lengths, cells_of(is_a, np.zeros(4, int)))
    assert pooled[0] == pytest.approx(np.log2(17 / 73)) and -9 < pooled[1] < 0
    assert log_ratio_of_rates(counts, lengths, cells_of(is_a, np.arange(4) % 2))[0] == pytest.approx(0)


def test_frequency_finds_a_word_of_one_side_and_no_speakers_own(tmp_path):
    for at in range(24):
        added = (
            "tonight " * (5 + at % 4) * (at < 12)
            + "pip " * (300 if at == 0 else at % 4 == 0)
            + "bank " * (9, 36)[at < 12]
        )
        write(tmp_path / f"t/{at}.txt", topics_text(150, at) + added)
    model = w2vtui.train(tmp_path / "t", **SMALL, fields_from="{number}")
    words = model.contrast("number<12", measure="frequency")["words"]
    assert [word["word"] for word in words if word["q"] < 0.05] == ["tonight", "bank"]
    assert (words[0]["count_b"], words[1]["effect"]) == (0, pytest.approx(2, abs=0.1))
    shown = model.contrast("number<12", measure="frequency", word="tonight")
    assert (shown["per_million_b"], shown["passages_b"], len(shown["passages_a"])) == (0, [], 5)


@pytest.mark.parametrize(("sizes", "tokens"), [((6, 6), (1, 1)), ((5, 20), (1, 1)), ((8, 30), (10, 1))])
def test_rates_that_do_not_differ_give_chance_results(sizes, tokens):
    rng, is_a, shares, flagged = np.random.default_rng(1), np.arange(sum(sizes)) < sizes[0], [], 0
    lengths = np.repeat(tokens, sizes) * 10_000
    for _ in range(20):
        counts = rng.poisson(lengths * rng.gamma(2, np.geomspace(2e-3, 5e-5, 250)[:, None], (250, len(is_a))))
        tested = run_rate_test(counts, lengths, is_a, np.zeros(len(is_a), int), lambda _: None)
        shares.append(np.mean(tested.p < 0.05))
        flagged += tested.q.min() < 0.05
    assert 0.025 < np.mean(shares) < 0.075 and flagged <= 3


def test_a_figure_draws_what_was_asked_in_plain_words(cli, library):
    early = ("contrast", library, "--a", "year<1900", "--where", "author!=Author3")
    result = cli(*early, "--top", "25", "-o", "all.svg", "--explain")
    drawn = svg_text("all.svg")
    assert "--top 25" in result.err and len(Path("all.csv").read_text().splitlines()) == 1 + 41
    assert sum(text.startswith(("q = ", "q < ")) and len(text) < 12 for text in drawn) == 25
    for said in ("by year: before 1900 against the rest", "author!=Author3", "compared by author", "Hochberg"):
        assert said in " ".join(drawn)
    result = cli(*early, "--word", "bank", "-o", "bank.svg")
    assert "The words around “bank”" in " ".join(svg_text("bank.svg")) and "Book0_1850" in result.out
    rows = list(csv.DictReader(Path("bank.csv").read_text("utf-8-sig").splitlines()))
    assert {(row["side"], row["near"][0]) for row in rows} == {("A", "a"), ("B", "b")}


def svg_text(path):
    return [text.strip() for text in ElementTree.parse(path).getroot().itertext() if text.strip()]


def test_replicas_are_named_and_tested_on_request(cli, library):
    w2vtui.load(library).save("m.w2v")
    assert not cli("replicas", "m.w2v", "-n", "2").status
    plain = cli("contrast", "m.w2v", "--a", "year<1900", "--json")
    assert "has 2 replicas" in plain.err and "replicas" not in plain.json["words"][0]
    words = cli("contrast", "m.w2v", "--a", "year<1900", "--replicas", "--json").json["words"]
    assert (words[0]["word"], words[0]["replicas"], words[-1]["replicas"]) == ("bank", 2, 0)


def test_python_tests_once_for_many_words_and_again_when_the_fields_change(library, monkeypatch):
    tests, run_test = [], differences.run_test
    monkeypatch.setattr(differences, "run_test", lambda *arguments: tests.append(1) or run_test(*arguments))
    model, sizes = w2vtui.load(library), []
    for size in (4, 6):
        teams = "".join(f"Author{at},{'yes' if at < size else 'no'}\n" for at in range(12))
        write("teams.csv", "author,team\n" + teams)
        sizes += [model.contrast("team=yes", word=word, metadata="teams.csv")["units_a"] for word in ("bank", "c1")]
    assert (sizes, len(tests)) == ([4, 4, 6, 6], 2)
