import pytest

from w2vtui.corpus.samples import samples
from w2vtui.pipeline.plan import Plan
from w2vtui.presets import resolve


@pytest.mark.parametrize("preset", ["balanced", "best"])
@pytest.mark.parametrize("tokens", [1000, 2_000_000, 3_000_000, 6_000_000, 17_000_000, 10**9])
def test_merged_runs_leave_no_thread_idle(preset, tokens):
    for threads in (1, 2, 3, 6, 16, 64):
        runs = resolve({"preset": preset, "threads": threads}, tokens).merge
        assert runs >= threads or (runs == 1 and tokens > 2_000_000)


def test_a_small_corpus_gets_the_same_model_on_a_few_threads_as_on_one():
    one, eight = (resolve({"threads": threads}, 1_000_000).as_dict() for threads in (1, 8))
    assert one["merge"] == 8 and one | {"threads": 8} == eight


def test_naming_the_presets_number_of_runs_changes_nothing():
    for choices in ({"threads": 2}, {"threads": 2, "preset": "best"}):
        usual = resolve(choices, 3_000_000)
        assert resolve({**choices, "merge": usual.merge}, 3_000_000) == usual


def test_the_others_stay_one_run(facts_file, topics):
    from w2vtui.storage.model_file import read_model

    others = [{"preset": name} for name in ("quick", "classic", "items")] + [{"device": "cuda"}]
    others += [Plan([name]).all_choices() for name in samples()]
    others.append(Plan([str(topics)], {"preset": "best"}, parent=read_model(facts_file)).all_choices())
    assert {resolve(choices, 100_000).merge for choices in others} == {1}
