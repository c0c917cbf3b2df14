"""The Python API: its page's examples, and that it gives what the commands give."""

import _thread
import json
import re
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import w2vtui
from tests.helpers import SMALL, learned_topics, same_weights, topics_text, write
from w2vtui import W2VError


@pytest.mark.slow
def test_every_example_of_the_page_runs():
    page, names = (Path(__file__).parents[2] / "docs/python.md").read_text(), {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert names["model"].query("man : king :: woman : ?")["results"][0]["word"] == "queen"
    assert not names["stopped"].complete and names["finished"].complete and Path("facts.bin").exists()


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("query a1-b1+b2 --top 3", lambda model: model.query("a1-b1+b2", top=3)),
        ("passages bank --where year>1900", lambda model: model.passages("bank", where="year>1900")),
        ("counts bank --by author", lambda model: model.counts("bank", "author")),
        ("timeline bank --by year --step 25", lambda model: model.timeline("bank", "year", step=25)),
        ("contrast --a year<1900 --unit author", lambda model: model.contrast("year<1900", unit="author")),
        ("search bank", lambda model: model.search("bank")),
        ("eval pairs.txt", lambda model: model.evaluate([Path("pairs.txt")])),
        (
            "weat --x a1,a2 --y b1,b2 --a a3,a4 --b b3,b4",
            lambda model: model.weat(["a1", "a2"], ("b1", "b2"), "a3,a4", write("b.txt", "b3\nb4\n")),
        ),
    ],
)
def test_a_method_gives_what_its_command_prints(cli, library, line, call):
    write("pairs.txt", "a1 a2 9\na1 b2 1\nc1 c2 8\n")
    name, *rest = line.split()
    found, printed = call(w2vtui.load(library)), cli(name, library, *rest, "--json").json
    if name == "weat":  # the lists have other names
        found, printed = ([result[key] for key in ("effect", "p", "missing")] for result in (found, printed))
    assert json.loads(json.dumps(found)) == printed and printed


def test_a_callback_sees_each_epoch_changes_nothing_and_can_stop_a_run_that_then_resumes(topics):
    whole, seen = w2vtui.train(topics, **SMALL), []

    def watch(model):
        seen.append(model)
        if len(model.loss) == 2:
            model.stop()

    stopped = w2vtui.train(topics, **SMALL, output="m.w2v", callback=watch)
    assert stopped.loss == whole.loss[:2] and not stopped.complete and not Path("m.w2v").exists()
    assert same_weights(w2vtui.resume("m.w2v", callback=watch), whole) and w2vtui.load("m.w2v").loss == whole.loss
    assert [len(model.loss) for model in seen] == [1, 2, 3, 4, 5] and not same_weights(*seen[:2])


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_an_interrupted_run_is_saved_exactly(topics, error):
    def disturb(model):
        if error is ZeroDivisionError:
            raise error
        if len(model.loss) == 1:
            threading.Timer(0.003, _thread.interrupt_main).start()

    with pytest.raises(error):
        w2vtui.train(topics, **SMALL, epochs=40, output="m.w2v", callback=disturb)
        time.sleep(5)
    assert not w2vtui.load("m.w2v.partial").complete
    assert same_weights(w2vtui.resume("m.w2v"), w2vtui.train(topics, **SMALL, epochs=40))


@pytest.mark.parametrize(
    "form", [list, iter, np.array, pd.Series, lambda texts: pd.Series([None, *texts], dtype="string")]
)
def test_raw_strings_train_as_their_file_does(form):
    texts = [f"{line.upper()}!" for line in topics_text().splitlines()]
    model = w2vtui.train(form(texts), **SMALL)
    assert learned_topics(model.vectors) and model.passages("a1")[0]["text"] in texts
    assert same_weights(model, w2vtui.train(write("t.txt", "\n".join(texts)), **SMALL))


def test_a_table_gives_fields_and_a_list_of_paths_is_still_paths(topics):
    table = pd.DataFrame({"review": topics_text().splitlines(), "stars": [1, 2, np.nan] * 1000})
    model = w2vtui.train(table.assign(day=pd.Timestamp("2024-01-31")), **SMALL, text_column="review")
    assert [row["documents"] for row in model.timeline("a1", "stars", where="day>=2024-01-01")] == [1000, 1000]
    spaced = write("my old books", topics_text())
    for paths in ([str(topics)], [spaced.name], iter([str(topics)])):
        assert learned_topics(w2vtui.train(paths, **SMALL).vectors)
    with pytest.raises(W2VError, match="There is no file"):
        w2vtui.train(["my first book.txt", "old texts/second one.txt"])


def test_progress_in_a_log_and_in_a_notebook(topics, capsys, monkeypatch):
    w2vtui.train(topics, **SMALL, progress=True)
    assert "done after" in capsys.readouterr().err
    shown = []
    display = SimpleNamespace(display=lambda *_, **__: SimpleNamespace(update=lambda data, raw: shown.append(data)))
    monkeypatch.setitem(
        sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=1), display=display)
    )
    w2vtui.train(topics, **SMALL, progress=True)
    assert '<progress value="1.000">' in shown[-1]["text/html"] and not capsys.readouterr().err


def test_neighbours_of_many_words_are_those_of_each(library):
    vectors = w2vtui.load(library).vectors
    for word, found in zip(vectors, vectors.neighbours(vectors.words, 5), strict=True):
        assert dict(found) == pytest.approx(dict(vectors.most_similar(word, topn=5)), abs=1e-5)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda model: model.export("notes.txt"), "not known to be an export"),
        (lambda model: w2vtui.train("tiny", output="notes.txt"), "not known to be a model"),
        (lambda model: model.export("v", "word2vec"), "Choose from: text"),
        (lambda model: model.passages("bank", wher="x"), "Choose from: word, .*, where"),
        (lambda model: model.query("bank", top=0), "at least 1"),
        (lambda model: w2vtui.train(iter(["a text", 5])), "must be a string"),
        (lambda model: w2vtui.resume("m.w2v", dim=3), "keeps its dim"),
    ],
)
def test_mistakes_are_named_and_lose_nothing(library, call, said):
    notes = write("notes.txt", "my notes\n")
    with pytest.raises(W2VError, match=said):
        call(w2vtui.load(library))
    assert notes.read_text() == "my notes\n"
