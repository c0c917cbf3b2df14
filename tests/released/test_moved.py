"""The releases stored absolute paths. Their models find the texts that lie beside them all the same."""

import json
import re
import shutil
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import write
from tests.released.conftest import files_of, moved_model
from tests.released.test_format_2 import assert_answers
from w2vtui.corpus.samples import samples

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def receive(format, root):
    """As they would come from someone who kept them in `root`."""
    for name, data in files_of(format).items():
        is_model = name.endswith((".w2v", ".w2v.partial"))
        write(name, moved_model(data, f"/format-{format}/", json.dumps(root)[1:-1]) if is_model else data)


@pytest.mark.parametrize("root", ["/home/author/study/", "C:\\Users\\author\\study\\"])
def test_fields_spellings_and_replicas_answer_as_recorded(cli, home, root):
    receive(2, root)
    shutil.copytree("home/config", home / "config", dirs_exist_ok=True)  # the lists of words
    answers = json.loads(Path("recorded.json").read_text())["answers"]
    assert_answers(cli, {line: answer for line, answer in answers.items() if not re.search("^(info|runs|lists)", line)})


@pytest.mark.parametrize("format", [1, 2])
def test_every_model_finds_the_text_beside_it(format):
    receive(format, "/home/author/study/")
    records = {path.name: w2vtui.load(path) for path in Path().glob("*.w2v")}
    assert len(records) > 9
    for name, model in records.items():
        sources = model.info().get("corpus", [])
        if any("/" in source or "\\" in source for source in sources):
            assert model.documents(), name
        else:  # a sample, or vectors alone
            assert set(sources) <= samples().keys(), name


def test_info_names_no_folder_of_the_author_and_corpus_finds_the_text(cli):
    receive(2, "C:\\Users\\author\\study\\")
    expected = cli("documents", "fields.w2v", "--csv").out
    Path("far/away").mkdir(parents=True)
    model = shutil.copy("fields.w2v", "far/away")
    assert "books (not found)" in cli("info", model).out
    assert "Users" not in cli("info", model).out + cli("info", model, "--json").out
    assert cli("documents", model, "--csv", "--corpus", "books").out == expected != ""


def test_of_two_places_the_one_with_the_text_is_used(format_2, cli):
    expected = cli("passages", "fields.w2v", "ship", "--csv").out
    shutil.copytree("books", "copy/books")
    model = shutil.copy("fields.w2v", "copy")
    write("books/Ash_Book0_1840.txt", "ship " * 9999)
    assert cli("passages", model, "ship", "--csv").out == expected != ""
