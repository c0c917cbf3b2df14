import csv
import random
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import read, sentences, write
from w2vtui import W2VError
from w2vtui.corpus.side_files import read_labels

EVENTS = {"group_by": "user", "order_by": "time", "tokenizer": "whitespace", "sentences": "line"}
FLAGS = ["--preset=items", "--group-by=user", "--order-by=time", "--dim=16", "--negative=5", "--threads=1"]


@pytest.fixture
def shop():
    """Each user buys five items from one of twelve aisles."""
    chance = random.Random(0)
    rows = [
        f"u{user},SKU_{user % 12}-{item},{time}"
        for user in range(1500)
        for time, item in enumerate(chance.sample(range(8), 5))
    ]
    chance.shuffle(rows)
    return write("events.csv", "user,item,time\n" + "\n".join(rows))


@pytest.mark.parametrize(
    "times",
    [
        ("9", "10", "100"),
        ("1700000000000000001", "1700000000000000002", "1700000000000000003"),
        ("2024-01-01T12:00+05:00", "2024-01-01T09:00Z", "2024-01-02"),
        ("31/01/2024 9:05", "31/01/2024 10:00", "01/02/2024"),
    ],
)
def test_events_are_grouped_and_put_in_order(times):
    path = write("e.csv", "user,item,time\n7,C 3,{2}\n8,X,{0}\n7,A-1,{0}\n7,b,{1}\n".format(*times))
    assert sentences(read(path, **EVENTS)) == ["A-1 b C_3", "X"]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (("01/02/2024", "02/01/2024"), "day or the month"),
        (("1", "soon"), "'soon' on line 3"),
        (("1", ""), "has no time"),
    ],
)
def test_times_that_give_no_one_order_are_refused(times, message):
    with pytest.raises(w2vtui.W2VError, match=message):
        read(write("e.csv", "user,item,time\n7,a,{}\n7,b,{}\n".format(*times)), **EVENTS)


def test_a_whole_basket_pairs_every_item_with_every_other():
    model = w2vtui.train(
        [[f"i{n}" for n in range(30)]], preset="classic", dim=16, whole_basket=True, min_count=1, sample=0, epochs=1
    )
    assert model._model.record.progress.loss_bins[:, 1].sum() == 30 * 29


def test_hit_rate_beats_the_most_popular_on_items_that_training_never_saw(cli, shop):
    cli("train", shop, "-o", "all.w2v", *FLAGS)
    assert "--hold-out" in cli("eval", "all.w2v", "hit@7").err
    (trial,) = cli("sweep", shop, *FLAGS, "--vary", "window=3", "--eval", "hit@7", "-o", "out", "--json").json
    (score,) = cli("eval", trial["model"], "hit@7", "--json").json
    assert score["score"] == trial["scores"]["hit@7"] > 0.95 and 0.02 < score["baseline"] < 0.15
    assert (score["answered"], w2vtui.load(trial["model"])._model.vocabulary.counts.sum()) == (1500, 1500 * 4)


def test_titles_are_shown_asked_for_and_exported(cli, shop):
    labels = write("labels.csv", 'item;title\nSKU_0-0;"Tea; green"\nSKU_0-1;=1+1\n')
    cli("train", shop, "-o", "m.w2v", *FLAGS, "--labels", labels)
    labels.unlink()
    rows = cli("query", "m.w2v", "tea; green", "--top", 7, "--json").json["results"]
    assert {row["word"]: row["label"] for row in rows}["SKU_0-1"] == "=1+1"
    assert cli("export", "m.w2v", "top.csv", "--format", "neighbours", "--top", 7).status == 0
    exported = list(csv.DictReader(Path("top.csv").read_text("utf-8-sig").splitlines()))
    ours = [row for row in exported if row["word"] == "SKU_0-0"]
    assert len(exported) == 96 * 7 and [row["neighbour"] for row in ours] == [row["word"] for row in rows]
    assert "'=1+1" in {row["neighbour_label"] for row in ours}


def test_titles_find_their_ids_in_either_unicode_form():
    labels = write("labels.csv", "id,title\nCafe\u0301,Coffee\ntea,Green tea\n")
    assert read_labels(labels, ["Café", "café", "tea", "TEA"]) == ["Coffee", "Coffee", "Green tea", ""]


def test_a_comma_in_a_time_gives_the_right_order_or_a_refusal():
    def order(*times):
        rows = "".join(f'u,i{at},"{time}"\n' for at, time in enumerate(times))
        return sentences(read(write("e.csv", f"user,item,time\n{rows}"), group_by="user", order_by="time"))

    assert order("1,000,000", "999", "1,000") == order("2,5", "1", "1,25") == ["i1 i2 i0"]
    with pytest.raises(W2VError, match="thousands or decimals"):
        order("1,125", "999")
    assert sentences(read("e.csv", group_by="user", order_by="time", decimal_comma=True)) == ["i0 i1"]
