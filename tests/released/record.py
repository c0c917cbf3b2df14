"""Made tests/data/format-1.tar.xz. It runs only against commit 88cd83d, and its result never changes:

git archive 88cd83d | tar -x -C OLD
PYTHONPATH=OLD python tests/released/record.py tests/data/format-1.tar.xz
"""

import inspect
import os
import re
import shutil
import sys
import threading
from pathlib import Path

from recording import answers, pack, printed
from texts import write_all
from w2vtui.experiments.plan import Plan
from w2vtui.experiments.run import Run

import w2vtui
from w2vtui.cli.parser import choices_of, parse_arguments
from w2vtui.files import preferences

ROOT = Path("/format-1")  # models hold absolute paths
SMALL = "--preset classic --dim 16 --threads 1"
LONG = f"long.txt.xz {SMALL} --sentences auto --epochs 2"
EVENTS = "--preset items --dim 16 --negative 5 --threads 1 --group-by user"
# Each is kept finished, and stopped inside a ticket.
RUNS = {
    **{
        f"{architecture}-{objective}": f"{LONG} --architecture {architecture} --objective {objective}"
        for architecture in ("skipgram", "cbow")
        for objective in ("negative", "hierarchical", "softmax")
    },
    "binned": f"{LONG} --epochs 20",  # more tickets than the loss has bins
    "unshared": f"{LONG} --no-share-negatives --fixed-window --keep-case --sentences paragraph",
    "phrases": f"{LONG} --phrases 2 --phrase-score npmi --stop-words stop.txt",
    "resampled": f"{LONG} --resample --tokenizer characters",
    "table": f"reviews.csv {SMALL} --text-column review --epochs 30 --tokenizer whitespace",
    "column": f"column.csv {SMALL} --epochs 60 --min-count 1 --sample 0",
    "events": f"events.csv {EVENTS} --order-by day --labels labels.csv --hold-out --sample 0",
    "thousands": f"thousands.csv {EVENTS} --order-by time --sample 0",
    "mixed": f"mixed {SMALL} --encoding old/*=cp1252 --sentences auto --epochs 30",
    "included": f"mixed {SMALL} --include *.txt --exclude old --epochs 60 --sample 0",
    "continued": "more.txt short.txt --from skipgram-negative.w2v --threads 1 --epochs 30",
}
FINISHED = {
    "sample": f"tiny {SMALL} --negative 5",
    "replicated": f"short.txt {SMALL} --stop-words stop.txt --epochs 30",
}
SWEEPS = [
    f"sweep short.txt {SMALL} --vary window=2,3 --vary lr=0.05,900 --eval pairs.tsv -o sweep",
    f"sweep short.txt {SMALL} --stop-words stop.txt --vary window=2,3 --eval pairs.tsv -o sweep-stop-words",
    "sweep short.txt --dim 16 --negative 5 --threads 1 --vary min-count=2,3 --eval pairs.tsv -o sweep-preset",
]
QUESTIONS = [
    "eval events.w2v hit@3",
    "eval phrases.w2v pairs.tsv",
    "query replicated.w2v ship --top 3",
    "query sample.w2v king~queen",
    "query cbow-negative.w2v odd(ship,sail,oven)",
    "query cbow-negative.w2v grid(ship,sail)",
    "query cbow-negative.w2v ship:sail::king:queen --top 3",
    "passages phrases.w2v new_york --top 3",
    "passages skipgram-negative.w2v straße --skip 150 --top 3",
    "compare replicated.w2v continued.w2v --top 3",
    "compare replicated.w2v continued.w2v --word ship --top 2",
    "map cbow-negative.w2v ship --top 3",
    "vocab long.txt.xz --min-count 1",
]
# Only the keys of these are promised.
SHAPES = [
    f"train short.txt -o new.w2v {SMALL}",
    "phrases short.txt --phrase-score npmi",
    "clusters sample.w2v -k 2",
    "replicas new.w2v -n 2",
    "fetch",
    "cache",
]


def stop_inside_a_ticket(name, flags):
    given = parse_arguments(f"train {flags} -o stopped/{name}.w2v".split())
    parent = w2vtui.load(given.parent) if given.parent else None
    while True:
        run = Run(Plan(given.corpus, choices_of(given), given.output, parent, listed=name == "phrases"))
        (thread := threading.Thread(target=run.execute)).start()
        while not (run.trainer and run.trainer.engine.job.control[0] > run.problem.schedule.tickets * 0.6):
            pass
        run.stop()
        thread.join()
        if any(cursor for _, cursor in run.model.record.progress.unfinished):
            return
        run.saved_to.unlink()


def about(name):
    word = w2vtui.load(f"{name}.w2v").vectors.words[4]
    asked = ["info {}", "words {}", f"query {{}} {word} --top 3", f"query {{}} predict({word}) --top 3"]
    return [line.format(f"{name}.w2v") for line in [*asked, f"passages {{}} {word} --top 2 --skip 1"]]


def surface():
    commands = re.findall(r"^    (\w+)", printed("--help"), re.MULTILINE)
    usages = {name: " ".join(printed(f"{name} --help").partition("\n\n")[0].split()) for name in commands}
    members = {
        "Model": ["vectors", "vectors_of", "settings", "complete", "save"],
        "Vectors": ["words", "dim", "similarity", "most_similar", "__getitem__", "__contains__", "__len__", "__iter__"],
    }
    functions = {name: getattr(w2vtui, name) for name in ("train", "load")}
    functions |= {f"{kind}.{name}": getattr(getattr(w2vtui, kind), name) for kind in members for name in members[kind]}
    return {
        "usages": usages,
        "names": w2vtui.__all__,
        "parameters": {
            name: [str(item.replace(annotation=item.empty)) for item in inspect.signature(value).parameters.values()]
            for name, value in functions.items()
            if callable(value)
        },
    }


archive_path = Path(sys.argv[1]).absolute()
ROOT.mkdir()
os.chdir(ROOT)
os.environ["W2VTUI_HOME"] = str(ROOT / "home")
write_all(ROOT)
Path("stopped").mkdir()
for name, flags in (RUNS | FINISHED).items():
    printed(f"train {flags} -o {name}.w2v")
for name, flags in RUNS.items():
    stop_inside_a_ticket(name, flags)
printed("replicas replicated.w2v -n 2 --by documents")
printed("runs --rename sample Twelve")
for key, value in {"theme": "nord", "corpora": [str(ROOT / "mixed")], "queries": ["ship ~ sail"]}.items():
    preferences.remember(key, value)
recorded = {
    "runs": RUNS,
    "sweeps": answers(SWEEPS),
    "answers": answers([*(line for name in RUNS | FINISHED for line in about(name)), *QUESTIONS]),
    "index": answers(["runs --sort name"]),
    "surface": surface(),
}
shutil.copytree("home/runs", "kept-runs")
recorded["shapes"] = answers(SHAPES)
for folder in ("home/runs", "home/cache", "new.w2v.replicas"):
    shutil.rmtree(folder)
Path("kept-runs").rename("home/runs")
Path("new.w2v").unlink()
pack(ROOT, recorded, archive_path)
