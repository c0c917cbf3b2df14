"""Parsers and patterns within limits on memory and time."""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.corpus.test_formats import dump, notes, page, pdf, word, zipped
from tests.helpers import read, sentences, wait_for, write
from w2vtui import W2VError, limits
from w2vtui.bounded import parent
from w2vtui.corpus.sources import open_corpus
from w2vtui.errors import CancelledError, LimitError
from w2vtui.settings import Settings

ENDLESS_PAGE = dump(page("T", "{{a|[[b|&lt;ref&gt;" * 2000))


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_child_is_used_again_until_it_crashes():
    first = parent.run("a", os.getpid)
    with pytest.raises(LimitError, match=r"^a makes its parser fail \(ValueError"):
        parent.run("a", int, "x")
    parent.run("a", print, "noise")
    assert parent.run("a", os.getpid) == first != os.getpid()
    with pytest.raises(LimitError, match=r"^b crashes its parser"):
        parent.run("b", os._exit, 139)
    assert parent.run("a", os.getpid) != first


def test_only_processor_time_counts_and_each_step_has_its_own():
    work = (
        "import time\nfrom w2vtui import limits\nfrom w2vtui.bounded.child import step\n"
        "usual, limits.PARSER_SECONDS = limits.PARSER_SECONDS, 0.2\nstep('a')\ntime.sleep(0.3)\n"
        "for _ in range(20):\n step('a')\n end = time.process_time() + 0.02\n while time.process_time() < end: pass\n"
        "limits.PARSER_SECONDS = usual"
    )
    parent.run("a", exec, work, {})


def test_an_idle_child_ends(monkeypatch):
    monkeypatch.setattr(parent, "_IDLE_SECONDS", 0.2)
    child = psutil.Process(parent.run("a", os.getpid))
    wait_for(lambda: is_gone(child))


def test_reading_can_be_stopped_while_a_parser_is_stuck():
    child = psutil.Process(parent.run("a", os.getpid))
    before = child.cpu_times().user

    def stop(_):
        if child.cpu_times().user > before + 0.5:
            raise CancelledError

    with pytest.raises(CancelledError):
        open_corpus([str(write("w.xml", ENDLESS_PAGE))], Settings(), stop)
    wait_for(lambda: is_gone(child))


def test_a_killed_parent_leaves_no_process_and_its_script_runs_once():
    # With so large an input, the allowance would outlast the wait below.
    work = "import re; from w2vtui.bounded.child import step; step('a', 10**9); open('begun', 'w').close(); "
    work += "re.match('(a|aa)+$', 'a' * 99 + 'b')"  # in C, which lets no other thread of the process run
    script = f"import sys; sys.path[:0] = {sys.path!r}\nfrom w2vtui.bounded.parent import run\n"
    script += f"print('once', flush=True); run('a', exec, {work!r})"
    with subprocess.Popen([sys.executable, write("script.py", script)], stdout=subprocess.PIPE, text=True) as process:
        wait_for(lambda: Path("begun").exists())
        others = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        wait_for(lambda: all(map(is_gone, others)))
        assert len(others) >= 2 and process.stdout.read() == "once\n"


def test_a_pattern_is_held_to_the_limit_on_memory(cli, royal):
    assert "The pattern “a{50000000}” needs over" in cli("words", royal, "--pattern", "a{50000000}").err
    assert cli("words", royal, "--pattern", "(").status == 2
    assert [entry["word"] for entry in cli("words", royal, "--pattern", "man$", "--json").json] == ["man", "woman"]


def repeated_cell():
    cells = pa.DictionaryArray.from_arrays([0] * 8000, ["ab " * 80_000])
    parquet.write_table(pa.table({"text": cells}), packed := io.BytesIO(), compression="zstd", store_schema=False)
    return packed.getvalue()


def empty_paragraphs():
    with zipfile.ZipFile(io.BytesIO(word())) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["word/document.xml"] = members["word/document.xml"].replace(b"<w:body>", b"<w:body>" + b"<w:p/>" * 10**7)
    return zipped(members)


def test_a_named_file_past_a_limit_is_an_error():
    with pytest.raises(W2VError, match=r"The page T of w\.xml needs over 2 seconds of processor time"):
        read(write("w.xml", ENDLESS_PAGE))


def test_a_file_past_a_limit_is_skipped_in_a_folder():
    write("in/a.docx", empty_paragraphs())
    write("in/b.parquet", repeated_cell())
    write("in/c.json", '[{"text": "a", "x": ' + "[" * 200_000 + "]" * 200_000 + "}]")
    corpus = read(write("in/d.pdf", pdf("good")).parent)
    assert sentences(corpus) == ["good"]
    for skipped in ("a.docx (it needs over", "b.parquet (it needs over", "c.json (it is nested too deeply"):
        assert skipped in notes(corpus)


def test_json_numbers_of_any_length_are_read():
    path = write("a.json", '[{"text": "a b", "x": ' + "9" * 4301 + ', "y": 1e999999999999999999999}]')
    assert sentences(read(path)) == ["a b"]


def test_a_json_record_is_held_to_the_limit_for_a_table(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 1000)
    assert len(sentences(read(write("a.json", json.dumps([{"text": "a " * 490}] * 20)), sentences="line"))) >= 20
    with pytest.raises(W2VError, match="over 1,000 characters in record 2"):
        read(write("b.json", json.dumps([{"text": "a"}, {"text": "a " * 600}])))
