"""A study that is moved, copied or sent finds its text and its tables."""

import shutil
import threading
import unicodedata
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, topics_text, write
from tests.tui.driving import ask, burst, choose, enter, is_told, running, save, sees, shown
from w2vtui.tui.opening import Opener


@pytest.fixture
def study(cli):
    for seed, name in enumerate(["ez", "ém", "f", "out"]):
        write(f"study/textes é/{name}.txt", topics_text(100 + seed, seed))
    write("study/textes é/draft.txt", "a1 b1\n" * 300)
    write("study/meta.csv", "file,party\nez.txt,x\ném.txt,y\nf.txt,y\nout.txt,z\n")
    flags = ["--metadata=study/meta.csv", "--where=party!=z", "--exclude=draft.txt", *SMALL_FLAGS]
    assert cli("train", "study/textes é", *flags, "-o", "study/m.w2v").status == 0
    return answer(cli, "study/m.w2v")


def answer(cli, model, *flags):
    result = cli("counts", model, "a1", "--by", "party", "--json", *flags)
    assert result.status == 0 and "differently" not in result.err, result.err
    return result.json


@pytest.fixture(params=["own home", "another home"])
def any_home(request, study, monkeypatch, tmp_path):
    if request.param == "another home":
        monkeypatch.setenv("W2VTUI_HOME", str(tmp_path / "other"))


def part_model_from_text():
    Path("mail").mkdir()
    Path("study/m.w2v").rename("mail/m.w2v")
    Path("study").rename("archive")


def test_a_study_survives_other_line_ends_and_names_composed_anew(cli, study, any_home):
    for path in Path("study").rglob("*.*"):
        content = path.read_bytes() if path.suffix == ".w2v" else path.read_bytes().replace(b"\n", b"\r\n")
        write(unicodedata.normalize("NFD", f"copy/{path}".replace("textes", "Textes")), content)
    shutil.rmtree("study")
    assert answer(cli, "copy/study/m.w2v") == study
    write(next(Path("copy").rglob("f.txt")), topics_text(102, 9).replace("\n", "\r\n"))
    assert "has changed" in cli("passages", "copy/study/m.w2v", "a1").err


def test_a_copied_study_uses_its_own_files_though_the_first_has_changed(cli, study):
    shutil.copytree("study", "copy")
    write("study/meta.csv", "file,party\nez.txt,q\n")
    write("study/textes é/f.txt", "a1")
    assert answer(cli, "copy/m.w2v") == study


def test_a_model_beside_another_study_keeps_its_own_text_and_table(cli, study):
    write("another/textes é/f.txt", topics_text(100, 7))
    write("another/meta.csv", "file,party\nf.txt,q\n")
    shutil.copy("study/m.w2v", "another")
    assert answer(cli, "another/m.w2v") == study


@pytest.mark.parametrize("place", ["archive", "archive/textes é"])
def test_the_place_is_asked_for_checked_and_remembered_outside_the_model(cli, study, any_home, place):
    part_model_from_text()
    before = Path("mail/m.w2v").read_bytes()
    wrong = write("wrong/f.txt", topics_text(100, 7)).parent
    assert "is not the text of m.w2v" in cli("passages", "mail/m.w2v", "a1", "--corpus", wrong).err
    assert "--corpus PATH" in cli("passages", "mail/m.w2v", "a1").err
    assert answer(cli, "mail/m.w2v", "--corpus", place) == study == answer(cli, "mail/m.w2v")
    assert len(list(Path("mail").iterdir())) == 1 and Path("mail/m.w2v").read_bytes() == before
    assert answer(cli, Path("mail").rename("filed") / "m.w2v") == study


@pytest.mark.parametrize("command", ["documents", "replicas -n 2", "embed --documents -o d.npy", "export v.txt"])
def test_other_commands_take_the_place(cli, study, command):
    part_model_from_text()
    name, *flags = command.split()
    assert cli(name, "mail/m.w2v", *flags, "--corpus", "archive").status == 0
    assert answer(cli, "mail/m.w2v") == study


def test_a_table_may_name_files_by_the_whole_paths_that_they_had_on_another_system(cli):
    for folder in "abc":
        write(f"texts/{folder}/1.txt", "some words")
    write("meta.csv", "file,party\nC:\\old\\a\\1.txt,x\n/old/b/1.txt,y\n")
    lines = cli("documents", "texts", "--metadata", "meta.csv", "--csv").out.splitlines()
    assert [line.rpartition(",")[2] for line in lines] == ["party", "x", "y", ""]


def test_python_resumes_a_run_whose_files_were_renamed():
    files = [write(f"{seed}.txt", topics_text(300, seed)) for seed in (1, 2)]
    w2vtui.train(files, **SMALL, output="m.w2v", callback=lambda model: model.stop())
    files = [file.rename(f"new-{file.name}") for file in files]
    with pytest.raises(w2vtui.W2VError, match=r"trained on 1\.txt"):
        w2vtui.load("m.w2v.partial", corpus=files[0])
    assert w2vtui.resume("m.w2v", corpus=files).complete and w2vtui.load("m.w2v").passages("a1")


@pytest.mark.slow
async def test_the_app_asks_where_the_text_is_and_gives_a_command_with_relative_paths(study):
    part_model_from_text()
    async with running("mail/m.w2v", (80, 24)) as (app, pilot):
        await sees(app, "Where is textes é?")
        await pilot.press("escape")
    async with running("mail/m.w2v", (80, 24)) as (app, pilot):
        await ask(pilot, "a1")
        await choose(pilot, "Find the text")
        await enter(pilot, "mail")
        await sees(app, "not the text")
        assert "checking the text" not in shown(app)
        await enter(pilot, "archive")
        await is_told(app, "remembered")
        await sees(app, "46 in 3 documents")
        await pilot.press("escape")
        await save(pilot, "method")
        await sees(app, " mail/m.w2v a1")


@pytest.mark.parametrize("name", ["mail/m.w2v", "m.study"])
async def test_a_query_that_is_typed_while_a_model_opens_is_answered(cli, study, name, monkeypatch):
    assert cli("export", "study/m.w2v", "m.study", "--format", "study").status == 0
    part_model_from_text()
    typed, load = threading.Event(), Opener._load
    monkeypatch.setattr(Opener, "_load", lambda *arguments: typed.wait(45) and load(*arguments))
    async with running(name, (80, 24)) as (app, pilot):
        burst(app, *"b2", "enter")
        await pilot.pause()
        typed.set()
        await sees(app, "Words used like b2", "Find the text" if name.endswith("w2v") else "Passages: b2")
        assert "Where is" not in shown(app)
