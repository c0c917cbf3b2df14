"""Lists of words and of stop words, as people write them."""

import pytest

from tests.helpers import write
from w2vtui.corpus.stop_words import stop_words, stop_words_notes
from w2vtui.lists.list_text import KeptList, list_text, parse_list
from w2vtui.lists.saved_lists import read_list
from w2vtui.settings import Settings


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.txt", ' | An English list, with "comments".\ncat | a pet, or not\ndog      |another\n'),
        ("s.csv", "word,lexicon\ncat,mine\ndog,mine\n"),
        ("s.txt", "word\tlexicon\ncat\tmine\ndog\tmine\n"),
        ("s.json", '[\n  "c\\u0061t",\n  "dog"\n]\n'),
        ("s.txt", "PETS = {'cat', 'dog',}"),
        ("s.txt", 'c("cat", "dog")'),
        ("s.txt", "'cat', 'dog'"),
        ("s.yaml", "pets:\n  - cat\n  - 'dog'\n"),
        ("s.txt", "1. cat\n2. dog\n"),
        ("s.txt", '"x"\n"cat"\n"dog"\n'),
        ("s.csv", '"","x"\n"1","cat"\n"2","dog"\n'),
        ("s.csv", ",0\n0,cat\n1,dog\n"),
        ("s.txt", "; a comment\ncat\ndog\n"),
    ],
)
def test_every_form_gives_the_same_words(name, content):
    path = str(write(name, content))
    assert read_list(path) == ["cat", "dog"]
    assert stop_words(Settings(stop_words=path)) == {"cat", "dog"}


def test_words_that_look_like_those_forms_survive_saving():
    kept = KeptList(("x", "'n'", "|", "a | b", "- c", "3. Mai", "[d]", "e:"))
    assert parse_list(list_text(kept)) == kept


@pytest.mark.parametrize(
    ("content", "tokenizer", "expected"),
    [
        ("the\nnew york\n", "words", {"the", "new_york"}),
        ("不仅\n", "characters", {"不仅"}),
        ("a an the\nof to in\nby\n", "words", {"a", "an", "the", "of", "to", "in", "by"}),
        ('the\n,\n"\n#\n', "whitespace", {"the", ",", '"', "#"}),
    ],
)
def test_a_phrase_removes_none_of_its_words(content, tokenizer, expected):
    settings = Settings(stop_words=str(write("s.txt", content)), tokenizer=tokenizer)
    assert stop_words(settings) == expected
    assert stop_words_notes(settings)[0].startswith(f"Read {len(expected)} stop word")
