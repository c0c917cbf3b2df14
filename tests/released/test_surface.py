"""The commands, flags, JSON keys and Python names of release 0.1.0."""

import inspect
import re

import pytest

import w2vtui
from tests.released.recorded import RECORDED, assert_holds, shape
from w2vtui.cli.main import main

SURFACE = RECORDED["surface"]
# A usage line gives only the short form of these.
LONG_FORMS = {
    "train": ["--output"],
    "sweep": ["--output"],
    "map": ["--output", "--clusters"],
    "clusters": ["--clusters"],
    "export": ["--clusters"],
    "replicas": ["--count"],
}


def flags(usage):
    """Each flag, with whether it takes a value and the choices that it lists."""
    found = re.findall(r"(?<![\w-])(--?[a-z][\w-]*)(?: \[?([A-Z][\w.=]*|\{[^}]*\}|\w+(?:\|\w+)+))?", usage)
    return {flag: (bool(value), set(re.findall(r"(?<![\w.])[a-z0-9]\w*", value))) for flag, value in found}


@pytest.mark.parametrize("command", SURFACE["usages"])
def test_a_command_keeps_its_flags_and_their_choices(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    text = capsys.readouterr().out
    now = flags(" ".join(text.partition("\n\n")[0].split()))
    for flag, (takes_value, choices) in flags(SURFACE["usages"][command]).items():
        assert flag in now and now[flag][0] == takes_value and now[flag][1] >= choices, flag
    assert all(flag in text for flag in LONG_FORMS.get(command, ()))


def test_json_keeps_its_keys(recorded, cli):
    for line, expected in recorded["shapes"].items():
        assert_holds(shape(cli(*line.split(), "--json").json), shape(expected), line)


def test_python_keeps_its_names_and_arguments():
    assert all(hasattr(w2vtui, name) and name in w2vtui.__all__ for name in SURFACE["names"])
    for name, expected in SURFACE["parameters"].items():
        owner, _, member = name.rpartition(".")
        parameters = inspect.signature(getattr(getattr(w2vtui, owner) if owner else w2vtui, member)).parameters.values()
        found = {str(item.replace(annotation=item.empty)): item for item in parameters}
        assert [text for text in found if text in expected] == expected, name
        assert all(item.kind == item.KEYWORD_ONLY for text, item in found.items() if text not in expected), name


def test_python_keeps_its_members(recorded):
    model = w2vtui.load("cbow-negative.w2v")
    vectors, listed = model.vectors, recorded["answers"]["words cbow-negative.w2v"]
    assert isinstance(model, w2vtui.Model) and isinstance(vectors, w2vtui.Vectors) and model.complete
    assert_holds(model.settings, recorded["answers"]["info cbow-negative.w2v"]["settings"], "settings")
    assert vectors.words == list(vectors) == [entry["word"] for entry in listed]
    assert vectors.matrix.shape == (len(vectors), vectors.dim) == (len(listed), 16)
    assert issubclass(w2vtui.W2VError, Exception)
