import os
import pickle
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, same_weights, topics_text, wait_for, write
from w2vtui import limits
from w2vtui.evaluation.tasks import open_task
from w2vtui.experiments.sweep import Sweep


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers on this machine. Each has a home and a folder of its own, and logs to NAME.log."""
    pytest.importorskip("distributed")
    processes = {}

    def start(name, *arguments):
        (folder := tmp_path / name).mkdir()
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1"]
        with Path(f"{name}.log").open("w") as log:
            flags = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            processes[name] = subprocess.Popen(
                [*command, *flags], stderr=log, cwd=folder, env=os.environ | {"W2VTUI_HOME": str(folder)}
            )

    def logged(name, pattern):
        return re.findall(pattern, Path(f"{name}.log").read_text())

    try:
        start("scheduler", "scheduler", "--port", "0")
        wait_for(lambda: logged("scheduler", "Scheduler at"))
        (address,) = logged("scheduler", r"Scheduler at: +(\S+)")
        for name in ("doomed", "survivor"):
            start(name, "worker", address, "--nthreads", "1", "--no-nanny")
        wait_for(lambda: logged("doomed", "Registered to") and logged("survivor", "Registered to"))
        yield address, processes, logged
    finally:
        for process in processes.values():
            process.kill()
            process.wait()


@pytest.mark.slow
def test_on_a_cluster_a_killed_worker_loses_no_trial_and_none_counts_twice(cli, topics, pairs, cluster):
    address, processes, logged = cluster

    def kill_midway():
        wait_for(lambda: logged("doomed", "starting a trial"))
        processes["doomed"].kill()

    threading.Thread(target=kill_midway).start()
    flags = ["--vary", "window=1,2,3", "--vary", "lr=0.025,50", "--epochs=20", "--eval", pairs, "-o", "out"]
    trials = cli("sweep", topics, *SMALL_FLAGS, *flags, "--scheduler", address, "--json").json
    assert processes["doomed"].wait() == -9
    outcomes = sorted((trial["settings"]["window"], trial["state"]) for trial in trials)
    assert outcomes == [(window, state) for window in (1, 2, 3) for state in ("diverged", "done")]
    assert len(list(Path("out").glob("*.w2v"))) == len(cli("runs", "--json").json) == 3
    assert [len(logged(name, "received the corpus")) for name in ("doomed", "survivor")] == [1, 1]
    best = w2vtui.load(trials[0]["model"])
    assert same_weights(best, w2vtui.train(topics, **SMALL, epochs=20, window=best.settings["window"]))
    assert cli("passages", trials[0]["model"], "a1", "--json").json
    assert len(cli("replicas", trials[0]["model"], "-n", 2, "--scheduler", address, "--json").json) == 2


@pytest.mark.slow
def test_a_killed_client_leaves_no_corpus_on_the_cluster(topics, pairs, cluster):
    from distributed import Client

    address, _, logged = cluster
    flags = ["--vary", "window=1,2", "--epochs=50000", "--eval", pairs, "-o", "out", "--scheduler", address]
    sweep = subprocess.Popen([sys.executable, "-m", "w2vtui", "sweep", topics, *map(str, [*SMALL_FLAGS, *flags])])
    wait_for(lambda: logged("survivor", "starting a trial"))
    sweep.kill(), sweep.wait()
    wait_for(lambda: logged("scheduler", "dropped the corpus"))
    with Client(address, set_as_default=False) as client:
        held = client.run_on_scheduler(lambda dask_scheduler: [*dask_scheduler.worker_plugins, *dask_scheduler.plugins])
        assert "w2vtui" not in f"{held} {client.run(lambda dask_worker: list(dask_worker.plugins))}"


@pytest.fixture
def threaded_cluster():
    """In this process, and with no worker yet."""
    distributed = pytest.importorskip("distributed")
    details = {"processes": False, "protocol": "inproc://", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, threads_per_worker=1, **details) as cluster:
        yield cluster


def test_it_says_that_there_are_no_workers_and_refuses_one_of_another_version(
    topics, pairs, threaded_cluster, monkeypatch
):
    address = threaded_cluster.scheduler_address
    sweep = Sweep([str(topics)], SMALL, [{"window": 1}], [open_task(str(pairs))], Path("out"), scheduler=address)
    (thread := threading.Thread(target=sweep.execute, daemon=True)).start()
    wait_for(lambda: "no workers yet" in sweep.status())
    monkeypatch.setattr("w2vtui.experiments.distributed_runs.version", lambda _: "9.9")
    threaded_cluster.scale(1)
    thread.join(30)
    assert "A worker has w2vtui 9.9" in str(sweep.trials[0].error) and "no workers" not in sweep.status()


def test_every_model_from_a_cluster_is_kept_when_its_folder_is_full(cli, topics, pairs, threaded_cluster, full_disk):
    threaded_cluster.scale(1)
    flags = ["--vary", "window=1,2", "--eval", pairs, "-o", "full", "--scheduler", threaded_cluster.scheduler_address]
    result = cli("sweep", topics, *SMALL_FLAGS, *flags)
    rescued = cli("runs", "--json").json
    assert sorted(run["settings"]["window"] for run in rescued) == [1, 2]
    assert result.status == 1 and all(run["model"] in result.err for run in rescued)


def test_a_corpus_too_large_to_send_is_refused_by_name(cli, topics, pairs, threaded_cluster, monkeypatch):
    monkeypatch.setattr(limits, "CLUSTER_BYTES", 1000)
    flags = ["--vary", "window=1,2", "--eval", pairs, "-o", "out", "--scheduler", threaded_cluster.scheduler_address]
    assert "a cluster takes at most 1" in cli("sweep", topics, *SMALL_FLAGS, *flags).err


def test_only_the_chosen_ids_and_the_kept_words_reach_a_worker(cli, threaded_cluster, monkeypatch, tmp_path):
    from w2vtui.experiments import distributed_runs

    for number in range(12):
        write(f"texts/chosen{number}_yes.txt", topics_text(50, number) + "mallory a1\n" + f"hunter{number}")
    write("texts/withdrawn_no.txt", "lymphoma a1\n" * 30)
    flags = [
        "--fields-from={name}_{ok}",
        "--where=ok=yes",
        "--stop-words",
        write("names.txt", "mallory"),
        "--phrases=1",
        "--terms",
        write("terms.txt", "lymphoma a1\nmallory's syndrome\na1 a2"),
    ]
    cli("train", "texts", *flags, *SMALL_FLAGS, "-o", "m.w2v")
    seen, train = [], distributed_runs.Run

    def spying(plan):
        seen.append(pickle.dumps(plan))
        return train(plan)

    monkeypatch.setattr(distributed_runs, "Run", spying)
    threaded_cluster.scale(1)
    replicate = ["replicas", "m.w2v", "-n", 2, "--by=documents", "--json"]
    there = w2vtui.load(cli(*replicate, "--scheduler", threaded_cluster.scheduler_address).json[0]["model"])
    secrets = (b"mallory", b"hunter", b"lymphoma", b"withdrawn", b"chosen0", b"names.txt", tmp_path.name.encode())
    assert len(seen) == 2 and not [secret for secret in secrets for plan in seen if secret in plan]
    assert cli("query", "m.w2v", "a1", "--json").json["replicas"] == 2
    here = w2vtui.train("texts", **there.settings)
    assert same_weights(there, here) and there.passages("a1") == here.passages("a1")
    assert there.tokenize(["a1 a2"], known=True) == [["a1_a2"]]


@pytest.mark.slow
def test_on_a_cluster_seeds_are_scored_on_a_field_and_on_lists_and_the_winner_is_kept(cli, topics, cluster):
    lines = topics.read_text().splitlines()
    for topic in "ab":
        cli("lists", topic, "--save", *(f"{topic}{number}" for number in range(10)))
        for part in range(8):
            write(f"books/{topic}_{part}.txt", "\n".join([line for line in lines if line[0] == topic][part::8]))
    flags = ["books", *SMALL_FLAGS, "--fields-from={topic}_{part}", "--min-lr=0", "--vary=lr=1e-9,0.05", "--seeds=2"]
    flags += ["--eval=@a,@b", "--eval=field:topic", "--validate", "--keep=kept.w2v", "--json"]
    there = cli("sweep", *flags, "-o", "there", "--scheduler", cluster[0]).json
    here = cli("sweep", *flags, "-o", "here").json
    assert [trial["coverage"] for trial in there] == [trial["coverage"] for trial in here]
    assert [(trial["verdict"], trial["kept"]) for trial in there] == [("best", "kept.w2v"), ("worse", None)]
    assert all(score["baselines"] for score in there[0]["coverage"])
