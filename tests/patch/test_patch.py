import logging
import pickle
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import slow, topics_text, write
from w2vtui.compat import epochs
from w2vtui.kernels.loader import Kernel

gensim = pytest.importorskip("gensim")
from gensim.models import Doc2Vec, FastText, KeyedVectors, Word2Vec  # noqa: E402
from gensim.models.callbacks import CallbackAny2Vec  # noqa: E402
from gensim.models.doc2vec import TaggedDocument  # noqa: E402

from w2vtui.patch import choice, job  # noqa: E402

# As SMALL, so that they share its kernel.
PLAIN = {"vector_size": 16, "sg": 1, "workers": 1, "min_count": 1, "sample": 0}
TEXT = [line.split() for line in topics_text(600).splitlines()]
OURS = "Training on w2vtui's kernels."


@pytest.fixture(autouse=True)
def said(caplog):
    caplog.set_level(logging.INFO, "w2vtui.patch")
    w2vtui.patch_gensim(small_jobs=True)
    yield lambda: [record.getMessage() for record in caplog.records if record.name == "w2vtui.patch"]
    w2vtui.unpatch_gensim()


def built(kind=Word2Vec, text=TEXT, **arguments):
    model = kind(**PLAIN | arguments)
    model.build_vocab(text)
    return model


def train(model, text=TEXT, **arguments):
    return model.train(text, **{"total_examples": len(TEXT), "epochs": 3, **arguments})


def knows_topics(wv):
    return all(other[0] == word[0] for word in wv.index_to_key for other, _ in wv.most_similar(word, topn=5))


class EachEpoch(CallbackAny2Vec):
    def __init__(self, call):
        self.on_epoch_end = call


class Stream:
    def __init__(self, *texts):
        self.texts = iter(texts)

    def __iter__(self):
        return iter(next(self.texts))


@pytest.mark.parametrize("arguments", [{}, {"hs": 1, "negative": 0}, slow({"hs": 1}), slow({"sg": 0})])
def test_counters_and_loss_are_gensims_and_so_is_the_meaning_of_its_arrays(arguments, said):
    ours, theirs = built(**arguments), built(**arguments)
    vectors, counts = ours.wv.vectors, train(ours, compute_loss=True)
    w2vtui.unpatch_gensim()
    assert counts == train(theirs, compute_loss=True) and said() == [OURS]
    assert ours.wv.vectors is vectors and knows_topics(ours.wv) and vars(ours).keys() == vars(theirs).keys()
    assert ours.running_training_loss == pytest.approx(theirs.running_training_loss, rel=0.1)
    assert ours.train_count == 1 and ours.total_train_time > 0
    for model in (ours, theirs):  # gensim measures both, which would show a row out of place
        train(model, epochs=1, compute_loss=True, start_alpha=1e-9, end_alpha=1e-9)
    assert ours.running_training_loss == pytest.approx(theirs.running_training_loss, rel=0.05)


def test_lists_files_and_streams_train_alike_and_callbacks_change_nothing(said):
    model, saved = Word2Vec(TEXT, **PLAIN), []
    others = [
        Word2Vec(corpus_file=str(write("text.txt", topics_text(600))), **PLAIN),
        Word2Vec(Stream(*[TEXT] * 6), **PLAIN),
        Word2Vec(TEXT, callbacks=[EachEpoch(lambda model: saved.append(pickle.dumps(model)))], **PLAIN),
        pickle.loads(saved[-1]),
    ]
    assert all(np.array_equal(model.syn1neg, other.syn1neg) for other in others)
    assert said() == [OURS] * 4 and b"w2vtui" not in saved[0]


def test_a_corpus_that_changes_is_read_in_each_epoch():
    model = built()
    train(model, Stream(*([line for line in TEXT if line[0][0] == topic] * 3 for topic in "abcd")), epochs=4)
    assert knows_topics(model.wv)
    edited, path = [["a1", "a2"]], write("text.txt", "a1 a2\n")
    assert train(model, edited, callbacks=[EachEpoch(lambda _: edited[0].append("a3"))]) == (9, 9)
    grow = EachEpoch(lambda _: write(path, Path(path).read_text() + "a3\n"))
    assert train(model, None, corpus_file=str(path), total_words=9, callbacks=[grow]) == (9, 9)


@pytest.mark.parametrize("total", [{"total_examples": 1200}, {"total_examples": None, "total_words": 9600}])
def test_a_stream_is_trained_in_parts_at_gensims_rates(total, monkeypatch):
    rates, train_one = [], epochs.Epochs.train_one

    def noting(run, first, last):
        rates.extend(first + (last - first) * (run._done + end) / 2 for end in (0, 1))
        return train_one(run, first, last)

    monkeypatch.setattr(job, "PART_TOKENS", 2400)
    monkeypatch.setattr(epochs.Epochs, "train_one", noting)
    assert train(built(), Stream(TEXT, TEXT), epochs=2, start_alpha=0.09, end_alpha=0.01, **total) == (9600, 9600)
    assert rates == pytest.approx([0.09, 0.08, 0.08, 0.07, 0.05, 0.04, 0.04, 0.03])  # half of what was announced


def test_a_stream_holds_only_the_part_at_hand(monkeypatch):
    alive, most, train_part = weakref.WeakValueDictionary(), [], job.Job._train_part

    def noting(self, weights, part, *where):
        alive[where] = part.corpus.ids
        most.append(len(alive))
        return train_part(self, weights, part, *where)

    monkeypatch.setattr(job, "PART_TOKENS", 480)
    monkeypatch.setattr(job.Job, "_train_part", noting)
    train(built(), Stream(TEXT), epochs=1)
    assert most == [1] * 10


def test_the_models_own_tables_and_locks_are_obeyed(said):
    model = built(sample=0.5)
    before, row = model.wv.vectors.copy(), model.wv.key_to_index
    model.wv.set_vecattr("a1", "sample_int", np.uint32(0))
    model.wv.vectors_lockf = np.float32([word != "a2" for word in row])
    model.cum_table = np.cumsum([word[0] != "d" for word in row]).astype(np.uint32)
    train(model, [line for line in TEXT if line[0][0] != "d"])
    assert {word for word in row if (model.wv[word] == before[row[word]]).all() and word[0] != "d"} == {"a1", "a2"}
    assert {word[0] for word in row if not model.syn1neg[row[word]].any()} == {"d"} and said() == [OURS]


def test_fasttext_moves_the_rows_of_buckets_word_as_gensim_does(said):
    model = built(FastText, bucket=500)
    wv = model.wv
    wv.buckets_word = [np.uint32([2 * row, 2 * row + 1]) for row in range(40)]
    own, ngrams = wv.vectors_vocab.copy(), wv.vectors_ngrams.copy()
    train(model)
    assert np.array_equal(wv.vectors_ngrams[80:], ngrams[80:]) and knows_topics(wv) and said() == [OURS]
    assert np.allclose(wv.vectors_vocab - own, (wv.vectors_ngrams - ngrams)[:80:2], atol=1e-4)


@pytest.mark.parametrize("sg", [0, 1])
def test_fasttext_predicts_from_the_same_input_as_gensim(sg):
    """While the outputs are nearly zero, each is the sum of the inputs that it was the target of."""
    text, outputs = [["a", "of", "the", "extraordinary", "house"], ["noise"]] * 20, []
    for _ in range(2):
        model = built(FastText, text, sg=sg, bucket=500, min_n=4, shrink_windows=False, alpha=1e-5, min_alpha=1e-5)
        model.cum_table = np.cumsum([2**30 * (word == "noise") for word in model.wv.index_to_key]).astype(np.uint32)
        train(model, text)
        outputs.append(model.syn1neg[[model.wv.key_to_index[word] for word in text[0]]])
        w2vtui.unpatch_gensim()
    assert np.abs(outputs[0] - outputs[1]).max() < 0.02 * np.abs(outputs[1]).max()


def test_any_window_seed_key_and_file_name_that_gensim_takes(said):
    baskets = [[float(int(word, 16)) for word in line] for line in TEXT]
    for window in (9999, 999_999_999):
        Word2Vec(baskets, window=window, seed=None, **PLAIN).save("model.gz")
        wv = KeyedVectors.load("model.gz").wv
        assert all(other // 16 == 10 for other, _ in wv.most_similar(wv.get_vector(161.0), topn=5))
    assert said() == [OURS] * 2


class Hooked(Word2Vec):
    def _do_train_job(self, *arguments):
        return super()._do_train_job(*arguments)


def edited(owner, name, change, **arguments):
    model = built(**arguments)
    owner = model.wv if owner == "wv" else model
    setattr(owner, name, change(getattr(owner, name)))
    return model


LEFT = {
    "Hooked has its own _do_train_job": lambda: built(Hooked),
    "its own _get_next_alpha": lambda: edited("model", "_get_next_alpha", lambda _: lambda *_: 0.01),
    "cbow_mean=0": lambda: built(sg=0, cbow_mean=0),
    "other than 0 and 1": lambda: edited("wv", "vectors_lockf", lambda locks: locks / 2),
    "not an array of float32": lambda: edited("wv", "vectors", np.asfortranarray),
    "disagree": lambda: edited("wv", "key_to_index", lambda rows: rows | {"a1": rows["a2"]}),
    "locks some": lambda: edited("wv", "vectors_ngrams_lockf", np.zeros_like, kind=FastText, bucket=50),
    "diverged": lambda: built(alpha=5),
    "longer than total_examples": built,
}


@pytest.mark.parametrize("reason", LEFT)
@pytest.mark.parametrize("is_stream", [False, True])
def test_what_we_cannot_do_is_exactly_gensims_and_one_line_says_why(reason, is_stream, said):
    results = []
    for _ in range(2):
        model, text = LEFT[reason](), Stream(*[TEXT] * 3) if is_stream else TEXT
        results.append((train(model, text, total_examples=60 if "longer" in reason else 600), model.syn1neg))
        w2vtui.unpatch_gensim()
    np.testing.assert_equal(*results)
    assert len(said()) == 1 and reason in said()[0]


def test_a_call_of_train_inside_another_has_its_own_corpus_and_a_bare_epoch_is_gensims(said):
    inner = []
    nested = EachEpoch(lambda model: inner.append(train(model, TEXT[:1], epochs=2)))
    assert train(model := built(), epochs=2, callbacks=[nested]) == (9600, 9600) and inner == [(16, 16)] * 2
    assert model._train_epoch(TEXT[:2], total_examples=2, callbacks=())[0] == 16
    assert said() == [OURS] * 3 + ["Left to gensim: Word2Vec has its own train."]


def test_doc2vec_and_an_untried_release_are_left_alone(said, monkeypatch):
    Doc2Vec([TaggedDocument(line, [0]) for line in TEXT], epochs=2)
    monkeypatch.setattr(gensim, "__version__", "4.99.0")
    w2vtui.patch_gensim(small_jobs=True)
    Word2Vec(TEXT, **PLAIN)
    assert len(said()) == 2 and "Doc2Vec" in said()[0] and "4.99.0" in said()[1]


def test_start_up_is_weighed_against_all_the_jobs_so_far(said, monkeypatch):
    w2vtui.patch_gensim()
    for _ in range(3):
        train(built(), TEXT[:10], epochs=100)
    assert all("too small" in line for line in said()) and len(said()) == 3
    monkeypatch.setattr(choice, "_their_epoch", lambda *_: 0.4 * choice._COMPILING)
    monkeypatch.setattr(Kernel, "is_compiled_for", lambda *_: False)
    for _ in range(3):
        assert train(built(workers=2), iter(TEXT), epochs=1) == (4800, 4800)
    assert [line == OURS for line in said()[3:]] == [False, False, True]
    assert len({Word2Vec(TEXT, epochs=1, **PLAIN).syn1neg.tobytes() for _ in range(3)}) == 1 and OURS not in said()[6:]


def run(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize(
    ("program", "ending"),
    [
        ("folder/script.py", "1 / 0"),
        ("folder/script.py", "sys.exit(3)"),
        ("folder/script.py", "raise KeyboardInterrupt"),
        ("folder/script.py", "def"),
        ("-m folder.script", "1 / 0"),
        ("folder", "pass"),
    ],
)
def test_a_program_runs_as_under_plain_python(program, ending):
    Path("folder").mkdir()
    code = "import atexit, sys\natexit.register(lambda: print(sys.modules['__main__'].sys.argv))\n"
    code += f"print(sys.path, __name__, __file__, __package__, dir(), 'numpy' in sys.modules)\n{ending}\n"
    for name in ("script", "__main__"):
        write(f"folder/{name}.py", code)
    arguments = [*program.split(), "-m", "a b"]
    assert run("-m", "w2vtui.patch", *arguments) == run(*arguments)


def test_a_program_is_patched_once_it_imports_gensim():
    write("script.py", "from gensim.models import FastText\nprint(FastText.train.__globals__['__name__'])")
    assert run("-m", "w2vtui.patch", "script.py")[:2] == (0, "w2vtui.patch\n")
    assert run("-m", "w2vtui.patch")[0] == run("-m", "w2vtui.patch", "missing.py")[0] == 2
