"""Nothing is scored as held out that training has seen, in a copy or through an earlier model."""

import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, write
from w2vtui import W2VError
from w2vtui.corpus import repeats
from w2vtui.model.vocabulary import ID_MASK
from w2vtui.pipeline.holding_out import with_ancestors
from w2vtui.pipeline.plan import Plan
from w2vtui.storage.model_file import save_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {**SMALL, "epochs": 1, "min_count": 1, "sample": 0}


def lines(seed, count=600, lengths=(3, 12), words=300):
    chance = random.Random(seed)
    return [" ".join(f"w{chance.randrange(words)}" for _ in range(chance.randint(*lengths))) for _ in range(count)]


def saved(name, text):
    return write(name, "\n".join(text) + "\n")


def train(name, text, parent=None, **choices):
    return w2vtui.train(saved(f"{name}.txt", text), start_from=parent, output=f"{name}.w2v", **QUICK | choices)


ALL = lines(0)


@pytest.mark.parametrize(
    ("seen", "held_out", "leaks"),
    [
        (ALL, False, True),
        (ALL, True, False),
        (ALL[:100], False, True),
        (ALL[:300], True, False),
        (lines(1) + ALL[::-1], False, True),
        ([f"{line} w1" for line in ALL], True, True),  # the histories have gone on
        ([" ".join(line.split()[::-1]) for line in ALL], True, True),
        (lines(1), False, False),
    ],
)
def test_a_hit_rate_is_refused_if_any_ancestor_saw_the_answers(home, seen, held_out, leaks):
    first = train("first", seen, hold_out=held_out)
    train("last", ALL, train("second", lines(2), first, hold_out=False), hold_out=True)
    for name in ("first.w2v", "first.txt", "second.w2v", "second.txt"):
        Path(name).unlink()
    assert b"first" not in Path("last.w2v").read_bytes()
    shutil.rmtree(home)  # as for someone who was handed the model
    if leaks:
        with pytest.raises(W2VError, match="went on from saw them"):
            w2vtui.load("last.w2v").evaluate("hit@3")
    else:
        assert w2vtui.load("last.w2v").evaluate("hit@3")[0]["total"] == len(ALL)


def test_baskets_that_recur_by_chance_are_no_leak():
    earlier, later = (lines(seed, 1500, (3, 4), 20) for seed in (1, 2))
    assert len(set(earlier) & set(later)) > 50
    assert train("later", later, train("earlier", earlier), hold_out=True).evaluate("hit@3")


def test_the_parent_of_an_earlier_releases_model_is_found_by_its_path():
    train("parent", ALL)
    model = train("child", ALL, "parent.w2v", hold_out=True)._model
    save_model(replace(model, record=replace(model.record, ancestors=None, saw_answers=None)), Path("child.w2v"))
    with pytest.raises(W2VError, match="saw them"):
        w2vtui.load("child.w2v").evaluate("hit@3")
    Path("parent.w2v").unlink()
    with pytest.raises(W2VError, match="not at hand"):
        w2vtui.load("child.w2v").evaluate("hit@3")


def validating(text, parent=None):
    plan = Plan([str(saved("text.txt", text))], QUICK | {"validate": True}, parent=parent and parent._model)
    return with_ancestors(plan.training_input(), plan, [])


def test_a_withheld_token_is_hidden_in_every_copy_of_its_line(monkeypatch):
    monkeypatch.setattr(repeats, "_AT_ONCE", 1000)  # so that passages straddle the parts
    copies = random.Random(0).sample(ALL * 3, 3 * len(ALL))
    training, alone = validating(ALL + copies), validating(ALL)
    ids, hidden = (training.corpus.ids & ID_MASK).tolist(), (training.ids != training.corpus.ids).tolist()
    at, gaps = 0, {}
    for length in (len(line.split()) for line in ALL + copies):
        gaps.setdefault(tuple(ids[at : at + length]), set()).add(tuple(hidden[at : at + length]))
        at += length
    assert all(len(ways) == 1 for ways in gaps.values())
    assert np.array_equal(training.withheld, alone.withheld) and sum(hidden) == 4 * len(alone.withheld) > 200


def test_only_text_that_no_ancestor_saw_is_withheld():
    parent = train("second", lines(2), train("first", ALL))
    withheld = validating(ALL + lines(1), parent).withheld
    assert len(withheld) > 50 and withheld.min() >= sum(len(line.split()) for line in ALL)
    with pytest.raises(W2VError, match="none of it can be held out"):
        validating(ALL, parent)
    validated = train("validated", ALL, validate=True)
    assert len(w2vtui.train("validated.txt", start_from=validated, threads=1).held_out_loss) == 1
    with pytest.warns(UserWarning, match="without --validate"):
        grown = w2vtui.train(saved("grown.txt", ["w1 w2 w3", *ALL]), start_from=validated, threads=1)
    assert grown.held_out_loss == []
