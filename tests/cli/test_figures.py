from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree

import pytest

import w2vtui
from tests.helpers import shell_words, write
from w2vtui.experiments import run_index
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table


def test_a_figure_comes_with_its_numbers_and_replaces_only_its_own(cli, royal):
    assert cli("query", royal, "king", "-o", "fig.pdf").out == ""
    assert Path("fig.pdf").read_bytes().startswith(b"%PDF")
    assert Path("fig.csv").read_text("utf-8-sig") == cli("query", royal, "king", "--csv").out
    assert cli("map", royal, "queen", "-o", "fig.png").status == 0
    assert Path("fig.png").read_bytes().startswith(b"\x89PNG") and "word,x,y" in Path("fig.csv").read_text("utf-8")
    edited = write("fig.csv", Path("fig.csv").read_bytes() + b"my note\n").read_bytes()
    again = cli("map", royal, "king", "-o", "fig.png")
    assert "Replaced fig.png" in again.err and "not saved" in again.err and Path("fig.csv").read_bytes() == edited


def test_anothers_svg_takes_force_and_a_table_beside_it_is_spared_even_so(cli, royal):
    write("map.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 -36 1040 836"></svg>\n')
    write("map.csv", "word,x,y\nmine,1,2\n")
    assert cli("map", royal, "king", "-o", "map.svg").status == 2
    assert "numbers were not saved: map.csv exists" in cli("map", royal, "king", "-o", "map.svg", "--force").err
    assert ">queen<" in Path("map.svg").read_text("utf-8") and "mine" in Path("map.csv").read_text()


def test_what_cannot_be_drawn_is_refused(cli, royal):
    write("paper.pdf", "%PDF-1.7 my paper")
    assert "--force" in cli("query", royal, "king", "-o", "paper.pdf").err
    for command in ("query", "map"):
        assert ".svg, .pdf or .png" in cli(command, "absent.w2v", "king", "-o", "fig.jpg").err
    assert "nothing to draw" in cli("query", royal, "grid(king, queen)", "-o", "fig.pdf").err
    assert "no loss curve" in cli("info", royal, "-o", "fig.pdf").err
    assert not list(Path().glob("fig.*")) and Path("paper.pdf").read_text() == "%PDF-1.7 my paper"


@pytest.mark.parametrize(
    "line",
    [
        "query M ' -king' --matrix out",
        "map M 'axis(man:woman)' --top 4",
        "runs --curves M",
    ],
)
def test_the_command_that_is_given_repeats_the_result(cli, facts_file, line):
    run_index.register(facts_file)
    first = cli(*(facts_file if word == "M" else word for word in shell_words(line)), "--json", "--explain")
    method, command = first.err.splitlines()[-2:]
    assert first.json and method.startswith("Method: ") and "window" in method
    assert cli(*shell_words(command.removeprefix("Command: w2vtui ")), "--json").json == first.json


def words_of(figure):
    return " ".join(" ".join(ElementTree.parse(figure).getroot().itertext()).split())


def test_a_figure_has_the_users_title_and_its_whole_method(cli, facts_file):
    title = '-Kings & "queens" at $5'
    first = cli("map", facts_file, "king", "-o", "a.svg", f"--title={title}", "--explain")
    method, command = first.err.splitlines()[-2:]
    assert f"w2vtui {version('w2vtui')}." in method and "learning rate" in method
    assert title in words_of("a.svg") and method.removeprefix("Method: ") in words_of("a.svg")
    saved = Path("a.svg").read_bytes()
    Path("a.svg").unlink()
    cli(*shell_words(command.removeprefix("Command: w2vtui ")))
    w2vtui.load(facts_file).map("king", output="b.svg", title=title)
    assert Path("a.svg").read_bytes() == Path("b.svg").read_bytes() == saved and Path("b.csv").exists()
    assert "Add -o" in cli("map", facts_file, "king", "--title", "Kings").err


def test_python_replaces_anothers_figure_only_by_force(royal):
    model, theirs = w2vtui.load(royal), write("paper.pdf", "%PDF-1.7 my paper")
    for keywords, cause in [
        ({"output": theirs}, "force=True"),
        ({"title": "a"}, "output="),
        ({"output": "a.jpg"}, "svg"),
    ]:
        with pytest.raises(w2vtui.W2VError, match=cause):
            model.query("king", **keywords)
    assert model.query("king", output=theirs, force=True) == model.query("king") and theirs.stat().st_size > 1000


def test_a_figure_names_files_without_their_folders(tmp_path):
    ours, theirs, words = tmp_path / "a" / "m.w2v", tmp_path / "b" / "m.w2v", tmp_path / "lists" / "sea.txt"
    chart = Bars(f"{words}", "model", "score", [Bar(str(ours), 1), Bar(str(theirs), 2), Bar("/r/word", 3)])
    finding = Finding(
        "s", Table((), []), f"By {words}.", (), chart, reads=[words], models=[(None, theirs)], asked_of=ours
    )
    assert [bar.name for bar in finding.figure().bars] == [str(Path("a/m.w2v")), str(Path("b/m.w2v")), "/r/word"]
    assert finding.figure().title == "sea.txt" and finding.whole_method().startswith("By sea.txt. ")
