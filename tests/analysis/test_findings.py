"""Counts, timelines and contrasts, on a corpus with one planted change."""

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, topics_text, write
from w2vtui.analysis.grouping import group_by, round_step
from w2vtui.analysis.study import Study
from w2vtui.kernels.entries import add_contexts
from w2vtui.stats import false_discovery_rates

EARLY = ("--a", "year<1900", "--unit", "author")


def test_the_planted_change_is_found_with_each_sides_words_and_passages(cli, library):
    found = cli("contrast", library, "--a", "year<1900", "--json").json
    top, *others = found["words"]
    assert (found["unit"], found["units_a"], found["units_b"], len(others)) == ("author", 6, 6, 40)
    assert (top["word"], top["count_a"], top["count_b"]) == ("bank", sum(range(10, 22)), sum(range(22, 34)))
    assert top["q"] < 0.05 and sum(word["q"] < 0.05 for word in others if word["word"][0] in "cd") <= 2
    shown = cli("contrast", library, *EARLY, "--word", "bank", "--json").json
    for kind in ("near", "like"):
        assert [{word[0] for word in shown[f"{kind}_{side}"]} for side in "ab"] == [{"a"}, {"b"}]
    assert [{int(item["fields"]["year"]) < 1900 for item in shown[f"passages_{side}"]} for side in "ab"] == [
        {True},
        {False},
    ]


def test_false_discovery_rates():
    assert false_discovery_rates(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.16 / 3, 0.04, 0.16 / 3, 0.5])


def test_the_kernel_sums_windows_within_a_document():
    chance = np.random.default_rng(0)
    rows, table = chance.integers(6, size=40, dtype=np.int32), chance.normal(size=(6, 3)).astype(np.float32)
    edges, units = np.array([0, 1, 1, 15, 25, 40]), np.array([0, 1, 1, -1, 0])
    sums, counts, expected = np.zeros((8, 3), np.float32), np.zeros((2, 4), np.int64), np.zeros((2, 4, 3))
    add_contexts(rows, edges, units, table, 2, sums, counts, np.zeros((1, 3), np.float32))
    for start, end, unit in zip(edges, edges[1:], units, strict=False):
        for at in range(start, end) if unit >= 0 else ():
            expected[unit, min(rows[at], 3)] += table[rows[max(at - 2, start) : min(at + 3, end)]].sum(axis=0)
    assert np.allclose(sums.reshape(2, 4, 3), expected, atol=1e-4) and counts.sum(axis=1).tolist() == [16, 14]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("contrast", "--a", "author=Author1,Author2", "--unit", "author"), "at least 4 values of author on each side"),
        (("contrast", "--a", "author=Author1,Author2,Author3"), "at least 4 values of author on each side"),
        (("contrast", "--a", "year<1900", "--step", "10"), "--step needs --within"),
        (("contrast", "--a", "year<1900", "--within", "year"), "as with --step 10"),
        (("contrast", "--a", "year<1900", "--b", "year<1910"), "share 12 documents"),
        (("contrast", "--a", "autor=X"), "The fields are author, title, year"),
        (("contrast", *EARLY[:2], "--unit", "genre"), "The fields are author, title, year"),
        (("passages", "bank", "--where", "author=Nobody"), "Its values are Author0, Author1, Author10"),
        (("timeline", "bank", "--by", "author", "--step", "5"), "--step needs numbers or dates"),
        (("timeline", "bank", "--by", "year", "--step", "0"), "above 0"),
        (("timeline", "bank", "--by", "year", "--step", "1e-320"), "over 1,000 periods"),
        (("counts", "bnak"), "Did you mean bank"),
    ],
)
def test_refusals_say_what_would_do(cli, library, arguments, said):
    result = cli(arguments[0], library, *arguments[1:])
    assert result.status and said in result.err


def test_many_rows_are_tested_in_bundles_and_dates_fall_into_periods(cli):
    rows = [
        f"2024-{1 + at % 3:02}-09,{'xy'[at % 2] * (at > 9)},{line}{' bank' * (line[0] == 'ab'[at % 2])}\n"
        for at, line in enumerate(topics_text().splitlines())
    ]
    model = w2vtui.train(write("t.csv", "date,side,text\n" + "".join(rows)), **SMALL)
    model.save("m.w2v")
    result = cli("contrast", "m.w2v", "--a", "side=x", "--json")
    assert (
        result.json["units_b"] == 1495 and "10 documents with no side" in result.err and "bundles of 24" in result.err
    )
    assert result.json["words"][0]["word"] == "bank"
    study = Study(model._embedding)
    assert group_by(study, "date", "month").labels == ["2024-01", "2024-02", "2024-03"]
    assert group_by(study, "Date", "1").labels == ["2024"] and round_step(study.fields[0], 2) == "month"


def test_a_timeline_counts_marks_thin_periods_and_follows_the_change(cli, library):
    periods = cli("timeline", library, "bank", "--by", "year", "--step", 10, "--json").json
    assert [period["documents"] for period in periods] == [5, 5, 2, 0, 0, 5, 5, 2]
    assert [period["thin"] for period in periods] == [period["documents"] < 5 for period in periods]
    assert cli("timeline", library, "bank", "--json").json == periods
    first, last = periods[0], periods[-1]
    assert (first["period"], first["label"], first["count"]) == ("1850", "1850–1859", 60)
    assert (
        first["low"] < first["per_million"] == pytest.approx(60e6 / (5 * 1600 + 60 * 9))
        and first["per_million"] < first["high"]
    )
    assert [{word[0] for word in period["neighbours"]} for period in (first, periods[3], last)] == [{"a"}, set(), {"b"}]


def test_counts_by_document_and_field_for_a_word_or_a_list_with_fields_added_later(cli, library):
    assert cli("counts", library, "bank", "--json").json[0]["name"] == "Author11_Book23_1922.txt"
    write("m.csv", "file,shelf\n" + "".join(f"Author0_Book{n}_{1850 + 2 * n},Top\n" for n in (0, 1)))
    write("mine.txt", "bank\na1\nbank\nunicorn\n")
    shelved = ("--by", "shelf", "--metadata", "m.csv", "--json")
    bank, a1, both = (cli("counts", library, word, *shelved) for word in ("bank", "a1", "@mine.txt"))
    assert (bank.json[0]["count"], bank.json[0]["documents"]) == (21, 2) and "22 documents with no shelf" in bank.err
    assert both.json[0]["count"] == 21 + a1.json[0]["count"] and "lacks unicorn" in both.err


@pytest.mark.parametrize("line", ["counts @mine.svg", "query a1+@mine.svg"])
def test_a_figure_never_replaces_the_list_that_it_shows(cli, library, line):
    name, word = line.split()
    mine = write("mine.svg", "bank\nb1\n")
    assert "is an input" in cli(name, library, word, "-o", mine, "--force").err and mine.read_text() == "bank\nb1\n"


def test_a_contrasts_method_counts_only_the_documents_of_its_groups(cli, library):
    said = cli("contrast", library, "--a", "year<1866", "--b", "year>=1900", "--explain").err
    assert "In 20 documents" in said and "For each word and author" in said
