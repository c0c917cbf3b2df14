"""Trains plans on a dask.distributed cluster, with no shared file system."""

import io
import logging
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from distributed import Client, WorkerPlugin, get_worker

from w2vtui.corpus.corpus import Corpus, temporary_ids
from w2vtui.corpus.word_lists import stop_words, with_labels
from w2vtui.errors import W2VError
from w2vtui.files.atomic import atomic_write
from w2vtui.pipeline.plan import OnEnded, Plan
from w2vtui.pipeline.run import Run
from w2vtui.storage.model_file import read_model, save_model, write_model
from w2vtui.storage.paths import discard_partial

_CONNECT_SECONDS = 15


class _CorpusOnWorker(WorkerPlugin):  # type: ignore[misc]
    """The scheduler gives a plugin to each worker once, including workers that join later or replace dead ones."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = replace(corpus, folder=None, whole=None)
        self.runs: list[Run] = []

    def setup(self, worker: Any) -> None:
        self.corpus = replace(self.corpus, ids=temporary_ids([self.corpus.ids.data]))
        logging.getLogger("distributed.worker").info("w2vtui: received the corpus %s", self.corpus.origin.digest)

    def teardown(self, worker: Any) -> None:
        for run in list(self.runs):
            run.stop()


def _train_on_worker(plugin_name: str, settings: dict[str, Any], left_out: frozenset[str]) -> bytes | W2VError:
    plugin: Any = get_worker().plugins[plugin_name]
    run = Run(Plan(plugin.corpus, settings, stop_words=left_out, reads_labels=False))
    plugin.runs.append(run)
    logging.getLogger("distributed.worker").info("w2vtui: starting a trial")
    try:
        write_model(file := io.BytesIO(), run.execute())
    except W2VError as error:
        return error
    finally:
        plugin.runs.remove(run)
    return file.getvalue()


def _receive(plan: Plan, future: Any) -> W2VError | None:
    assert plan.output
    try:
        result = future.result()
    except Exception as error:  # whatever a worker raised, or dask's word that the trial kept killing workers
        return W2VError(
            f"The cluster could not run this trial ({type(error).__name__}: {error}).", "Run the command again."
        )
    if isinstance(result, W2VError):
        return result
    with atomic_write(plan.output) as file:
        file.write(result)
    discard_partial(plan.output)
    if labels := plan.choices.get("labels"):
        save_model(with_labels(read_model(plan.output), Path(labels)), plan.output)
    return None


def _connect(address: str) -> Any:
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise W2VError(
            f"Cannot reach a dask scheduler at {address}: {error}.", "Start one with `dask scheduler`."
        ) from error


def train_on_cluster(address: str, plans: Sequence[Plan], ended: OnEnded, check: Callable[[float], None]) -> None:
    """Dask runs a lost trial again. Only this process writes results, once for each plan, so none counts twice."""
    plugins: dict[str, str] = {}
    waiting: dict[Any, Plan] = {}
    with _connect(address) as client:
        try:
            for plan in plans:
                try:
                    corpus, settings = plan.read_text(check)
                    left_out = (
                        stop_words(settings, corpus.origin.reading) if plan.stop_words is None else plan.stop_words
                    )
                except W2VError as error:
                    ended(plan, error)
                    continue
                if corpus.origin.digest not in plugins:
                    plugins[corpus.origin.digest] = f"w2vtui-{uuid.uuid4().hex}"
                    _register(client, plugins[corpus.origin.digest], corpus)
                # Dask gives each of a worker's cores a task of its own.
                values = {**settings.as_dict(), "threads": plan.choices.get("threads", 1)}
                waiting[
                    client.submit(_train_on_worker, plugins[corpus.origin.digest], values, left_out, pure=False)
                ] = plan
            while waiting:
                check(0)
                time.sleep(0.1)
                for future in [future for future in waiting if future.done()]:
                    plan = waiting.pop(future)
                    ended(plan, _receive(plan, future))
                    future.release()
        finally:
            for name in plugins.values():
                with suppress(Exception):  # the scheduler may be gone
                    client.unregister_worker_plugin(name)


def _register(client: Any, name: str, corpus: Corpus) -> None:
    try:
        client.register_plugin(_CorpusOnWorker(corpus), name=name)
    except Exception as error:
        remedy = "The scheduler and every worker need this version of w2vtui[cluster]."
        raise W2VError(f"The cluster could not take the corpus ({type(error).__name__}: {error}).", remedy) from error
