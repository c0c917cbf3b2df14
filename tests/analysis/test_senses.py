import json
import shutil
from collections import Counter

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, topics_text, write
from w2vtui.analysis.senses import Senses
from w2vtui.analysis.shares import shares_by_period
from w2vtui.storage import kept_senses

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    """`plain` keeps one company. `skewed` has a second in a twelfth of its uses, and `own` in one author's books."""
    folder = tmp_path_factory.mktemp("words")
    for number in range(12):
        uses = {"plain": [(25, "a")], "skewed": [(33, "a"), (3, "b")], "own": [(20, "c" if number < 2 else "d")]}
        lines = [
            topics_text(count, 100 * number + count, topic).replace("\n", f" {word}\n")
            for word, parts in uses.items()
            for count, topic in parts
        ]
        write(folder / f"books/Author{number // 2}_Book{number}.txt", topics_text(300, number) + "".join(lines))
    return w2vtui.train(folder / "books", **SMALL, fields_from="{author}_{title}")


def topics_by_sense(found):
    return Counter((use["sense"], use["text"][0]) for use in found["uses"])


def correct(model, change, word="bank"):
    """As the app does."""
    found = Senses(word).ask(model._subject).details
    kept = change(found).as_kept(found.study, found.uses.found)
    kept_senses.keep(model._model.record, word, kept)


def test_two_senses_are_found_named_and_followed_through_time(cli, library):
    found = cli("senses", library, "bank", "--by=year", "--step=50", "--json").json
    assert topics_by_sense(found) == {(1, "b"): 330, (2, "a"): 186} and found["clear"]
    assert [(one["count"], {word[0] for word in one["words"]}) for one in found["senses"]] == [
        (330, {"b"}),
        (186, {"a"}),
    ]
    passages = cli("passages", library, "bank", "--all", "--order=text", "--json").json
    assert [{key: use[key] for key in passages[0]} for use in found["uses"]] == passages
    assert [(row["period"], row["share"]) for row in found["periods"] if row["sense"] == 1] == [
        ("1850", 0),
        ("1900", 1),
    ]
    assert "Sense 2 (186 uses, 36%)" in cli("senses", library, "bank").out
    assert cli("senses", library, "bank", "--uses", "--csv").out.count("\n") == 517


def test_one_sense_is_not_split_unless_asked(words):
    with pytest.warns(match="No clear senses"):
        assert [sense["count"] for sense in words.senses("plain")["senses"]] == [300]
    with pytest.warns(match="not all clearly apart"):
        assert len(words.senses("plain", k=3)["senses"]) == 3


@pytest.mark.parametrize("k", [None, 2])
@pytest.mark.parametrize("sample", [3000, 200])
def test_a_rare_sense_is_found_also_from_a_sample(words, monkeypatch, k, sample):
    monkeypatch.setattr("w2vtui.analysis.sense_sorting.SAMPLE", sample)
    assert topics_by_sense(words.senses("skewed", k)) == {(1, "a"): 396, (2, "b"): 36}


def test_one_authors_sense_has_a_remark(words):
    with pytest.warns(match="Sense 2 .* 100% of its uses are from author=Author0, and 0%"):
        words.senses("own")


def test_few_uses_or_none(cli, library):
    result = cli("senses", library, "bank", "--where=year=1850", "--json")
    assert len(result.json["senses"]) == 1 and "too few to tell" in result.err
    assert [one["count"] for one in cli("senses", library, "bank[year=1850]", "-k10", "--json").json["senses"]] == [
        1
    ] * 10
    assert "too few for 11" in cli("senses", library, "bank[year=1850]", "-k11").err


def test_the_rest_follow_a_moved_passage_wherever_the_model_goes(cli, library):
    model = w2vtui.load(library)
    correct(model, lambda found: found.sorting.merged(1, 0))
    correct(model, lambda found: found.sorting.moved(found.uses.found[0], 1).renamed(1, "early"))
    shutil.copy(library, library.with_name("copy.w2v"))
    result = cli("senses", library.with_name("copy.w2v"), "bank", "--json")
    assert topics_by_sense(result.json) == {(1, "b"): 330, (2, "a"): 186} and "1 passage moved" in result.err
    assert result.json == model.senses("bank") and result.json["senses"][1]["name"] == "early"
    assert topics_by_sense(model.senses("bank", where="year<1860")) == {(2, "a"): 60}
    assert not model.senses("bank", uncorrected=True)["corrected"] and not model.senses("bank", 3)["corrected"]
    assert model.senses("bank")["corrected"]
    assert not model.senses("bank", forget=True)["corrected"] and not model.senses("bank")["corrected"]


def test_a_moved_passage_stays_where_it_was_put(library, monkeypatch):
    monkeypatch.setattr("w2vtui.analysis.sense_sorting.SAMPLE", 100)
    model = w2vtui.load(library)
    for at, sense in ((0, 0), (1, 1), (2, 1), (3, 0)):
        correct(model, lambda found, at=at, sense=sense: found.sorting.moved(found.uses.found[at], sense))
    assert [use["sense"] for use in model.senses("bank")["uses"][:4]] == [1, 2, 2, 1]


@pytest.mark.parametrize(
    ("stored", "said"),
    [
        ("{", "damaged"),
        (json.dumps({"format": 1, "words": {"bank": [{"name": "", "uses": {"1": [-1]}, "moved": {}}]}}), "damaged"),
        ('{"format": 2}', "a later w2vtui"),
    ],
)
def test_a_store_that_cannot_be_read_is_named_and_left_alone(cli, library, stored, said):
    path = write(kept_senses.path_of(w2vtui.load(library)._model.record), stored)
    assert said in cli("senses", library, "bank", "--forget").err and path.read_text() == stored
    assert cli("senses", library, "bank", "--uncorrected").status == 0


def test_intervals_hold_when_units_have_habits():
    chance, held = np.random.default_rng(0), []
    for _ in range(40):
        units = np.repeat(np.arange(60), chance.geometric(0.05, 60))
        senses = (chance.random(len(units)) < chance.beta(1, 2, 60)[units]).astype(int)
        shares = [period.shares[1] for period in shares_by_period(senses, units % 10, units, (10, 2))]
        held += [share.low <= 1 / 3 <= share.high for share in shares]
    assert 0.92 <= np.mean(held) <= 0.985
