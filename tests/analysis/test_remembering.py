import shutil
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, topics_text, write
from w2vtui.errors import W2VError
from w2vtui.experiments.replicas import Replication, load_replicas
from w2vtui.pipeline.run_files import sole_use
from w2vtui.storage import container, kept_senses, model_file
from w2vtui.storage.model_file import read_model

pytestmark = pytest.mark.filterwarnings("ignore:The run learned next to nothing")
MODEL = Path("work/m.w2v")
REMEMBER = ("documents", MODEL, "--remember", "--metadata", "who.csv")
PARTIES = [{"party": "Whig"}, {"party": "Tory"}, {"party": "Secret"}]


@pytest.fixture(autouse=True)
def trained(home, cli):
    for number, name in enumerate(("ann_1850", "bob_1860", "cyd_1870")):
        write(f"work/texts/{name}.txt", topics_text(60, number))
    write("who.csv", "file,party\nann_1850,Whig\nbob_1860,Tory\ncyd_1870,Secret\n")
    assert cli("train", "work/texts", "-o", MODEL, *SMALL_FLAGS).status == 0


def fields(path=MODEL):
    return [row["fields"] for row in w2vtui.load(path).documents()]


def test_fields_move_with_the_model_without_their_table_or_its_path(cli, tmp_path, monkeypatch):
    assert "now holds party" in cli(*REMEMBER).err
    assert not any(name.encode() in MODEL.read_bytes() for name in (tmp_path.name, "who.csv", "ann_1850"))
    Path("who.csv").unlink()
    shutil.move("work", "elsewhere")
    monkeypatch.setenv("W2VTUI_HOME", str(tmp_path / "fresh"))
    assert fields("elsewhere/m.w2v") == PARTIES
    assert len(w2vtui.load("elsewhere/m.w2v").documents(where="party=Tory")) == 1


def test_they_are_replaced_and_dropped_and_the_model_stays_itself(cli):
    Replication(MODEL, 2).execute()
    before, senses = MODEL.read_bytes(), kept_senses.path_of(read_model(MODEL).record)
    runs = cli("runs", "--json").json
    cli(*REMEMBER)
    assert len(load_replicas(MODEL, read_model(MODEL))) == 2
    assert kept_senses.path_of(read_model(MODEL).record) == senses
    assert cli("runs", "--json").json == runs
    assert "in place of" in cli("documents", MODEL, "--remember", "--fields-from={}_{year}").err
    assert fields() == [{"year": "1850"}, {"year": "1860"}, {"year": "1870"}]
    cli("documents", MODEL, "--forget")
    assert MODEL.read_bytes() == before


def test_python_keeps_them_in_a_model_with_or_without_a_file():
    model = w2vtui.train("work/texts", **SMALL)
    model.documents(metadata="who.csv", remember=True)
    assert [row["fields"] for row in model.documents()] == PARTIES
    model.save("new.w2v")
    assert fields("new.w2v") == PARTIES
    assert model.documents(forget=True)[0]["fields"] == fields("new.w2v")[0] == {}


def test_nothing_is_kept_of_documents_that_were_left_out(cli):
    cli("train", "work/texts", "-o", MODEL, "--force", "--fields-from={}_{year}", "--where=year<1870", *SMALL_FLAGS)
    cli(*REMEMBER, "--where=year=1850")
    assert b"Secret" not in MODEL.read_bytes()
    assert fields() == [{"year": "1850", "party": "Whig"}, {"year": "1860", "party": "Tory"}]


def test_a_field_from_the_names_outlasts_a_table_that_had_the_same(cli):
    table = write("years.csv", "file,year\nann_1850,1850\nbob_1860,1860\ncyd_1870,1870\n")
    cli("train", "work/texts", "-o", MODEL, "--force", "--metadata", table, *SMALL_FLAGS)
    cli("documents", MODEL, "--remember", "--fields-from={}_{year}")
    table.unlink()
    assert cli("documents", MODEL, "--json").json[0]["fields"] == {"year": "1850"}


def test_they_follow_a_renamed_file(cli):
    cli(*REMEMBER)
    Path("work/texts/bob_1860.txt").rename("work/texts/bobby.txt")
    assert fields() == PARTIES


def test_a_table_that_is_put_among_the_texts_later_can_be_remembered(cli):
    shutil.move("who.csv", "work/texts/metadata.csv")
    assert cli("documents", MODEL, "--remember", "--metadata=work/texts/metadata.csv").status == 0
    assert [row["fields"] for row in cli("documents", MODEL, "--json").json] == PARTIES


def test_an_interrupted_write_leaves_the_model_whole(monkeypatch):
    def fail(file, *_):
        file.write(b"half")
        raise KeyboardInterrupt

    before = MODEL.read_bytes()
    monkeypatch.setattr(model_file, "write_container", fail)
    with pytest.raises(KeyboardInterrupt):
        w2vtui.load(MODEL).documents(metadata="who.csv", remember=True)
    assert MODEL.read_bytes() == before


def test_refusals_say_why_and_change_nothing(cli):
    before = MODEL.read_bytes()
    assert "Add --metadata" in cli("documents", MODEL, "--remember").err
    assert "Only a model" in cli("documents", "work/texts", "--remember", "--metadata=who.csv").err
    with sole_use(MODEL):
        assert "Another run" in cli(*REMEMBER).err
    MODEL.chmod(0o444)
    assert "read-only" in cli(*REMEMBER).err
    MODEL.chmod(0o644)
    assert MODEL.read_bytes() == before
    stale = w2vtui.load(MODEL)
    w2vtui.train("facts", **SMALL, epochs=1).save(MODEL)
    with pytest.raises(W2VError, match="not this model's own file"):
        stale.documents(metadata="who.csv", remember=True)


def test_damaged_fields_spare_the_vectors_and_can_be_dropped(cli):
    stored = {"keys": [1], "columns": {"a": {"values": [""], "codes": [7]}}, "sources": []}
    arrays = container.read_container(MODEL) | {"fields": container.pack_json(stored)}
    with MODEL.open("wb") as file:
        container.write_container(file, arrays)
    assert cli("query", MODEL, "a1").status == 0
    assert "--forget" in cli("documents", MODEL).err
    assert cli("documents", MODEL, "--forget").status == 0
