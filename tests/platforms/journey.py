"""What a user does, from end to end. emulate.sh runs it under Wine and qemu; it runs on any machine by itself too."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import COMMAND, SMALL, SMALL_FLAGS, learned_topics, same_weights, topics_text, write
from tests.tui.driving import shown, until
from w2vtui.bounded import parent, pool
from w2vtui.display import shell_line
from w2vtui.tui.app import W2VApp
from w2vtui.tui.widgets.bars import PAGES

PATIENCE = 1500  # seconds; an emulator compiles slowly
TEXTS, MODEL = "my téxts 東京", "R&D modèl.w2v"

# The signal comes from within, since Windows cannot send Ctrl-C to one process alone.
STOPPED = """
import pathlib, signal, sys, threading, time
from w2vtui.cli.main import main

def stop():
    while not any(pathlib.Path().glob("*.partial")):
        time.sleep(0.01)
    signal.raise_signal(getattr(signal, "SIGBREAK", signal.SIGINT))

threading.Thread(target=stop, daemon=True).start()
sys.exit(main())
"""


def run(command, status=0, **options):
    done = subprocess.run(command, capture_output=True, timeout=PATIENCE, **{"input": b"", **options})
    assert done.returncode == status, done.stderr.decode(errors="replace")
    return done.stdout


def answer(*arguments, **options):
    return json.loads(run([*COMMAND, *arguments, "--json"], **options))


@pytest.fixture
def texts():
    write(f"{TEXTS}/one.txt", topics_text(1500, 1).replace("\n", "\r\n"))
    write(f"{TEXTS}/déjà/two.txt", topics_text(1500, 2) + "café 東京 naïve\n" * 10)


def test_a_stopped_run_is_resumed_to_the_same_weights_and_answers(texts):
    flags = [*SMALL_FLAGS, "--epochs=400", "--checkpoint-every=0.01"]
    run([sys.executable, "-c", STOPPED, "train", TEXTS, "-o", MODEL, *flags], status=130)
    assert not w2vtui.load(f"{MODEL}.partial").complete
    run(shell_line([*COMMAND, "resume", MODEL]), shell=True)
    assert [path.name for path in Path().glob("*.w2v*")] == [MODEL]
    model = w2vtui.load(MODEL)
    assert model.complete and same_weights(model, w2vtui.train(TEXTS, **SMALL, epochs=400))
    assert {row["word"] for row in answer("query", MODEL, "東京", "--top", "2")["results"]} == {"café", "naïve"}


def test_the_shell_hands_quoted_words_on_whole():
    words = ["a b", "year<1880", "R&D", "a|b^c", 'say "x & y"', "C:\\my texts\\", "it's", "", "@list", "*.txt=utf-8"]
    script = write("echo.py", "import json, sys; print(json.dumps(sys.argv[1:]))")
    assert json.loads(run(shell_line([sys.executable, str(script), *words]), shell=True)) == words


@pytest.mark.parametrize(
    "settings", [{"objective": "hierarchical"}, {"architecture": "cbow", "threads": 2, "subwords": True}], ids=str
)
def test_other_kernels_learn(topics, settings):
    assert learned_topics(w2vtui.train(topics, **SMALL | settings, epochs=20).vectors)


def test_piped_text_is_read_and_vectors_are_piped_out(cli):
    answer("train", "-", "-o", "m.w2v", *SMALL_FLAGS, input=topics_text().encode())
    write("v.bin", run([*COMMAND, "export", "m.w2v", "-", "--format", "binary"]))
    assert (w2vtui.load("v.bin").vectors["a1"] == w2vtui.load("m.w2v").vectors["a1"]).all()
    assert cli("map", "m.w2v", "a1", "-o", "map.png").status == 0
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")
    assert cli("cache", "--clear").status == 0


def test_helper_processes_work():
    assert list(pool.mapped("a", str.upper, ["a", "é\r\n", "\x1a"])) == ["A", "É\r\n", "\x1a"]
    with pytest.raises(w2vtui.W2VError, match="400 MB of memory"):
        parent.run("a", eval, "[b'a' * 10**6 * n for n in range(50)], __import__('time').sleep(60)")


async def test_the_app_trains_answers_and_draws_every_page(home):
    # Compiled first, since an emulated interface would leave the compiler little time.
    answer("train", "facts", "-o", "compiled.w2v", "--epochs=1")
    async with W2VApp("facts").run_test(size=(100, 30)) as pilot:
        app, state = pilot.app, pilot.app.state
        await until(lambda: not state.opened.opening, PATIENCE)
        await pilot.pause(1)
        await pilot.press("enter")
        await until(lambda: state.runs.run, 120)
        await until(lambda: state.runs.run.phase in ("done", "failed") and not state.runs.is_training, PATIENCE)
        assert not state.runs.failure
        saved = state.runs.run.saved_to
        assert answer("query", str(saved), "king - man + woman")["results"][0]["word"] == "queen"

        await app.show_page("explore")
        await app.action_query()
        await pilot.pause(1)
        app.focused.value = "paris - france + japan"
        await pilot.press("enter")
        await until(lambda: "tokyo" in shown(app), 300)

        pictures = set()
        for name in PAGES:
            await app.show_page(name)
            await pilot.pause(1)
            pictures.add(shown(app))
        assert len(pictures) == len(PAGES) and all(len(picture.split()) > 20 for picture in pictures)
    assert not app.failure and not (home / "app.log").exists()
