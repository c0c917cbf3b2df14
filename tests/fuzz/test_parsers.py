"""Whatever a parser of ours is given, the command ends with a result or with a message. `make fuzz` tries more."""

import json
import os
import random
import signal
import traceback
import zipfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.fuzz.mutations import mutated_bytes, mutated_file, mutated_model, mutated_text
from tests.helpers import SMALL, topics_text, write

CASES = int(os.environ.get("FUZZ_CASES", 25))
SEED = os.environ.get("FUZZ_SEED", "1")
HANG = 60  # seconds of processor time, which is enough to compile a kernel

QUERIES = [
    *["a1", "a1 - a2 + 2*b1 = b2", 'a1 : "a2" :: b1 : ?', "a1 ~ b1", "odd(a1, a2, b1)", "grid(a1 a2 b1)"],
    *["predict(a1)", "fill(a1 _ a2)", "basket(a1, a2)", "axis(a1:b1, a2:b2; c1, c2)"],
]
CONDITIONS = ["year>=1880", 'author="Eliot, G",Hardy; year!=1860', "date<1874-11", "author=", "id=7; date=1860-04-04"]
METADATA = 'file,author,year,date,id\na.txt,"Eliot, G",1860,1860-04-04,7\nb.txt,Hardy,1891,1891-12-01T10:00,8\n'
RECORDS = [{"id": 1, "text": "good <b>film</b>", "by": {"name": "Ann"}}, {"id": 2.5, "text": ["a", "b"], "seen": True}]
TABLES = {
    "a.csv": 'id,text,stars\n1,"good, ""so""\nfilm",4\n2,bad &amp; dull,1\n3,"[\'a\', \'b\']",2\n',
    "b.csv": "Reviews\n\nid;text\n1;good film\n2;bad film\n",
    "a.tsv": "id\ttext\n1\tgood film\n2\tbad\n",
    "a.json": json.dumps(RECORDS),
    "b.json": json.dumps(RECORDS, indent=1),
    "a.jsonl": "".join(json.dumps(record) + "\n" for record in RECORDS),
}
TIMES = [
    ["1", "20.5", "1700000000"],
    ["2024-01-31", "2024-02-01T10:00:00+01:00", "2024-02-02 09:30"],
    ["31/01/2024 12:00:00", "1/2/2024 1:30 PM", "2/2/2024"],
    ["Jan 31, 2024", "Feb 1, 2024", "Mar 2, 2024"],
]
EVENTS = [
    *('user,item,time,price\n1,a,"{}",2\n1,b,"{}",3\n2,a,"{}",2\n'.format(*times) for times in TIMES),
    "user::item::time\n1::50::100\n1::60::101\n",
    '{"user": 1, "item": "a", "time": 2}\n{"user": 1, "item": "b", "time": 1}\n',
]
LISTS = ['# trades\na1\n"a2", a3 # note\n', "word,score\na1,0.5\na2,1\n", '["a1", "a2"]', "a1\tFirst\na2\tSecond\n"]
QUESTIONS = [
    ": first\na1 a2 b1 b2\nc1 c2 d1 d2\n: second\na1 a3 b1 b3\n",
    "word1,word2,score\na1,a2,9.5\na1,b2,1\nc1,c2,8\n",
    "a1\ta2\t9\na1\tb2\t1\nc1\tc2\t8\n",
    "category,word\nx,a1\nx,a2\ny,b1\ny,b2\n",
    "category,words,outliers\nx,\"['a1', 'a2', 'a3']\",\"['b1']\"\n",
    "sentence1,sentence2,score\na1 a2,a3 a4,5\na1 a2,b1 b2,0\nc1 c2,c3 c1,4\n",
    "a1\ta2/a3\nb1\tb2\nc1\tc2\n",
    '{"x": ["a1", "a2"], "y": ["b1", "b2"]}',
    '[{"word1": "a1", "word2": "a2", "score": 9}, {"word1": "a1", "word2": "b2", "score": 1}]',
]
VECTORS = [
    "3 2\na1 0.5 1.0\nb1 -1.0 0.25\nc1 1e-3 2.0\n",
    "a1 0.5 1.0\nb 1 -1.0 0.25\nc1 0.1 2.0\n",
    'word,x,y\n"a1",0.5,1.0\nb1,-1.0,0.25\nc1,0.1,2.0\n',
    '"V1";"V2"\n"a1";0,5;1,0\n"b1";-1,0;0,25\n"c1";0,1;2,0\n',
    "0.5\t1.0\n-1.0\t0.25\n0.1\t2.0\n",
]


@contextmanager
def ending():
    def interrupt(*_):
        raise AssertionError("it hangs")

    if not hasattr(signal, "setitimer"):
        yield
        return
    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@pytest.fixture
def fuzz(cli, request):
    """Runs the commands that `case(rng, folder)` gives, and reports each place that failed once, with its input."""

    def run(case, cases=CASES):
        faults, statuses = {}, set()
        for number in range(cases):
            folder = Path(f"case-{number}").absolute()
            command = case(random.Random(f"{SEED} {request.node.name} {number}"), folder)
            try:
                with ending():
                    result = cli(*command)
                assert "Out of memory" not in result.err and "Error: [Errno" not in result.err, result.err
                statuses.add(result.status)
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                place = [frame for frame in frames if "w2vtui" in frame.filename or frame is frames[0]][-1]
                fault = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
                faults.setdefault(fault, f"{fault}: {str(error)[:150]}\n    {[str(part)[:150] for part in command]}")
        if faults:
            pytest.fail("\n".join(faults.values()), pytrace=False)
        assert 0 in statuses and len(statuses) > 1, "the cases must be neither all sound nor all refused"

    return run


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    for name in "ab":
        write(folder / f"books/{name}.txt", topics_text(100, ord(name)))
    chosen = {"metadata": str(write(folder / "m.csv", METADATA)), "where": "year>1800"}
    w2vtui.train(folder / "books", **SMALL, **chosen, epochs=2, sample=0).save(folder / "m.w2v")
    return folder / "m.w2v"


def test_queries(fuzz, model):
    fuzz(lambda rng, _: ["query", model, "--", " " + mutated_text(rng, rng.choice(QUERIES))])


def test_conditions(fuzz, model):
    def case(rng, folder):
        table = write(folder / "m.csv", METADATA if rng.random() < 0.5 else mutated_file(rng, METADATA))
        condition = rng.choice(CONDITIONS)
        condition = condition if rng.random() < 0.3 else mutated_text(rng, condition)
        return ["documents", model.parent / "books", "--metadata", table, f"--where={condition}"]

    fuzz(case)


def test_tables_as_a_corpus(fuzz):
    def case(rng, folder):
        name = rng.choice(list(TABLES))
        flags = rng.choice([[], [], ["--text-column=2"], ["--text-column=by.name"], ["--tokenizer=whitespace"]])
        return ["documents", write(folder / name, mutated_file(rng, TABLES[name])), *flags]

    fuzz(case)


def test_tables_of_events(fuzz):
    def case(rng, folder):
        flags = rng.choice([["--group-by=user", "--order-by=time", "--text-column=item"]] * 3 + [["--group-by=1"]])
        return ["documents", write(folder / "a.csv", mutated_file(rng, rng.choice(EVENTS))), "--preset=items", *flags]

    fuzz(case)


def test_lists(fuzz, model):
    def case(rng, folder):
        path = write(folder / rng.choice(["a.txt", "a.csv"]), mutated_file(rng, rng.choice(LISTS)))
        return rng.choice(
            [
                ["weat", model, "--x", path, "--y=b1,b2", "--a=c1,c2", "--b=d1,d2"],
                ["query", model, "a1", "--labels", path],
                ["vocab", model.parent / "books", "--stop-words", path],
                ["vocab", model.parent / "books", "--replace", path],
            ]
        )

    fuzz(case)


def test_question_sets(fuzz, model):
    fuzz(lambda rng, folder: ["eval", model, write(folder / "set.txt", mutated_file(rng, rng.choice(QUESTIONS)))])


def test_vector_files(fuzz, cli, model):
    for name in ("binary", "fasttext"):
        assert cli("export", model, f"{name}.bin", "--format", name, "--limit=3").status == 0
    fasttext = Path("fasttext.bin").read_bytes()
    # The same with n-grams: 3 to 6 characters, in two buckets.
    matrix = (3).to_bytes(8, "little") + (16).to_bytes(8, "little")
    with_ngrams = fasttext[:40] + b"\2\0\0\0\3\0\0\0\6\0\0\0" + fasttext[52:].replace(matrix, b"\5" + matrix[1:], 1)
    contents = [*VECTORS, Path("binary.bin").read_bytes(), fasttext, with_ngrams]

    def case(rng, folder):
        write(folder / "metadata.tsv", "a1\nb1\nc1\n")
        path = write(folder / "vectors", mutated_file(rng, rng.choice(contents)))
        return rng.choice([["words", path], ["info", path], ["query", path, "a1"], ["words", path, "--limit=2"]])

    fuzz(case)


@pytest.mark.parametrize("mutated", [mutated_bytes, mutated_model])
def test_model_files(fuzz, model, mutated):
    pytest.importorskip("safetensors")
    uses = [["info"], ["words"], ["query", "a1"], ["query", "predict(a1)"], ["passages", "a1"], ["documents"]]

    def case(rng, folder):
        # Beside the original, from where its corpus can be found.
        data = mutated(rng, model.read_bytes()) if folder.name != "case-0" else model.read_bytes()
        command, *rest = rng.choice(uses)
        return [command, write(model.with_name(f"{mutated.__name__}-{folder.name}.w2v"), data), *rest]

    fuzz(case)


def test_study_files(fuzz):
    pytest.importorskip("safetensors")
    study = Path(__file__).parents[1] / "data" / "format-1.study"
    with zipfile.ZipFile(study) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    uses = ["info", "documents", "passages a1", "query @both", "counts a1 --by=author", "search a1", "senses bank"]
    uses += ["timeline bank --by=year", "map --documents", "export OUT --format=study"]

    def mutated(rng, name, content):
        if name.endswith((".i64", ".u32")) and rng.random() < 0.8:
            numbers = np.frombuffer(content, "<i8" if name.endswith("64") else "<i4").copy()
            numbers[rng.randrange(len(numbers))] = rng.choice([0, 1, -1, 7, 300, 2**31 - 1])
            return numbers.tobytes()
        if name.endswith(".json"):
            return mutated_file(rng, content.decode())
        return (mutated_model if name.endswith(".w2v") else mutated_bytes)(rng, content)

    def case(rng, folder):
        path, changed = write(folder / "s.study", mutated_bytes(rng, study.read_bytes())), rng.choice(list(members))
        if rng.random() < 0.8:  # with every checksum right
            with zipfile.ZipFile(path, "w") as archive:
                for name, content in members.items():
                    archive.writestr(name, mutated(rng, name, content) if name == changed else content)
        command, *rest = rng.choice(uses).replace("OUT", f"{folder.name}/out").split()
        return [command, path, *rest]

    fuzz(case)
