"""A study is one file that gives the same answers anywhere, and holds nothing but the study."""

import json
import shutil
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.analysis.test_questions import ASKED, cases, typed
from tests.helpers import SMALL, SMALL_FLAGS, slow, topics_text, write
from w2vtui.analysis.registry import QUESTIONS
from w2vtui.corpus import sources, study_file
from w2vtui.lists.saved_lists import saved_lists
from w2vtui.storage import kept_senses
from w2vtui.storage.kept_senses import KeptSense
from w2vtui.storage.model_file import read_model

DATA = Path(__file__).parents[1] / "data"
SECRET = "zzsecret"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repacked(path, content):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in content.items():
            archive.writestr(name, data)
    return path


@pytest.fixture
def emigrate(monkeypatch, tmp_path_factory):
    """Takes some files to an empty home and folder, and deletes all else."""

    def go(*names):
        old, new = Path.cwd(), tmp_path_factory.mktemp("abroad")
        for name in names:
            shutil.copy(name, new)
        monkeypatch.chdir(new)
        monkeypatch.setenv("W2VTUI_HOME", str(tmp_path_factory.mktemp("home")))
        shutil.rmtree(old, ignore_errors=True)

    return go


def train_on_books(cli, *flags):
    """Every fourth book is left out by a condition and one by name. All that is theirs holds the secret."""
    rows = ["file,shelf,note", f"{SECRET}_unused,{SECRET}shelf,"]
    for number in range(32):
        is_out, company = number % 4 == 1, "a" if number < 16 else "b"
        name = f"Author{number // 3}_Book{number}{SECRET * is_out}_{1850 + 2 * number + 22 * (number >= 16)}"
        uses = topics_text(10 + number, number, company).replace("\n", " bank\n")
        extra = (
            f"{SECRET}word {SECRET} term {SECRET}old {SECRET}stop a1\n" * 9 if is_out else "olde new york \x1e the\n"
        )
        write(f"books/{name}.txt", f"{extra}rare{number}{SECRET * is_out} {topics_text(120, number)}{uses}")
        rows.append(f"{name},{f'{SECRET}shelf' if is_out else 'Top' if number % 3 else 'Low'},{SECRET * is_out}")
    write(f"books/{SECRET}_draft_1900.txt", f"{SECRET}draft\n")
    given = {
        "metadata": write("about.csv", "\n".join(rows)),
        "terms": write("terms.txt", f"new york\n{SECRET} term\n"),
        "replace": write("spellings.csv", f"olde,a1\n{SECRET}old,a2\n"),
        "stop-words": write("stop.txt", f"the\n{SECRET}stop\n"),
        "fields-from": "{author}_{title}_{year}",
        "where": f"shelf!={SECRET}shelf",
        "exclude": f"{SECRET}_dr*",
    }
    done = cli("train", "books", "-o", "m.w2v", *SMALL_FLAGS, *(f"--{k}={v}" for k, v in given.items()), *flags)
    assert done.status == 0, done.err


def same(one, other):
    """Sums may be taken in another order."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    assert one == (pytest.approx(other, abs=1e-5) if isinstance(other, float) else other)
    return True


def told(result):
    """Without what names the model's files, and the field that only left-out documents have."""
    if result.status:
        return result.status

    def cleaned(value):
        if isinstance(value, dict):
            return {key: cleaned(part) for key, part in value.items() if key not in ("settings", "corpus", "note")}
        return list(map(cleaned, value)) if isinstance(value, list) else value

    return cleaned(json.loads(result.out.replace("m.study", "m.w2v")))


@pytest.mark.parametrize("every_parameter", [False, slow(True)])
def test_every_question_has_the_same_answer_abroad(cli, emigrate, pairs, monkeypatch, every_parameter):
    train_on_books(cli)
    assert cli("export", "m.w2v", "other.w2v", "--format=study").status == 0
    write("analogies.txt", ": one\na1 a2 b1 b2\n: two\nc1 c2 d1 a2\n")
    asked = [(name, ASKED.get(name, {})) for name in QUESTIONS]
    asked += [("eval", {"sets": ["field:shelf"]}), ("search", {"like": "Book3", "documents": True})]
    asked += [("search", {"text": "bank", "documents": True})]
    asked += [("passages", {"word": word, "top": 999}) for word in ("a1", "new york", "rare2")]
    asked += [("timeline", {"word": "bank", "by": "year"}), ("map", {"documents": True, "by": "shelf"})]
    if every_parameter:
        # The first three write. The others take the place of a model's table or pattern, but add to a study's fields.
        apart = {"replicas", "remember", "forget", "metadata", "fields_from"}
        asked += [(name, values) for name in QUESTIONS for values in cases(name) if apart.isdisjoint(values)]
    at_home = [told(cli(name, "m.w2v", *typed(name, values), "--json")) for name, values in asked]
    assert cli("export", "m.w2v", "m.study").status == 0
    emigrate("m.study", "other.w2v", pairs, "analogies.txt")
    monkeypatch.setattr(sources.Reading, "__init__", None)  # no reader runs
    for (name, values), expected in zip(asked, at_home, strict=True):
        assert isinstance(expected, list | dict) or every_parameter, (name, values)
        assert same(told(cli(name, "m.study", *typed(name, values), "--json")), expected), (name, values)


def test_the_other_commands_and_python_give_the_same_abroad(cli, emigrate):
    train_on_books(cli, "--phrases=1", "--phrase-threshold=1")
    lines = write("lines.txt", "olde New York and the bank\na1 b2\n")

    def results(model):
        for line in ("export M v.txt", "embed M lines.txt -o l.npy", "embed M --documents -o d.npy", "replicas M -n 2"):
            done = cli(*line.replace("M", model).split())
            assert done.status == 0, done.err
        text = "books" if model == "m.w2v" else model
        done = cli("train", text, "--from", model, "-o", "more.w2v", "--threads=1")
        assert done.status == 0, done.err
        more, loaded = w2vtui.load("more.w2v"), w2vtui.load(model)
        found = [np.load("l.npy"), np.load("d.npy"), more.vectors.matrix]
        return [
            *(matrix.tolist() for matrix in found),
            Path("v.txt").read_text(),
            cli("tokenize", model, lines.name).out,
            loaded.query("a1")["replicas"],
            len(more.passages("bank", top=None)),
        ]

    at_home = results("m.w2v")
    assert "2 replicas are not inside" in cli("export", "m.w2v", "m.study").err
    emigrate("m.study", lines)
    for at, (abroad, expected) in enumerate(zip(results("m.study"), at_home, strict=True)):
        assert same(abroad, expected), at
    assert cli("export", "m.study", "again.study").status == 0
    assert members("again.study") == members("m.study")


def test_it_holds_nothing_of_its_author_or_of_what_was_left_out(cli, home):
    train_on_books(cli)
    assert cli("lists", "private", "--save", SECRET).status == 0
    said = cli("export", "m.w2v", "m.study").err
    for part in ("text of 24 documents of books", "author, title, year, shelf.", "8 documents", "1 other saved list"):
        assert part in said
    everything = b"".join(members("m.study").values()) + Path("m.study").read_bytes()
    for secret in (SECRET, '"note"', "about.csv", "stop.txt", Path.cwd().name, home.name, Path.cwd().parent.name):
        assert secret.encode() not in everything, secret
    assert b"Book2_1854.txt" in everything and b"rare2" in everything
    assert not any(content[:1] == b"\x80" and content[-1:] == b"." for content in members("m.study").values())
    write("alone.w2v", members("m.study")[study_file.MODEL])
    assert cli("words", "alone.w2v").out == cli("words", "m.w2v").out


def test_it_holds_no_word_of_an_earlier_models_text_that_has_no_vector(cli):
    write("first.txt", f"{SECRET}\n{topics_text(300)}")
    write("books/a.txt", topics_text(300, 1))
    write(f"{SECRET}/b.txt", topics_text(300, 2))
    assert cli("train", "first.txt", "-o", "first.w2v", *SMALL_FLAGS).status == 0
    chosen = ["--fields-from={name}", "--where=name=a"]
    assert cli("train", "books", SECRET, *chosen, "--from=first.w2v", "-o", "m.w2v", "--threads=1").status == 0
    assert cli("export", "m.w2v", "m.study").status == 0
    everything = b"".join(members("m.study").values())
    assert SECRET.encode() not in everything and b"first." not in everything


def test_rows_keep_their_numbers_and_lines_and_baskets_their_hit_rates(cli, emigrate):
    lines = topics_text(400).splitlines()
    rows = [f'"{line}\n{SECRET * (at % 5 < 2)} b1",{"xxyyy"[at % 5]}\n' for at, line in enumerate(lines)]
    write("rows.csv", "text,kind\n" + "".join(rows))
    events = [f"{user},{item}\n" for user, line in enumerate(lines) for item in line.split()]
    write("events.csv", "user,item\n" + "".join(events))
    assert cli("train", "rows.csv", "--where=kind=y", "-o", "rows.w2v", *SMALL_FLAGS).status == 0
    baskets = ["--group-by=user", "--text-column=item", "--hold-out"]
    assert cli("train", "events.csv", *baskets, "-o", "events.w2v", *SMALL_FLAGS).status == 0
    asked = ["passages rows.* b1 --top=999", "documents rows.*", "eval events.* recommend", "passages events.* a1"]
    at_home = [cli(*line.replace("*", "w2v").split(), "--json").json for line in asked]
    for name in ("rows", "events"):
        assert cli("export", f"{name}.w2v", f"{name}.study").status == 0
    assert SECRET.encode() not in b"".join(members("rows.study").values())
    emigrate("rows.study", "events.study")
    assert [cli(*line.replace("*", "study").split(), "--json").json for line in asked] == at_home
    assert cli("export", "rows.study", "again.study").status == 0
    assert members("again.study") == members("rows.study")


def test_fields_that_are_added_at_export_go_with_it(cli, library, emigrate):
    write("shelves.csv", "file,shelf\nAuthor0_Book0_1850,Top\n")
    with pytest.warns(UserWarning) as notes:
        w2vtui.load(library).export("m.study", metadata="shelves.csv")
    assert "Its fields: author, title, year, shelf." in [str(note.message) for note in notes]
    emigrate("m.study")
    assert len(cli("documents", "m.study", "--where=shelf=Top", "--json").json) == 1
    more = ["--metadata", write("rooms.csv", "file,room\nAuthor0_Book0_1850,Attic\n"), "--fields-from={writer}_{}"]
    first = cli("documents", "m.study", *more, "--json").json[0]
    assert first["fields"].items() >= {"shelf": "Top", "room": "Attic", "writer": "Author0"}.items()


def test_remembered_fields_go_with_it_and_without_their_table(cli):
    train_on_books(cli)
    table = write("later.csv", f"file,room\nAuthor0_Book0_1850,Attic\nAuthor0_Book1{SECRET}_1852,{SECRET}\n")
    assert cli("documents", "m.w2v", "--metadata", table, "--remember").status == 0
    table.unlink()
    assert "room" in cli("export", "m.w2v", "m.study").err
    assert SECRET.encode() not in b"".join(members("m.study").values())
    assert len(cli("documents", "m.study", "--where=room=Attic", "--json").json) == 1


def test_lists_that_were_used_with_the_model_go_with_it_and_leave_the_readers_own_alone(cli, library, emigrate):
    lists = {"one": "a1 a2 a3", "two": "b1 b2 b3", "three": "c1 c2 c3", "four": "d1 d2 d3", "diary": f"{SECRET} a1"}
    for name, words in lists.items():
        assert cli("lists", name, "--save", *words.split(), "--reject", f"{SECRET}no").status == 0
    asked = ["query M @one", "eval M @two,@three", "weat M --x=@one --y=@two --a=@three --b=@four", "counts M @one"]
    at_home = []
    for line, inside in zip(asked, ["@one.", "@one, @three, @two.", "@four, @one", "@four, @one"], strict=True):
        at_home.append(cli(*line.replace("M", str(library)).split(), "--json").json)
        assert f"Its lists: {inside}" in cli("export", library, "m.study").err
    assert SECRET.encode() not in b"".join(members("m.study").values())
    assert "Its lists: @diary." in cli("export", library, "chosen.study", "--lists=diary").err
    assert "Its lists: none." in cli("export", library, "none.study", "--lists=").err
    assert "no list called" in cli("export", library, "wrong.study", "--lists=five").err
    emigrate("m.study", "none.study")
    assert cli("lists", "one", "--save", "d4", "d5").status == 0
    assert [cli(*line.replace("M", "m.study").split(), "--json").json for line in asked] == at_home
    assert "its own @one, used here in place of yours" in cli("query", "m.study", "@one").err
    assert list(saved_lists()) == ["one"] and cli("lists", "one", "--json").json["words"] == ["d4", "d5"]
    with warnings.catch_warnings(action="ignore"):
        with_lists, without = w2vtui.load("m.study"), w2vtui.load("none.study")
        assert with_lists.counts("@one") == at_home[-1] != without.counts("@one")


def test_corrected_senses_go_with_it_and_can_be_changed_there(cli, emigrate):
    train_on_books(cli)
    record = read_model(Path("m.w2v")).record
    keys = w2vtui.load("m.w2v")._subject.study(None, lambda _: None).documents.keys().tolist()
    halves = [KeptSense(name, [(key, at) for key in part for at in range(9)], []) for name, part in
              (("river", keys[:12]), ("money", keys[12:]))]  # fmt: skip
    kept_senses.keep(record, "bank", halves)
    at_home = cli("senses", "m.w2v", "bank", "--json")
    assert "river" in at_home.out and "senses: bank." in cli("export", "m.w2v", "m.study").err
    assert len({use[0] for sense in kept_senses.read_all(read_model(Path("m.study")).record)["bank"]
                for use in sense.uses}) == 24  # fmt: skip
    emigrate("m.study")
    assert same(told(cli("senses", "m.study", "bank", "--json")), told(at_home))
    assert cli("senses", "m.study", "bank", "--forget").status == 0
    assert "river" not in cli("senses", "m.study", "bank").out


@pytest.fixture
def study():
    return Path(shutil.copy(DATA / "format-1.study", "s.study"))


def test_the_first_format_opens_and_answers_as_it_did(cli, study):
    for line, answer in json.loads((DATA / "format-1.study.json").read_text()).items():
        command, *rest = line.split()
        assert same(cli(command, study, *rest, "--json").json, answer), line


def test_a_study_is_not_lost_to_an_output_or_misread_as_a_corpus(cli, study, topics):
    before = study.read_bytes()
    for line in (f"train {topics} -o s.study", "train s.study --from s.study -o s.study", "export s.study s.study"):
        assert cli(*line.split()).status == 2, line
    assert "never changes" in cli("documents", study, "--fields-from={a}_{b}", "--remember").err
    assert study.read_bytes() == before
    assert "split into words already" in cli("train", study, "--keep-case", "-o", "m.w2v").err
    assert "cannot be joined" in cli("train", study, topics, "-o", "m.w2v").err
    write("books/a.txt", topics_text(10))
    shutil.copy(study, "books")
    assert len(cli("documents", "books", "--json").json) == 1


def test_what_has_no_text_or_no_end_is_no_study(cli, royal):
    assert "imported vectors" in cli("export", royal, "r.study").err
    assert "Only a study holds lists" in cli("export", royal, "r.txt", "--lists=a").err
    with warnings.catch_warnings(action="ignore"):
        stopped = w2vtui.train("facts", **SMALL, epochs=5000, callback=lambda model: model.stop())
    with pytest.raises(w2vtui.W2VError, match="holds a finished model"):
        stopped.export("r.study")
    assert not list(Path().glob("r.*"))


def with_numbers(name, dtype, at, value):
    def change(content):
        numbers = np.frombuffer(content[name], dtype).copy()
        numbers[at] = value
        return {name: numbers.tobytes()}

    return change


def with_contents(change):
    def changed(content):
        contents = json.loads(content["study.json"])
        change(contents)
        return {"study.json": json.dumps(contents)}

    return changed


def with_model_naming_a_file(content):
    from w2vtui.storage.container import checked_arrays, pack_json, unpack_json, write_container

    arrays = checked_arrays(Path(), content["model.w2v"])
    record = unpack_json(arrays["record"])
    record["settings"]["metadata"] = str(Path("private.csv").absolute())
    with Path("changed.w2v").open("wb") as file:
        write_container(file, arrays | {"record": pack_json(record)})
    return {"model.w2v": Path("changed.w2v").read_bytes()}


FAULTS = [
    (lambda _: {"w2vtui-study": "2\n", "new": ""}, "Upgrade w2vtui"),
    (lambda _: {"../outside.txt": "x"}, "no part of a study"),
    (with_contents(lambda it: it["lists"].update({"../../../../outside": ["a"]})), "cannot be called"),
    (with_contents(lambda it: it["texts"][0].update(file="a/../../outside.txt")), "points outside"),
    (with_contents(lambda it: it["texts"].clear()), "documents do not fit"),
    (with_model_naming_a_file, "names files outside"),
    (with_numbers("tokens.u32", "<u4", 5, 10**6), "tokens do not fit"),
    (with_numbers("tokens.u32", "<u4", 0, 0), "tokens do not fit"),
    (with_numbers("documents.i64", "<i8", 6, 10**9), "documents do not fit"),
    (with_numbers("anchors.i64", "<i8", 4, -1), "anchors do not fit"),
    (with_numbers("fields.u32", "<u4", 0, 999), "fields do not fit"),
    (lambda it: {"words.txt": it["words.txt"] * 2}, "list of words"),
    (lambda it: {"model.w2v": it["model.w2v"][:-9]}, "cut short"),
    (lambda _: {"senses.json": "[]"}, "senses cannot be read"),
    (lambda _: {"text.txt": bytes(2**25)}, "which is the limit"),
]


@pytest.mark.parametrize(("change", "said"), FAULTS)
def test_a_faulty_study_is_refused_and_leaves_nothing(cli, study, home, monkeypatch, change, said):
    monkeypatch.setattr("w2vtui.limits.EXPANSION_FREE_BYTES", 2**20)
    repacked(study, members(study) | change(members(study)))
    result = cli("query", study, "a1")
    assert result.status == 1 and said in result.err and "s.study" in result.err
    assert not [path for path in home.rglob("*") if path.is_file() and path.suffix != ".lock"]
    assert not list(home.parent.rglob("outside*"))


def test_a_cut_or_altered_study_is_called_damaged(cli, study):
    whole = study.read_bytes()
    at = whole.index(b"text.txt") + 200
    for content in (whole[:50], whole[: len(whole) // 2], whole[:-1], whole[:at] + b"\0\0" + whole[at + 2 :]):
        assert "s.study is damaged" in cli("info", write(study, content)).err
