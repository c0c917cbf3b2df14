"""No command overwrites an input, or unasked a file that we did not write."""

import io
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from xopen import xopen

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, link, topics_text, write
from w2vtui import W2VError, compat
from w2vtui.analysis.exports import FORMATS

TRAIN = f"train texts {' '.join(SMALL_FLAGS)}"


@pytest.fixture(autouse=True)
def work(cli):
    for name, content in {
        "texts/one.txt": topics_text(300),
        "texts/inner/two.txt": topics_text(300, 1),
        "stop.txt": "a1\n",
        "labels.csv": "id,title\na2,Two\n",
        "c.toml": "window = 3\n",
        "notes.txt": "chapter 1\nmy own notes\n",
    }.items():
        write(name, content)
    assert cli(*TRAIN.split(), "--stop-words=stop.txt", "-o", "m.w2v").status == 0
    link("soft", "texts/one.txt")
    os.link("texts/inner/two.txt", "hard")
    link("elsewhere", ".")


def everything():
    return {path: path.read_bytes() for path in [*Path().glob("*.*"), *Path("texts").rglob("*.*")]}


@pytest.mark.parametrize(
    "line",
    [
        "map m.w2v a2 -o m.w2v",
        "map m.w2v a2 -o elsewhere/m.w2v",
        f"{TRAIN} --stop-words stop.txt -o stop.txt",
        f"{TRAIN} --labels labels.csv -o labels.csv",
        f"{TRAIN} --config c.toml -o c.toml",
        f"{TRAIN} -o texts/one.txt",
        f"{TRAIN} -o soft",
        f"{TRAIN} -o hard",
        f"{TRAIN} --from m.w2v --limit 9 -o m.w2v",
        "export m.w2v m.w2v",
        "export m.w2v texts/inner/two.txt",
        "export m.w2v stop.txt",
        "export m.w2v labels.csv --labels labels.csv --format neighbours",
    ],
)
def test_an_input_is_never_overwritten_even_by_force(cli, line):
    before = everything()
    result = cli(*line.split(), "--force")
    assert result.status == 2 and "would overwrite" in result.err
    assert everything() == before


@pytest.mark.parametrize("line", [f"{TRAIN} -o", "map m.w2v a2 -o", "export m.w2v"])
def test_a_file_of_another_kind_is_replaced_only_on_request(cli, line):
    before = everything()
    assert "--force" in cli(*line.split(), "notes.txt").err and everything() == before
    assert "Replaced notes.txt" in cli(*line.split(), "notes.txt", "--force").err
    assert b"my own notes" not in Path("notes.txt").read_bytes()


@pytest.mark.parametrize(("reply", "status"), [("y\n", 0), ("\n", 2)])
def test_a_terminal_is_asked(cli, monkeypatch, reply, status):
    monkeypatch.setattr(sys, "stdin", type("Terminal", (io.StringIO,), {"isatty": lambda _: True})(reply))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    result = cli("export", "m.w2v", "notes.txt")
    assert result.status == status and "Replace it?" in result.err


@pytest.mark.parametrize(
    "line",
    [
        f"{TRAIN} -o again",
        f"{TRAIN} -o texts/inside.w2v",
        f"{TRAIN} --from m.w2v -o m.w2v",
        "map m.w2v a2 -o again",
        "embed m.w2v notes.txt -o again.npy",
        *(f"export m.w2v again{ending} --format {format}" for format in FORMATS for ending in ("", ".gz")),
    ],
)
def test_a_command_runs_again_over_its_own_output_and_says_so(cli, line):
    assert cli(*line.split()).status == 0
    assert cli(*TRAIN.split(), "-o", "m.w2v").status == 0  # another vocabulary
    again = cli(*line.split())
    assert again.status == 0 and "Replaced" in again.err


@pytest.mark.parametrize("line", ["export m.w2v v.vec", "export m.w2v v.npy", "embed m.w2v notes.txt -o v.npy"])
def test_a_file_in_our_own_format_is_not_ours_once_anything_else_has_written_it(cli, line):
    path = Path(line.split()[-1])
    assert cli(*line.split()).status == 0
    content = path.read_bytes()
    edited = write(path, content[:-3] + bytes([content[-3] ^ 1]) + content[-2:]).read_bytes()
    assert cli(*line.split()).status == 2 and path.read_bytes() == edited
    assert cli(*line.split(), "--force").status == cli(*line.split()).status == 0
    write(f"copy-{path}", content)
    assert cli(*line.split()[:-1], f"copy-{path}").status == 2


@pytest.mark.parametrize("line", [f"{TRAIN} -o own.w2v", "export m.w2v own.vec"])
def test_our_own_file_is_spared_once_it_is_write_protected(cli, line):
    assert cli(*line.split()).status == 0
    Path(line.split()[-1]).chmod(0o444)
    assert "write-protected" in cli(*line.split()).err


def test_every_python_writer_spares_a_file_unless_forced():
    model = w2vtui.load("m.w2v")
    for save in (model.save, model.export, lambda path, **how: w2vtui.train("texts", output=path, **SMALL, **how)):
        thesis = write("thesis.txt", "my thesis")
        with pytest.raises(W2VError, match="force=True"):
            save(thesis)
        assert thesis.read_text() == "my thesis"
        save(thesis, force=True)
        assert "a2" in w2vtui.load(thesis).vectors


def test_compat_replaces_the_file_that_a_script_names_unless_it_is_write_protected():
    vectors = compat.KeyedVectors.load("m.w2v")
    for save in (vectors.save, vectors.save_word2vec_format):
        save(path := write(save.__name__, "another tool's"))
        assert "a2" in w2vtui.load(path).vectors
        path.chmod(0o444)
        with pytest.raises(W2VError, match="write-protected"):
            save(path)


def test_a_name_may_take_all_the_bytes_that_a_file_system_allows(cli):
    assert cli(*TRAIN.split(), "-o", "語" * 80 + ".w2v").status == 0
    w2vtui.load("m.w2v").save(longest := "語" * 85)
    assert cli("query", longest, "a2").status == cli("export", longest, "言" * 85).status == 0


def test_a_runs_replicas_are_inputs_of_its_curves(cli):
    assert cli("replicas", "m.w2v", "-n", 2).status == 0
    link("link.svg", "m.w2v.replicas/seed-1.w2v")
    assert "would overwrite" in cli("runs", "--curves", "m.w2v", "-o", "link.svg", "--force").err


def test_an_empty_file_may_be_filled(cli):
    assert cli("export", "m.w2v", write("made-by-mktemp", "")).status == 0


def test_both_files_of_an_export_are_checked(cli):
    write("v.words.txt", "a2\nb2\n")
    assert cli("export", "m.w2v", "v.npy", "--format", "npy").status == 2
    assert Path("v.words.txt").read_text() == "a2\nb2\n" and not Path("v.npy").exists()


def test_a_sweep_spares_a_table_that_is_not_its_own(cli):
    pairs = write("sw/sweep.csv", "a2,a3,9\na2,b3,1\nb2,c3,2\n")
    result = cli("sweep", "texts", "--vary", "window=2,3", "--eval", pairs, "-o", "sw", "--force")
    assert "would overwrite" in result.err and pairs.read_text().startswith("a2")


def test_our_outputs_are_not_corpus_and_a_changed_file_is_named(cli):
    before = cli("vocab", "texts").out
    for _ in range(2):
        assert cli("export", "m.w2v", "texts/v.npy").status == 0
        assert cli("passages", "m.w2v", "a2").status == 0
    after = cli("vocab", "texts")
    assert after.out == before and "v.words.txt (written by w2vtui)" in after.err
    write("texts/v.txt", "a2 a3")
    write("texts/one.txt", "a2 a3")
    Path("texts/inner/two.txt").unlink()
    error = cli("passages", "m.w2v", "a2").err
    assert all(change in error for change in ("v.txt is new", "one.txt differs", "inner/two.txt has gone"))


def test_python_does_not_save_over_what_a_model_came_from(royal):
    for model, path in [
        (w2vtui.load("m.w2v"), "soft"),
        (w2vtui.load("m.w2v", limit=5), "m.w2v"),
        (w2vtui.load(royal), royal),
    ]:
        with pytest.raises(W2VError, match="would overwrite"):
            model.save(path)
    w2vtui.load("m.w2v").save("m.w2v")


@pytest.mark.parametrize("ending", ["", ".gz", ".bz2", ".xz", ".zst"])
@pytest.mark.parametrize("format", ["text", "binary", "glove", "projector", "npy", "clusters", "neighbours"])
def test_every_format_reads_back_under_every_ending(cli, format, ending):
    for name in ("plain", f"packed{ending}"):
        assert cli("export", "m.w2v", name, "--format", format).status == 0
    with xopen(f"packed{ending}", "rb", threads=0) as file:
        content = file.read()
    assert content == Path("plain").read_bytes() and (content != Path(f"packed{ending}").read_bytes()) == bool(ending)
    if format == "npy":
        assert np.array_equal(np.load(io.BytesIO(content)), w2vtui.load("m.w2v").vectors.matrix)
