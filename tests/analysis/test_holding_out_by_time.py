import random
from collections import Counter

import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, write
from w2vtui import W2VError

EVENTS = SMALL | {"group_by": "user", "text_column": "item", "min_count": 1, "epochs": 60, "sample": 0}


@pytest.fixture
def events():
    """In no order. Users come and go, and from day 80 on they also buy an item that is new."""
    chance, rows = random.Random(0), []
    for user in range(300):
        first, aisle = chance.randrange(94), chance.randrange(8)
        for day, item in enumerate(chance.sample(range(6), 5), first):
            rows.append((f"u{user}", "new" if day >= 80 and item == 0 else f"i{aisle}{item}", day, "ab"[user % 2]))
    chance.shuffle(rows)
    write("events.csv", "user,item,time,shop\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
    return rows


def share_from(events, day):
    return sum(row[2] >= day for row in events) / len(events)


def counts_of(model):
    vocabulary = model._model.vocabulary
    return dict(zip(vocabulary.words, vocabulary.counts.tolist(), strict=True))


@pytest.mark.parametrize(("settings", "shops"), [({}, "ab"), ({"where": "shop=b", "whole_basket": True}, "b")])
def test_nothing_from_the_cut_on_is_learned_and_only_that_is_asked(events, settings, shops):
    with pytest.warns(UserWarning, match="events from 80 on are held out"):
        w2vtui.train("events.csv", **EVENTS, **settings, hold_out_latest=share_from(events, 80) + 0.002).save("m.w2v")
    model, chosen = w2vtui.load("m.w2v"), [row for row in events if row[3] in shops]
    assert counts_of(model) == Counter(item for _, item, day, _ in chosen if day < 80)
    lasts = {user: item for user, item, day, _ in sorted(chosen, key=lambda row: row[2]) if day >= 80}
    (score,) = model.evaluate("recommend@100")  # which is every item that was learned
    known = sum(item != "new" for item in lasts.values()) / len(lasts)
    assert score["total"] == len(lasts) and known < 1
    assert score["score"] == pytest.approx(known) and set(score["baselines"].values()) == {known}
    model.export("m.study", "study")
    assert w2vtui.load("m.study").evaluate("recommend@100") == [score]


@pytest.mark.parametrize(
    ("earlier", "later", "is_fair"),
    [
        ({"hold_out_latest": 0.3}, {"hold_out_latest": 0.2}, True),
        ({"hold_out_latest": 0.1}, {"hold_out_latest": 0.2}, False),
        ({"hold_out": True}, {"hold_out_latest": 0.2}, False),
        ({"hold_out_latest": 0.2}, {"hold_out": True}, False),
    ],
)
def test_a_parent_must_have_held_out_as_much(cli, events, earlier, later, is_fair):
    w2vtui.train("events.csv", **EVENTS, **earlier).save("parent.w2v")
    flags = [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in later.items()]
    assert cli("train", "events.csv", "--from", "parent.w2v", "-o", "m.w2v", *flags).status == 0
    result = cli("eval", "m.w2v", "hit@3")
    assert result.status == 0 if is_fair else "saw them" in result.err


def test_a_sweep_holds_out_by_time_and_keeps_a_model_of_everything(cli, events):
    flags = [*SMALL_FLAGS, "--group-by=user", "--text-column=item", "--min-count=1", "--hold-out-latest=0.2"]
    keeping = ["--keep", "best.w2v", "--choose", "window=2"]
    assert (
        cli("sweep", "events.csv", *flags, "--vary", "window=1,2", "--eval", "hit@3", "-o", "out", *keeping).status == 0
    )
    assert sum(counts_of(w2vtui.load("best.w2v")).values()) == len(events)


def test_it_needs_times_that_differ():
    write("same.csv", "user,item,time\n" + "u,a,1\n" * 5)
    write("none.csv", "user,item\n" + "u,a\n" * 5)
    for file, message in {"same.csv": "same time", "none.csv": "needs the times"}.items():
        with pytest.raises(W2VError, match=message):
            w2vtui.train(file, **EVENTS, hold_out_latest=0.2)
    with pytest.raises(W2VError, match="table of events"):
        w2vtui.train(write("baskets.txt", "a b c\n"), hold_out_latest=0.2)
