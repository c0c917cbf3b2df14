"""Ranking a list against a query."""

from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL, topics_text, write


def test_only_the_list_is_ranked_and_shared_sentences_are_counted(cli):
    text = topics_text(600) + "a1 sodium chloride a1 sodium chloride\n" * 30 + "b1 sodium\nchloride a1\nc1 a2\n"
    model = w2vtui.train(write("t.txt", text), **SMALL, phrases=1, phrase_threshold=1, sample=0, output="m.w2v")
    assert "sodium_chloride" in model.vectors
    write("drugs.txt", "A2\na3\nb1\nc1\nSodium chloride\nno such thing\nzz\na1\n")
    lines = [f" {line} " for line in text.splitlines()]
    for query, asked in (("a1", ["a1"]), ("a1 + a2", ["a1", "a2"])):
        result = cli("query", "m.w2v", query, "--among", "drugs.txt", "--json")
        whole = model.query(query, top=1000)["results"]
        members = {"a2", "a3", "b1", "c1", "sodium_chloride"}
        assert [row["word"] for row in result.json["results"]] == [r["word"] for r in whole if r["word"] in members]
        for row in result.json["results"]:
            holding = [line for line in lines if f" {row['word'].replace('_', ' ')} " in line]
            assert row["together"] == sum(any(f" {word} " in line for word in asked) for line in holding)
        assert result.json["among"] == {"known": 6, "unknown": 2} and "lacks 2 of the list's 8" in result.err
    shown = {
        line.split()[0]: line.split()[-1] for line in cli("query", "m.w2v", "a1", "--among=drugs.txt").out.splitlines()
    }
    assert (shown["b1"], shown["sodium_chloride"]) == ("never", "30")

    Path("t.txt").unlink()
    result = cli("query", "m.w2v", "a1", "--among", "drugs.txt", "--json")
    assert "together" not in result.json["results"][0] and "were not counted" in result.err


def test_a_list_serves_imported_vectors_and_is_never_overwritten(cli, royal):
    write("list.svg", "apple\nqueen\n")
    assert [row["word"] for row in w2vtui.load(royal).query("king", among="list.svg")["results"]] == ["queen", "apple"]
    assert "is an input" in cli("query", royal, "king", "--among", "list.svg", "-o", "list.svg", "--force").err
    with pytest.raises(w2vtui.W2VError, match="No word of the list"):
        w2vtui.load(royal).query("king", among="x,y")
