import pytest

import w2vtui
from w2vtui.vectors.query_syntax import Similarity, Sum, parse, quoted, split_part, word_list


@pytest.mark.parametrize(
    ("typed", "parsed"),
    [
        ("a[party=Whig; year>1840] ~ b", Similarity("a[party=Whig; year>1840]", "b")),
        ("a[y<1]-2*a[y>=1]+c", Sum([(1.0, "a[y<1]"), (-2.0, "a[y>=1]"), (1.0, "c")])),
        ('"c++"[who="Eliot, G"]', Sum([(1.0, 'c++[who="Eliot, G"]')])),
        ("new well-known [day<2024-01-31]", Sum([(1.0, "new well-known[day<2024-01-31]")])),
        ("a[1] + b", Sum([(1.0, "a[1]"), (1.0, "b")])),
    ],
)
def test_a_conditions_signs_are_not_the_querys(typed, parsed):
    assert parse(typed, lambda _: False) == parsed
    for word in [parsed.first] if isinstance(parsed, Similarity) else [word for _, word in parsed.terms]:
        assert parse(f"{quoted(word)} ~ b", lambda _: False) == Similarity(word, "b")


def test_a_list_of_words_keeps_conditions_whole():
    assert word_list("a[who=X,Y; n>1] b") == ["a[who=X,Y; n>1]", "b"]
    assert split_part("a[1]") is None


def test_a_word_has_the_neighbours_of_the_part(cli, library):
    for condition, topic in (("year<1900", "a"), ("year>=1900", "b")):
        found = cli("query", library, f"bank[{condition}]", "--json").json
        assert {row["word"][0] for row in found["results"]} == {topic} and found["parts"] == [f"bank[{condition}]"]
        assert "bank" not in [row["word"] for row in found["results"]]


def test_it_stands_on_an_axis_and_a_map(cli, library):
    along = cli("query", library, "axis(bank[year<1900]:bank[year>=1900]; a1, b1, c1)", "--json").json["results"]
    assert [row["word"] for row in along] == ["b1", "c1", "a1"]
    axes = ["--x", "a1:b1", "--y", "c1:d1"]
    early, late = cli("map", library, "--words", "bank[year<1900], bank[year>=1900]", *axes, "--json").json
    assert early["x"] < 0 < late["x"]


def test_its_passages_are_those_of_the_part(cli, library):
    passages = cli("passages", library, "bank[year<1860]", "--all", "--json").json
    assert len(passages) == sum(range(10, 15)) and {int(row["fields"]["year"]) for row in passages} < set(range(1860))


def test_too_few_uses_give_no_guess(cli, library):
    result = cli("query", library, "bank[year=1850]")
    assert result.status and "10 uses" in result.err and not result.out


def test_a_word_of_the_vocabulary_is_still_a_word():
    model = w2vtui.train([["x[i=0]", "y", "z"] * 30] * 10, preset="classic", dim=16, threads=1, sample=0)
    assert model.vectors.similarity("x[i=0]", "x[i=0]") == pytest.approx(1)
    with pytest.raises(w2vtui.W2VError, match="needs the text"):
        model.vectors["y[i=0]"]
