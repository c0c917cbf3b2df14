"""A model holds nothing private, and its owner loses nothing by that."""

import os
import shutil
import stat
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, topics_text, unix_only, write
from w2vtui.corpus.patterns import pattern_for

SECRETS = [b"hunter2", b"mallory", b"trudy", b"withdrawn", b"lymphoma", b"diary", b"unmatched", b"draft"]


@pytest.fixture
def study(cli):
    write("study/texts/one.txt", topics_text(300) + "hunter2\n" + "mallory a1 trudy\n" * 20)
    write("study/texts/two.txt", topics_text(300, 1))
    write("study/texts/withdrawn.txt", "lymphoma a1\n" * 30)
    write("study/texts/draft.txt", "lymphoma a2\n" * 30)
    write("study/texts/.diary.txt", "a1")
    write("study/meta.csv", "file,consent\none.txt,yes\ntwo.txt,yes\nwithdrawn.txt,no\nunmatched.txt,no\n")
    write("study/names.txt", "mallory\n")
    write("study/aliases.csv", "trudy,b1\n")
    flags = ["--metadata=study/meta.csv", "--where=consent=yes", "--stop-words=study/names.txt", "--exclude=draft.txt"]
    result = cli("train", "study/texts", *flags, "--replace=study/aliases.csv", *SMALL_FLAGS, "-o", "study/m.w2v")
    assert result.status == 0
    return Path("study/m.w2v")


def passages(cli, model):
    return [(found["file"], found["line"]) for found in cli("passages", model, "b1", "--all", "--json").json]


def test_no_file_of_a_model_holds_a_secret_or_an_absolute_path(cli, study, tmp_path):
    cli("replicas", study, "-n", 2)
    w2vtui.train("study/texts/two.txt", start_from=study, output="study/child.w2v")
    w2vtui.load(study).save("study/copy.w2v")
    models = list(Path("study").rglob("*.w2v"))
    assert len(models) == 5
    for model in models:
        content = model.read_bytes()
        assert not [secret for secret in (*SECRETS, os.fsencode(tmp_path.name)) if secret in content], model


def test_its_owner_still_hears_why_a_word_is_missing_wherever_it_is_moved(cli, study):
    before = passages(cli, study)
    Path("far/away").mkdir(parents=True)
    moved = study.rename("far/away/m.w2v")
    assert "Seen 1 time; the minimum is 5" in cli("query", moved, "hunter2").err
    assert "stop word" in cli("query", moved, "mallory").err
    assert cli("query", moved, "trudy").out == cli("query", moved, "b1").out != ""
    assert passages(cli, moved) == before


def test_someone_else_gets_the_same_answers_and_finds_the_text_beside_it(cli, study, monkeypatch, tmp_path):
    before = passages(cli, study), cli("search", study, "a1 a2", "--json").json
    monkeypatch.setenv("W2VTUI_HOME", str(tmp_path / "other"))
    shutil.move("study", "received")
    Path("received/texts/withdrawn.txt").unlink()
    assert (passages(cli, "received/m.w2v"), cli("search", "received/m.w2v", "a1 a2", "--json").json) == before
    assert "Seen" not in cli("query", "received/m.w2v", "hunter2").err
    write("received/aliases.csv", "a1,b1\na2,b1\na3,b1\n")
    assert "changed" in cli("passages", "received/m.w2v", "b1").err


def test_an_excluded_name_stays_private_though_it_is_written_with_wildcards(tmp_path):
    write("texts/a.txt", topics_text(300))
    write("texts/mallory, [1].txt", "a1")
    exclude = f"{pattern_for('mallory, [1].txt')},{tmp_path}/*.log,*.md"
    w2vtui.train("texts", **SMALL, exclude=exclude, output="m.w2v")
    content = Path("m.w2v").read_bytes()
    assert b"mallory" not in content and os.fsencode(tmp_path.name) not in content and b"*.md" in content


def test_phrases_of_dropped_words_stay_private():
    corpus = write("a.txt", topics_text(topics="a") + "alice mallory\n" * 9)
    w2vtui.train(corpus, **SMALL, phrases=1, max_vocab=10, output="m.w2v")
    assert b"mallory" not in Path("m.w2v").read_bytes()
    assert [phrase.joined for phrase in w2vtui.load("m.w2v")._model.phrases[0]] == ["alice_mallory"]


@unix_only
def test_a_relative_path_does_not_name_a_home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "users/mallory"))
    w2vtui.train(write("users/mallory/a.txt", topics_text(300)), **SMALL, output="m.w2v")
    assert b"mallory" not in Path("m.w2v").read_bytes()
    assert w2vtui.load("m.w2v").passages("a1")


@unix_only
def test_our_folders_are_closed_to_others_though_an_earlier_release_made_them(cli, topics, home):
    for name in ("cache", "runs", "config"):
        (home / name).mkdir()
        (home / name).chmod(0o755)
    cli("train", topics, "-o", "m.w2v", *SMALL_FLAGS)
    cli("lists", "some", "--add", "a1")
    assert {stat.S_IMODE(folder.stat().st_mode) for folder in home.iterdir()} == {0o700}
