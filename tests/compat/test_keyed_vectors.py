"""The layer's vectors and readers, beside gensim's own."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from w2vtui import W2VError, compat
from w2vtui.compat.keyedvectors import KeyedVectors

gensim = pytest.importorskip("gensim.models")
datapath = pytest.importorskip("gensim.test.utils").datapath

WORDS = ["the", "The", "naïve", "ice\u00a0cream", *(f"w{number}" for number in range(40))]
ROWS = np.random.default_rng(0).normal(size=(len(WORDS), 6)).astype(np.float32)


def filled(library):
    keyed = library.KeyedVectors(6)
    keyed.add_vectors(WORDS, ROWS)
    for row, word in enumerate(WORDS):
        keyed.set_vecattr(word, "count", 1 + row * 7 % 10)
    return keyed


def flat(value):
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple | np.ndarray):
        return [leaf for part in value for leaf in flat(part)]
    return [value if isinstance(value, str) else float(value)]


def outcome(call, keyed):
    try:
        result = call(keyed)
    except (KeyError, ValueError, ZeroDivisionError, AttributeError, TypeError) as error:
        return [next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")]
    keyed.fill_norms(force=True)
    return flat([[] if result is None else result, keyed.index_to_key, keyed.key_to_index, keyed.vectors])


CALLS = [
    lambda k: [k["The"], k[3], k[["w1", "w2"]], k.get_vector("w1", norm=True), "THE" in k, 2 in k, 99 in k, str(k)],
    lambda k: k["THE"],
    lambda k: k.vocab,
    lambda k: k.index2word,
    lambda k: k["the"].fill(0),
    lambda k: k.most_similar(["w1", ("w2", 0.3), ROWS[0]], "w3", topn=4),
    lambda k: k.most_similar("w9", clip_start=10, clip_end=20),
    lambda k: k.most_similar("w1", topn=None, restrict_vocab=9),
    lambda k: k.most_similar(5, topn=100),
    lambda k: k.most_similar(),
    lambda k: k.most_similar_cosmul(["w1", "w2"], ["w3"]),
    lambda k: k.most_similar_cosmul("w1", topn=None),
    lambda k: k.get_mean_vector(["w1", "nowhere", "w2"], [1, 5, -2], post_normalize=True),
    lambda k: k.get_mean_vector(["nowhere"]),
    lambda k: k.get_mean_vector(["nowhere"], ignore_missing=False),
    lambda k: [k.similarity("w1", "w2"), k.distance("w1", "w2"), k.n_similarity(["w1", "x"], ["w2", "w3"])],
    lambda k: k.n_similarity([], ["w1"]),
    lambda k: [k.distances("w1"), k.distances(ROWS[1], ["w2"]), k.closer_than("w1", "w2"), k.rank("w3", "w4")],
    lambda k: [k.rank_by_centrality(WORDS[:9], use_norm=False), k.doesnt_match([*WORDS[:5], "nowhere"])],
    lambda k: [k.most_similar_to_given("w1", WORDS[9:]), k.relative_cosine_similarity("w1", "w2", 5)],
    lambda k: k.vectors_for_all(["w2", "x", "w1", "w2"], copy_vecattrs=True).expandos,
    lambda k: k.sort_by_descending_frequency(),
    lambda k: k.unit_normalize_all(),
    lambda k: k.add_vectors(["w1", "new"], ROWS[:2]),
    lambda k: k.__setitem__(["w1", "new"], ROWS[:2]),
    lambda k: k.set_vecattr("w1", "count", 0.5),
    lambda k: k.index_to_key.append("new") or k.resize_vectors(seed=3),
    lambda k: k.wmdistance(["w1", "w2", "w2", "x"], ["w2", "w3"]),
]


@pytest.mark.parametrize("call", CALLS)
def test_results_errors_and_effects_are_gensims(call):
    assert outcome(call, filled(compat)) == pytest.approx(outcome(call, filled(gensim)), abs=1e-5)


@pytest.mark.parametrize("options", [{}, {"dummy4unknown": True, "restrict_vocab": 30}, {"case_insensitive": False}])
def test_scores_are_gensims(options):
    picks = np.random.default_rng(1).choice([*WORDS[:3], *WORDS[4:], "W1", "nowhere"], (400, 4))
    Path("a.txt").write_text(": one\n" + "\n".join(map(" ".join, picks)) + "\n: none\nnot four\n", "utf-8")
    # A pair that is given both ways, or a word with itself, would be ranked by its rounding.
    pairs = {(a.upper(), b.upper()): f"{a}\t{b}\t{len(c)}\n" for a, b, c, _ in picks if a.upper() < b.upper()}
    Path("p.txt").write_text("# x\ty\t1\na\tb\tc\n" + "".join(pairs.values()), "utf-8")
    ours, theirs = filled(compat), filled(gensim)
    score, sections = ours.evaluate_word_analogies("a.txt", **options)
    assert score > 0 and (score, sections) == theirs.evaluate_word_analogies("a.txt", **options)
    expected = flat(theirs.evaluate_word_pairs("p.txt", **options))
    assert flat(ours.evaluate_word_pairs("p.txt", **options)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("binary", [False, True])
def test_word2vec_files_are_gensims_to_the_byte(binary):
    for library, name in ((compat, "ours"), (gensim, "theirs")):
        filled(library).save_word2vec_format(f"{name}.gz", binary=binary, total_vec=2 * len(WORDS))
        filled(library).save_word2vec_format(f"{name}.gz", f"{name}.counts", binary, None, False, "*", True)
    assert gzip.decompress(Path("ours.gz").read_bytes()) == gzip.decompress(Path("theirs.gz").read_bytes())
    assert Path("ours.counts").read_bytes() == Path("theirs.counts").read_bytes()
    for options in ({}, {"limit": 5, "datatype": np.float16}, {"datatype": np.float64}, {"encoding": "latin1"}):
        ours, theirs = (
            library.KeyedVectors.load_word2vec_format("ours.gz", binary=binary, **options)
            for library in (compat, gensim)
        )
        assert ours.index_to_key == theirs.index_to_key and flat(ours.expandos) == flat(theirs.expandos)
        assert ours.vectors.dtype == theirs.vectors.dtype and np.array_equal(ours.vectors, theirs.vectors)
    with pytest.raises(ValueError, match="binary=True"):
        compat.KeyedVectors.load_word2vec_format("ours.gz", binary=not binary)
    filled(compat).save_word2vec_format("short", binary=binary, total_vec=99)
    with pytest.raises(EOFError):
        compat.KeyedVectors.load_word2vec_format("short", binary=binary)


@pytest.mark.parametrize("datatype", [np.float32, np.float64])
@pytest.mark.parametrize(("text", "message"), [("1 3\na 1 2\n", "Line 2"), ("1 0\na\n", "0 dim"), ("", "begin")])
def test_a_damaged_word2vec_file_is_explained(text, message, datatype):
    Path("v.txt").write_text(text)
    with pytest.raises(W2VError, match=message):
        compat.KeyedVectors.load_word2vec_format("v.txt", datatype=datatype)


def test_intersecting_takes_shared_words_and_locks_them():
    Path("v.txt").write_text("2 6\nother 1 1 1 1 1 1\nThe 2 2 2 2 2 2\n")
    keyed = filled(compat)
    keyed.intersect_word2vec_format("v.txt")
    assert keyed.index_to_key == WORDS and (keyed["The"] == 2).all() and (keyed["the"] == ROWS[0]).all()
    assert keyed.vectors_lockf[:3].tolist() == [1, 0, 1]


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_saved_vectors_come_back_whole_and_are_a_model(dtype):
    keyed = KeyedVectors(2, dtype=dtype)
    keyed.add_vectors(["a b", 7], [[0.1, 0.2], [0.3, 0.4]], extras={"count": [3, 2]})
    keyed.set_vecattr(7, "tag", "noun")
    keyed.save("k.kv")
    loaded = compat.KeyedVectors.load("k.kv")
    assert loaded.index_to_key == ["a b", 7] and flat(loaded.expandos) == ["count", 3, 2, "tag", 0, "noun"]
    assert loaded.vectors.dtype == dtype and (loaded.vectors == keyed.vectors).all() and loaded.vectors.flags.writeable
    assert w2vtui.load("k.kv").vectors.words == ["a b", "7"]
    if dtype is not np.float16:
        mapped = compat.KeyedVectors.load("k.kv", mmap="r").vectors
        assert not mapped.flags.writeable and (mapped == keyed.vectors).all()


def test_arguments_that_gensim_ignores_are_obeyed():
    keyed = filled(compat)
    assert {word for word, _ in keyed.most_similar_cosmul("w1", restrict_vocab=3)} == set(WORDS[:3])
    triples = [(f"w{at}", f"w{at + 1}", f"w{at + 2}") for at in range(38)]
    answered = [(a, b, c, keyed.most_similar_cosmul([b, c], [a])[0][0]) for a, b, c in triples]
    Path("a.txt").write_text("\n".join([": all", *map(" ".join, answered)]), "utf-8")
    by_product, _ = keyed.evaluate_word_analogies("a.txt", similarity_function="most_similar_cosmul")
    assert by_product == 1 > keyed.evaluate_word_analogies("a.txt")[0]


def test_a_trained_model_opens_with_its_counts(facts_file):
    keyed, vectors = compat.KeyedVectors.load(facts_file), w2vtui.load(facts_file).vectors
    assert flat(keyed.most_similar("king")) == pytest.approx(flat(vectors.most_similar("king")), abs=1e-5)
    assert keyed.get_vecattr(0, "count") > keyed.get_vecattr("king", "count") > 0


def test_what_cannot_be_honoured_is_refused():
    Path("old.kv").write_bytes(pickle.dumps({}))
    for call, message in [
        (lambda: compat.KeyedVectors.load("old.kv"), "from_gensim"),
        (lambda: compat.KeyedVectors.load("old.kv", mmap="r+"), "mmap"),
        (lambda: compat.KeyedVectors(2, mapfile_path="x"), "mapfile_path"),
        (lambda: filled(compat).save("k.kv", pickle_protocol=4), "pickle_protocol"),
    ]:
        with pytest.raises(W2VError, match=message):
            call()


def test_readers_yield_gensims_sentences():
    Path("texts").mkdir()
    Path("texts/b.txt").write_bytes("a b\u00a0c d e\r\n\nf\rg\nh".encode())
    Path("texts/a.gz").write_bytes(gzip.compress(Path(datapath("lee_background.cor")).read_bytes()))
    for name, arguments in [
        ("LineSentence", ("texts/b.txt", 2)),
        ("LineSentence", ("texts/a.gz", 50, 3)),
        ("PathLineSentences", ("texts",)),
        ("Text8Corpus", ("texts/a.gz",)),
    ]:
        ours = getattr(compat, name)(*arguments)
        assert list(ours) == list(ours) == list(getattr(gensim.word2vec, name)(*arguments))
    with Path("texts/b.txt").open("rb") as file:
        opened = compat.LineSentence(file)
        assert list(opened) == list(opened) == list(compat.LineSentence("texts/b.txt"))
