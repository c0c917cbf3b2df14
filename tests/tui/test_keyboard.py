from hypothesis import given
from hypothesis import strategies as st
from textual import events

from w2vtui.tui.terminal import TolerantParser

NUMBERS = st.lists(st.sampled_from(["", "0", "1", "48", "1:2", "55296", "9" * 7, "9" * 20]), max_size=5).map(";".join)
SEQUENCES = st.tuples(st.sampled_from(["\x1b[", "\x1b[<", "\x1b[48;"]), NUMBERS, st.sampled_from("uMt~R")).map("".join)


@given(st.lists(SEQUENCES | st.text(max_size=4)))
def test_a_key_is_read_after_anything(chunks):
    parser = TolerantParser()
    messages = [message for chunk in [*chunks, "\x1b[A"] for message in parser.feed(chunk)]
    assert messages[-1].key == "up"


@given(st.integers(6, 40))
def test_a_paste_presses_no_key_wherever_it_is_cut(cut):
    text = "\x1b[31mred\x1b[0m\r\x11q"
    sent, parser = f"\x1b[200~{text}\x1b[201~x", TolerantParser()
    paste, key = (*parser.feed(sent[:cut]), *parser.feed(sent[cut:]))
    assert isinstance(paste, events.Paste) and (paste.text, key.key) == (text, "x")


def test_enter_counts_if_it_was_pressed_before_the_app_had_the_terminal():
    assert [key.key for key in TolerantParser().feed("a\nb\r\n")] == ["a", "enter", "b", "enter"]
