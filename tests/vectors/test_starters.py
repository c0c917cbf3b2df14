"""What a model is asked first."""

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, write, write_vectors
from w2vtui.corpus.reopening import reopen_corpus
from w2vtui.vectors.answers import ask
from w2vtui.vectors.starters import starters


def made_up_text(letters):
    """Ten words of grammar, 40 that go anywhere, 8 of topics that come and go, and a name in the first pages only."""
    chance = np.random.default_rng(0)
    words = list(dict.fromkeys("".join(chance.choice(list(letters), 5)) for _ in range(200)))
    grammar, general, topics, name = words[:10], words[10:50], words[50:58], words[58]
    lines = []
    for paragraph in range(192):
        own = [topics[paragraph % 8], name if paragraph < 16 else general[0]]
        shares = np.array([7.2] * 10 + [0.45] * 40 + [4, 6 if paragraph < 16 else 0])
        lines += map(" ".join, chance.choice(grammar + general + own, (10, 20), p=shares / shares.sum()))
    return "\n".join(lines), topics


def with_tokens(model):
    embedding = model._embedding
    corpus = reopen_corpus(embedding.model)
    return embedding, (corpus.ids, embedding.vocabulary.rows(corpus.words))


@pytest.mark.parametrize("letters", ["abcdefghij", "абвгдежзик", "कखगघचजटडतद"])
def test_the_words_of_topics_are_chosen_in_any_script(letters):
    text, topics = made_up_text(letters)
    embedding, tokens = with_tokens(w2vtui.train(write("text.txt", text), **SMALL))
    found = starters(embedding, tokens, is_trained=False)
    assert len(found.words) == 5 and set(found.words) <= set(topics) and found.watch == found.words


def test_a_small_corpus_is_offered_no_analogy_though_it_has_the_words(topics, facts_file):
    text = topics.read_text()
    for old, new in zip(("a1", "a2", "b1", "b2"), ("king", "queen", "man", "woman"), strict=True):
        text = text.replace(old, new)
    embedding, tokens = with_tokens(w2vtui.train(write("royal.txt", text), **SMALL))
    for found in (starters(embedding), starters(embedding, tokens, is_trained=False)):
        queries = [example.query for example in found.examples]
        assert len(queries) == 3 and not any(ask(embedding, query).notes for query in queries + found.watch)
    assert "king - man + woman" in starters(w2vtui.load(facts_file)._embedding).watch


def test_items_are_offered_baskets(topics):
    embedding = w2vtui.train(topics, **SMALL, hold_out=True)._embedding
    found = starters(embedding)
    assert [ask(embedding, example.query).kind for example in found.examples] == ["basket", "basket", "similarity"]
    assert found.watch[0] == found.examples[0].query


@pytest.mark.parametrize("words", [["one"], ["c++", "a-b"], ["1", "2", "3", "x:y"], [f"w{n}" for n in range(3000)]])
def test_every_suggestion_for_imported_vectors_can_be_answered(words):
    path = write_vectors("v.txt", words, np.random.default_rng(0).normal(size=(len(words), 4)))
    embedding = w2vtui.load(path)._embedding
    found = starters(embedding)
    assert found.words and set(found.words) <= set(words)
    for query in [example.query for example in found.examples] + found.watch:
        assert set(ask(embedding, query).inputs) <= set(words)
