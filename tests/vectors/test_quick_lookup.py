import pickle

import pytest

import w2vtui
from w2vtui.vectors.lexicon import Lexicon


def test_a_program_gets_the_index_at_once_and_a_command_does_not(royal):
    vectors = w2vtui.load(royal).vectors
    assert vectors.resolve("king").row == 2 and "index" not in vars(vectors.lexicon.vocabulary)
    assert "king" in vectors and "index" in vars(vectors.lexicon.vocabulary)


@pytest.mark.parametrize("read", [str, repr, lambda error: error.args, lambda error: pickle.loads(pickle.dumps(error))])
def test_an_unknown_word_is_explained_only_when_that_is_read(royal, monkeypatch, read):
    explained, explain = [], Lexicon._unknown
    monkeypatch.setattr(Lexicon, "_unknown", lambda self, typed: explained.append(typed) or explain(self, typed))
    with pytest.raises(KeyError) as caught:
        w2vtui.load(royal).vectors["kign"]
    assert explained == []
    assert "Did you mean king?" in str(read(caught.value))
    assert caught.value.suggestions == ("king",) and explained == ["kign"]
