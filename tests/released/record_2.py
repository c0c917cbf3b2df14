"""Made tests/data/format-2.tar.xz. It runs only against commit 2b8a6df, and its result never changes:

git archive 2b8a6df | tar -x -C OLD
PYTHONPATH=OLD python tests/released/record_2.py tests/data/format-2.tar.xz
"""

import io
import json
import os
import shutil
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from recording import answers, pack, printed
from texts_2 import plain, reviews, sentences, write_all

import w2vtui
from w2vtui.compat import FastText, KeyedVectors, Word2Vec, fasttext
from w2vtui.experiments.run_index import new_run_path
from w2vtui.files import preferences
from w2vtui.kernels.layout import NEXT_TICKET
from w2vtui.pipeline.run import Run

ROOT = Path("/format-2")  # models hold absolute paths
SMALL = "--preset classic --dim 16 --threads 1 --sample 0 --epochs 10"
DEFAULT = "--dim 16 --threads 1 --sample 0 --epochs 10"
BOOKS = f"books {SMALL} --fields-from {{author}}_{{title}}_{{year}}"
FOLDER = f"folder {SMALL} --sentences auto --encoding old/*=cp1252 --epochs 60"
# Each is kept finished, and stopped inside a ticket.
RUNS = {
    "skipgram": f"long.txt.xz {SMALL}",
    "positions": f"long.txt.xz {DEFAULT}",
    "subwords": f"long.txt.xz {SMALL} --subwords --max-n 4",
    "validated": f"long.txt.xz {DEFAULT} --validate",
    "selected": f"{BOOKS} --metadata books.csv --where year>=1860 --where shelf=A --replace spellings.csv --epochs 60",
    "rows": f"readers/table.csv {SMALL} --where stars>=3 --epochs 200",
    "odd": f"odd.txt {SMALL} --sentences auto --epochs 60",
    "folder": FOLDER,
    "stdin": f"- {SMALL} --epochs 60",
    "child": "more.txt --from positions.w2v --threads 1 --epochs 60",
}
READERS = {
    "gutenberg": "gutenberg.txt",
    "html": "page.html",
    "tei": "works.xml",
    "mediawiki": "dump.xml",
    "conllu": "treebank.conllu",
    "pdf": "paper.pdf",
    "docx": "letter.docx",
    "json-array": "array.json",
    "json-lines": "lines.jsonl --text-column post.body",
    "csv": "table.csv",
    "tsv": "headless.tsv --text-column 2",
    "parquet": "table.parquet",
    "read-as": "marked.txt --read-as html",
    "archives": "packed.zip readers/packed.tar.gz readers/packed.txt.bz2 readers/packed.txt.zst",
}
EVENTS = "events.csv --preset items --dim 16 --negative 5 --threads 1 --sample 0 --group-by user --order-by day"
FINISHED = {
    **{name: f"readers/{source} {SMALL} --sentences auto" for name, source in READERS.items()},
    "plain": f"plain.txt {SMALL} --sentences auto",
    "sample": "tiny --preset classic --dim 16 --negative 5 --threads 1",
    "blend": f"plain.txt {DEFAULT} --matrix blend",
    "hierarchical": f"odd.txt {SMALL} --objective hierarchical",
    "social": f"posts.txt {SMALL} --tokenizer social",
    "abbreviations": f"abbreviated.txt {SMALL} --sentences punctuation --abbreviations Abb,Tab",
    "stop-words": "odd.txt --config settings/small.toml",
    "phrases": f"odd.txt {SMALL} --phrases 2 --phrase-score npmi",
    "fields": f"{BOOKS} --metadata books.csv",
    "replaced": f"books {SMALL} --replace spellings.csv",
    "folder-selected": f"{FOLDER} --fields-from {{name}} --where name=page,paper",
    "events": f"{EVENTS} --labels labels.csv --hold-out",
    "limited-child": "more.txt --from plain.w2v --limit 20 --threads 1",
    "unlearned": f"plain.txt {SMALL} --lr 0.00001",  # which is saved with a warning
}
FROM_PYTHON = {"texts": iter(sentences(80, 60)), "dataframe": pd.DataFrame(reviews(61))}
TOKENS = [text[:-1].lower().split() for text in sentences(300, 62)]
SWEEP = f"{SMALL} --eval pairs.tsv --vary window=2,3"
SWEEPS = [
    f"sweep plain.txt {SWEEP} --vary lr=0.05,900 -o sweep",
    f"sweep odd.txt {SWEEP} --stop-words stop.txt -o sweep-stop-words",
    "sweep plain.txt --dim 16 --threads 1 --eval pairs.tsv --vary min-count=2,3 -o sweep-preset",
]
HALF_SWEEP = f"sweep long.txt.xz {SWEEP},4"
QUESTIONS = [
    "query subwords.w2v shipmast --top 3",
    "query fasttext.w2v shipmast --top 3",
    "query odd.w2v ſhip --top 3",
    "query odd.w2v U.S. --top 3",
    "query social.w2v #Rain --top 3",
    "query phrases.w2v 'new york' --top 3",
    "query selected.w2v shippe --top 3",
    "query blend.w2v ship --matrix in --top 3",
    "query positions.w2v 'fill(ship _ sail)' --top 3",
    "query plain.w2v @sea --top 3",
    "query events.w2v 'basket(Thing A1, Thing A2)' --top 3",
    "passages odd.w2v harbour --all",
    "passages replaced.w2v ship --where year=1840 --fields-from {author}_{title}_{year} --all",
    "passages phrases.w2v new_york --top 3",
    "passages social.w2v 🙂 --top 3",
    "passages fields.w2v ship sail --where author=Oak --order left --top 3",
    "counts fields.w2v ship --by shelf",
    "counts selected.w2v ship --by author",
    "counts rows.w2v ship --by stars",
    "counts tei.w2v ship --by author",
    "counts dataframe.w2v ship --by year",
    "timeline fields.w2v ship --by year --step 40",
    "search fields.w2v 'ship and sail' --top 2",
    "eval events.w2v hit@3 recommend@3",
    "eval positions.w2v pairs.tsv",
    "compare fields.w2v plain.w2v --top 3",
    "lists sea",
]
FIGURES = [f"map plain.w2v ship --top 4 -o figures/{kind}.{kind}" for kind in ("svg", "png", "pdf")]
WORDS = ["{}.index_to_key", "{}['ship']", "{}.get_vecattr('ship', 'count')", "{}.most_similar('ship', topn=3)"]
TRAINABLE = [
    *(question.format("{}.wv") for question in WORDS),
    "[getattr({}, name) for name in 'sg hs negative window epochs alpha corpus_count corpus_total_words'.split()]",
]
# For each file: the class that loads it, and expressions about what was loaded.
COMPAT = {
    "skipgram.model": ("Word2Vec", [*TRAINABLE, "{}.syn1neg[3]", "{}.get_latest_training_loss()"]),
    "both-objectives.model": ("Word2Vec", [*TRAINABLE, "{}.syn1neg[3]", "{}.syn1[3]"]),
    "untrained.model": ("Word2Vec", TRAINABLE),
    "numbers.model": ("Word2Vec", ["{}.wv.index_to_key", "{}.wv.vectors[0]"]),
    "fasttext.model": ("FastText", [*TRAINABLE, "{}.wv['shipmast']", "{}.wv.bucket", "{}.wv.vectors_vocab[3]"]),
    "attributes.kv": ("KeyedVectors", [*WORDS, "{}.get_vecattr('ship', 'kind')", "{}.get_vecattr('ship', 'weight')"]),
    "precise.kv": ("KeyedVectors", ["{}.index_to_key", "{}.vectors", "{}.vectors.dtype.name"]),
    "fasttext.kv": ("FastTextKeyedVectors", [*WORDS, "{}['shipmast']", "{}.min_n", "{}.max_n"]),
}


def train(flags, output, status=0):
    with patch("sys.stdin", io.TextIOWrapper(io.BytesIO(plain(300, 63).encode()))):
        printed(f"train {flags} -o {output}", status)


@contextmanager
def stopping(name):
    """A run whose output's name starts so is stopped halfway, unless it is too quick."""
    execute = Run.execute

    def watch(run):
        while run.phase not in ("done", "failed"):
            if run.trainer and run.trainer.engine.shared.control[NEXT_TICKET] > run.training.schedule.tickets / 2:
                return run.stop()

    def execute_watched(run, *arguments):
        if run.plan.output.name.startswith(name):
            threading.Thread(target=watch, args=[run]).start()
        return execute(run, *arguments)

    with patch.object(Run, "execute", execute_watched):
        yield


def stop_inside_a_ticket(command, folder, name):
    while True:
        with stopping(name), suppress(AssertionError):
            command()
        for path in Path(folder).glob(f"{name}*.partial"):
            progress = w2vtui.load(path)._model.record.progress
            if progress.share < 0.9 and any(0 < cursor < 2048 for _, cursor in progress.unfinished):
                return
        shutil.rmtree(folder)
        Path(folder).mkdir()


def train_from_python():
    small = {"preset": "classic", "dim": 16, "threads": 1, "sample": 0, "epochs": 10}
    for name, corpus in {**FROM_PYTHON, "tokens": TOKENS}.items():
        w2vtui.train(corpus, **small).save(f"{name}.w2v")
    w2vtui.load("positions.w2v", limit=20).save("limited.w2v")
    w2vtui.load("hierarchical.w2v", limit=20).save("limited-tree.w2v")
    w2vtui.load("plain.w2v").export("exported.vec")
    w2vtui.load("exported.vec").save("imported.w2v")
    w2vtui.load("compat/fasttext.bin").save("fasttext.w2v")


def save_with_compat():
    small = {"vector_size": 16, "workers": 1, "sample": 0, "sg": 1}
    (model := Word2Vec(TOKENS, compute_loss=True, **small)).save("compat/skipgram.model")
    Word2Vec(TOKENS, hs=1, **small).save("compat/both-objectives.model")
    Word2Vec([list(map(len, words)) for words in TOKENS], **small).save("compat/numbers.model")
    (untrained := Word2Vec(**small)).build_vocab(TOKENS)
    untrained.save("compat/untrained.model")
    model.wv.set_vecattr("ship", "kind", "vessel")
    model.wv.set_vecattr("ship", "weight", 2.5)
    model.wv.save("compat/attributes.kv")
    precise = KeyedVectors(2, dtype=np.float64)
    precise.add_vectors(["ship", 7], np.array([[1 / 3, 2], [3, 4]]))
    precise.save("compat/precise.kv")
    (model := FastText(TOKENS, bucket=100, max_n=4, **small)).save("compat/fasttext.model")
    model.wv.save("compat/fasttext.kv")
    fasttext.save_facebook_model(model, "compat/fasttext.bin")


def about(name, has_text=True):
    word = {"events": "A-1", "sample": "king"}.get(name, "ship" if has_text else "york")
    asked = ["info {}", "words {}", f"query {{}} {word} --top 3"]
    if has_text:
        asked += [f"query {{}} predict({word}) --top 3", f"passages {{}} {word} --top 4", "documents {}"]
    return [line.format(f"{name}.w2v") for line in asked]


def values(expressions):
    names = {"w2vtui": w2vtui, "Word2Vec": Word2Vec, "KeyedVectors": KeyedVectors, **vars(fasttext)}
    return {
        text: json.loads(json.dumps(eval(text, names), default=lambda found: found.tolist())) for text in expressions
    }


archive_path = Path(sys.argv[1]).absolute()
ROOT.mkdir()
os.chdir(ROOT)
os.environ["W2VTUI_HOME"] = str(ROOT / "home")
sys.setswitchinterval(1e-5)
write_all(ROOT)
for folder in ("compat", "figures"):
    Path(folder).mkdir()
for name, flags in (RUNS | FINISHED).items():
    train(flags, f"{name}.w2v")
for name, flags in RUNS.items():
    Path(folder := f"stopped/{name}").mkdir(parents=True)
    stop_inside_a_ticket(lambda: train(flags, f"{folder}/run.w2v", 130), folder, "run")  # noqa: B023
stop_inside_a_ticket(lambda: printed(f"{HALF_SWEEP} -o sweep-half", 130), "sweep-half", "window=3")
train(FINISHED["plain"], new_run_path("plain.txt"))  # where the app saves
save_with_compat()
train_from_python()
for line in [
    "replicas fields.w2v -n 2 --by documents",
    "replicas stop-words.w2v -n 2 --by seed",
    "runs --rename positions Twelve",
    "lists sea --save ship sail 'new york' kraken",
    "lists sea --reject oven",
    "lists court --save king queen",
    *FIGURES,
]:
    printed(line)
for key, value in {
    "theme": "nord",
    "corpora": [str(ROOT / "books")],
    "queries": ["ship ~ sail"],
    "questions": [str(ROOT / "pairs.tsv")],
    "vary": "window=2,3",
    "association": ["sea", "court"],
}.items():
    preferences.remember(key, value)
with_text = [*RUNS, *FINISHED, *FROM_PYTHON, "limited"]
without_text = ["tokens", "limited-tree", "imported", "fasttext"]
recorded = {
    "runs": RUNS,
    "sweeps": answers(SWEEPS),
    "half_sweep": {"line": f"{HALF_SWEEP} -o sweep-half", "unbroken": answers([f"{HALF_SWEEP} -o sweep-whole"])},
    "models": {name: answers(about(name, name in with_text)) for name in with_text + without_text},
    "answers": answers(QUESTIONS),
    "losses": values(f"w2vtui.load('{name}.w2v').{loss}" for name in RUNS for loss in ("loss", "held_out_loss")),
    "compat": values(
        question.format(f"{kind}.load('compat/{name}')") for name, (kind, asked) in COMPAT.items() for question in asked
    ),
    "lists": answers(["lists"]),
    "figures": FIGURES,
    "index": answers(["runs --sort name"]),
}
for folder in Path("home/cache").iterdir():
    if folder.name != "input":
        shutil.rmtree(folder)
pack(ROOT, recorded, archive_path)
