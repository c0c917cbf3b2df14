"""Trains plans on a dask.distributed cluster, with no shared file system."""

import asyncio
import logging
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from typing import Any, NamedTuple

from distributed import Client, SchedulerPlugin, WorkerPlugin, get_worker

from w2vtui import limits
from w2vtui.corpus.corpus import Corpus, temporary_ids
from w2vtui.corpus.selection import resampled
from w2vtui.display import byte_size
from w2vtui.errors import W2VError
from w2vtui.model.model import Model
from w2vtui.model.record import Origin
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.pipeline.plan import Plan
from w2vtui.pipeline.run import Run
from w2vtui.settings import OPTIONS, Settings

_CONNECT_SECONDS = 15


class _CorpusOnWorker(WorkerPlugin):  # type: ignore[misc]
    """The scheduler gives a plugin to each worker once, including workers that join later or replace dead ones."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.runs: list[Run] = []
        self.version = version("w2vtui")

    def setup(self, worker: Any) -> None:
        self.corpus = replace(self.corpus, ids=temporary_ids([self.corpus.ids.data], worker.local_directory))
        logging.getLogger("distributed.worker").info("w2vtui: received the corpus %s", self.corpus.origin.digest)

    def teardown(self, worker: Any) -> None:
        for run in list(self.runs):
            run.stop()


class _DropWithClient(SchedulerPlugin):  # type: ignore[misc]
    """A client that was killed cannot take its corpus back, and the scheduler would give it to every later worker."""

    def __init__(self, client: str, name: str) -> None:
        self.client, self.name = client, name

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            self._dropping = asyncio.ensure_future(self._drop(scheduler))

    async def _drop(self, scheduler: Any) -> None:
        with suppress(ValueError):  # it never arrived
            await scheduler.unregister_worker_plugin(None, self.name)
        scheduler.remove_plugin(self.name)
        logging.getLogger("distributed.scheduler").info("w2vtui: dropped the corpus")


class _Trial(NamedTuple):
    """All that a worker learns beside the ids, which are bare numbers: no dropped word, no name and no path."""

    settings: dict[str, Any]
    vocabulary: Vocabulary
    words: list[str]  # by id, or "" for one that was dropped


def _parted(plan: Plan, check: Callable[[float], None]) -> tuple[Corpus, Settings, _Trial]:
    """The corpus and settings of a plan, and what travels. Documents are drawn on the worker, so one corpus serves."""
    training = plan.training_input(check)
    corpus, settings, vocabulary = training.corpus, training.settings, training.vocabulary
    if settings.resample:
        corpus = replace(plan, choices={**plan.choices, "resample": False}).read(check)[0]
    typed = [name for name, option in OPTIONS.items() if option.kind is str and not option.choices]
    values = {name: value for name, value in settings.as_dict().items() if name not in typed}
    # Dask gives each of a worker's cores a task of its own.
    values |= {"phrases": 0, "hold_out": False, "hold_out_latest": 0.0, "threads": plan.choices.get("threads", 1)}
    kept = Vocabulary(vocabulary.words, vocabulary.counts, subwords=vocabulary.subwords)
    return corpus, settings, _Trial(values, kept, [word if word in kept.index else "" for word in corpus.words])


def _train_on_worker(plugin_name: str, trial: _Trial) -> Model | W2VError:
    plugin: Any = get_worker().plugins[plugin_name]
    # Not in `setup`, where an error would end a worker that joins later, and that others may be using.
    if (here := version("w2vtui")) != plugin.version:
        return W2VError(f"A worker has w2vtui {here}, and this machine {plugin.version}.", "Install the same on both.")
    run = Run(Plan(replace(plugin.corpus, words=trial.words), trial.settings, given_vocabulary=trial.vocabulary))
    plugin.runs.append(run)
    logging.getLogger("distributed.worker").info("w2vtui: starting a trial")
    try:
        return run.execute()
    except W2VError as error:
        return error
    finally:
        plugin.runs.remove(run)


def _receive(plan: Plan, corpus: Corpus, settings: Settings, future: Any) -> Model | W2VError:
    """The model, with all that did not travel put back."""
    try:
        result: Model | W2VError = future.result()
    except Exception as error:  # whatever a worker raised, or dask's word that the trial kept killing workers
        return W2VError(
            f"The cluster could not run this trial ({type(error).__name__}: {error}).", "Run the command again."
        )
    if isinstance(result, W2VError):
        return result
    assert result.record
    settings, vocabulary = replace(settings, threads=result.record.settings.threads), result.vocabulary
    record = replace(result.record, settings=settings, origin=corpus.origin, chosen=sorted(plan.choices))
    try:  # chosen again, since a long sweep could not hold every trial's
        whole = plan.vocabulary(resampled(corpus, settings.seed) if settings.resample else corpus, settings)
        vocabulary = whole if whole.words == vocabulary.words else vocabulary
    except W2VError:  # the model is worth more than its labels. The error names a path, which its file must not.
        warning = "It has no labels or dropped words: the file of --labels or --stop-words could not be used."
        record = replace(record, warnings=[*record.warnings, warning])
    return Model(vocabulary, result.tables, record, corpus.phrases)


def _connect(address: str) -> Any:
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise W2VError(
            f"Cannot reach a dask scheduler at {address}: {error}.", "Start one with `dask scheduler`."
        ) from error


def train_on_cluster(
    address: str,
    plans: Sequence[Plan],
    ended: Callable[[Plan, Model | W2VError], None],
    check: Callable[[float], None],
    count_workers: Callable[[int], None],
) -> None:
    """Dask runs a lost trial again. Only this process writes results, once for each plan, so none counts twice."""
    sent: dict[str, tuple[str, Corpus]] = {}  # each with its plugin
    waiting: dict[Any, tuple[Plan, Corpus, Settings]] = {}
    with _connect(address) as client:
        for plan in plans:
            try:
                corpus, settings, trial = _parted(plan, check)
            except W2VError as error:
                ended(plan, error)
                continue
            key = f"{corpus.origin.digest} {settings.hold_out} {settings.hold_out_latest} {corpus.phrases}"
            if key not in sent:
                sent[key] = (_send(client, corpus), corpus)
            plugin, corpus = sent[key]
            waiting[client.submit(_train_on_worker, plugin, trial, pure=False)] = (plan, corpus, settings)
        while waiting:
            with suppress(Exception):  # if the scheduler is gone, the trials will say so
                count_workers(len(client.nthreads()))
            for _ in range(10):
                check(0)
                time.sleep(0.1)
                for future in [future for future in waiting if future.done()]:
                    plan, corpus, settings = waiting.pop(future)
                    count_workers(1)  # at least, since one has answered
                    ended(plan, _receive(plan, corpus, settings, future))
                    future.release()


def _send(client: Any, corpus: Corpus) -> str:
    """Returns the name of its plugin."""
    size = corpus.ids.nbytes + corpus.counts.nbytes
    if size > limits.CLUSTER_BYTES:
        raise W2VError(
            f"The encoded corpus is {byte_size(size)}, and a cluster takes at most {byte_size(limits.CLUSTER_BYTES)}.",
            "Choose a part with --where, or train without --scheduler.",
        )
    origin = corpus.origin
    nameless = Origin("", [], origin.digest, origin.tokens, origin.sentences, origin.sentence_rule)
    name = f"w2vtui-{uuid.uuid4().hex}"
    try:
        client.register_plugin(_DropWithClient(client.id, name), name=name)
        client.register_plugin(_CorpusOnWorker(Corpus(corpus.ids, [], corpus.counts, nameless)), name=name)
    except Exception as error:
        remedy = "The scheduler and every worker need this version of w2vtui, with its [cluster] extra."
        raise W2VError(f"The cluster could not take the corpus ({type(error).__name__}: {error}).", remedy) from error
    return name
