"""One model in another's space."""

from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import write, write_vectors
from w2vtui.model.model import Model
from w2vtui.model.subwords import Subwords
from w2vtui.model.vocabulary import Vocabulary

SIZE = 200
PAIRS = [(f"en{at}", f"de{at}") for at in range(150)]


def languages(dim=12):
    """The word de7 of de.txt means en7 of en.txt, and so does dd7. same.txt has the words of en.txt."""
    rng = np.random.default_rng(0)
    matrix, order = rng.normal(size=(SIZE, 12)), rng.permutation(SIZE)
    turned = np.pad(matrix, ((0, 0), (0, 4))) @ np.linalg.qr(rng.normal(size=(16, 16)))[0]
    turned = turned if dim == 16 else (matrix @ np.linalg.qr(rng.normal(size=(12, 12)))[0])[:, :dim]
    write_vectors("en.txt", [f"en{at}" for at in range(SIZE)], matrix)
    write_vectors("same.txt", [f"en{at}" for at in order], turned[order])
    synonyms = turned[:50] + rng.normal(size=(50, dim)) / 3
    write_vectors(
        "de.txt", [*(f"de{at}" for at in order), *(f"dd{at}" for at in range(50))], [*turned[order], *synonyms]
    )


def dictionary(pairs, form="{} {}\n", head=""):
    return write("pairs.csv", head + "".join(form.format(*pair, at) for at, pair in enumerate(pairs)))


def aligned(cli, *flags):
    return cli("align", "en.txt", "de.txt", "-o", "out.w2v", "--dictionary", "pairs.csv", "--json", *flags)


@pytest.mark.parametrize("dim", [10, 12, 16])
def test_words_outside_the_dictionary_find_their_translations(cli, dim):
    languages(dim)
    dictionary(PAIRS)
    report = aligned(cli).json
    ours, *baselines = report["scores"]
    assert report["held_back"] == 30 and ours["precision@10"] == 1 and ours["precision@1"] > 0.9
    assert max(score["precision@1"] for score in baselines) < 0.1
    assert cli("info", "out.w2v", "--json").json["alignment"] == report
    assert cli("query", "out.w2v", "en190", "--in", "de.txt", "--json").json["results"][0]["word"] == "de190"
    assert w2vtui.load("de.txt").query("de190", **{"in": "out.w2v"})["results"][0]["word"] == "en190"
    if dim >= 12:
        before, after = (w2vtui.load(name).vectors.similarity("en1", "en2") for name in ("en.txt", "out.w2v"))
        assert after == pytest.approx(before, abs=1e-5)
    assert str(Path.cwd()).encode() not in Path("out.w2v").read_bytes()


def test_a_dictionary_gives_one_result_however_it_was_saved(cli):
    languages()
    pairs = [*PAIRS, *((f"en{at}", f"dd{at}") for at in range(50)), ("en1", "unknown")]
    dictionary(pairs)
    expected = aligned(cli).json, w2vtui.load("out.w2v").vectors.matrix
    assert expected[0]["held_back"] == 30, "a word's translations stay together"
    grouped = [(a, f"{b}\0dd{at}" if at < 50 else b) for at, (a, b) in enumerate(PAIRS)]
    for rows, form, head in [
        (pairs[::-1], "{}\t{}\r\n", "\ufeffsource\ttarget\r\n"),
        (pairs, "{1};{0}\n", "My words\n\nDeutsch;English\n"),
        (pairs, "{2},noun,{0},{1},0.5\n", ",pos,en,de,score\n"),
        ([(a.upper(), b.replace("\0", "; ")) for a, b in grouped], '{},"{}"\n', ""),
        ([(a, b.replace("\0", ", ")) for a, b in grouped], "{}\t{}\n", ""),
        ([(a, b.replace("\0", ",")) for a, b in grouped], "{},{}\n", ""),
    ]:
        dictionary(rows, form, head)
        assert aligned(cli).json == expected[0], form
        assert np.array_equal(w2vtui.load("out.w2v").vectors.matrix, expected[1]), form


def test_too_few_pairs_and_shuffled_pairs_are_refused(cli):
    languages()
    shuffled = [(a, PAIRS[at][1]) for (a, _), at in zip(PAIRS, np.random.default_rng(0).permutation(150), strict=True)]
    for pairs, said in [(PAIRS[:49] * 3, "49 words"), (shuffled, "no better than chance"), ([], "no pairs")]:
        dictionary(pairs)
        assert said in aligned(cli).err and not Path("out.w2v").exists()
    assert "0 shared words" in cli("align", "en.txt", "de.txt", "-o", "out.w2v").err
    for name in ("en.txt", "de.txt", "pairs.csv"):
        assert "would overwrite" in aligned(cli, "-o", name, "--force").err


def test_only_models_in_one_space_answer_for_each_other(cli):
    languages()
    first = w2vtui.load("en.txt")
    with pytest.raises(w2vtui.W2VError, match="different spaces"):
        first.query("en3", in_="same.txt")
    turned = first.align("same.txt", output="out.w2v")
    assert turned.query("en3 ~ en3", in_="same.txt")["similarity"] == pytest.approx(1, abs=1e-4)
    turned.export("elsewhere.txt")  # as another tool would have aligned it
    assert w2vtui.load("elsewhere.txt").query("en3", in_="same.txt")["results"][0]["word"] == "en3"
    write_vectors("third.txt", ["x", "y"], np.eye(2, 12))
    assert "different spaces" in cli("query", "out.w2v", "en3", "--in", "third.txt").err
    assert "Ask en.txt" in cli("passages", "out.w2v", "en3").err


def test_composed_words_are_turned_too():
    languages()
    plain = w2vtui.load("en.txt").vectors
    subwords = Subwords.of(plain.words, 3, 4)
    ngrams = np.random.default_rng(0).normal(size=(len(subwords.used), 12)).astype(np.float32)
    first = w2vtui.Model(Model(Vocabulary(plain.words, subwords=subwords), {"in": plain.matrix, "subwords": ngrams}))
    first.align("same.txt").save("out.w2v")
    found = w2vtui.load("out.w2v").query("en1999 ~ en5", in_="same.txt")
    assert found["similarity"] == pytest.approx(first.vectors.similarity("en1999", "en5"), abs=1e-4)


def test_a_few_true_matches_among_false_friends_are_refused():
    first, second = np.random.default_rng(0).normal(size=(2, 5000, 32)).astype(np.float32)
    second[:200] = first[:200]
    words = Vocabulary([f"w{at}" for at in range(5000)])
    with pytest.raises(w2vtui.W2VError, match="give a dictionary"):
        w2vtui.Model(Model(words, {"in": first})).align(w2vtui.Model(Model(words, {"in": second})))
