from pathlib import Path

import pytest

from tests.helpers import shell_words, write
from w2vtui.experiments import run_index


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
