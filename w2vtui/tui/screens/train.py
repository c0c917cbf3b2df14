"""Train: watch a run and steer it."""

from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Horizontal, Vertical
from textual.widgets import Static

from w2vtui.analysis.info import loss_finding, positions_finding
from w2vtui.model.progress import Snapshot
from w2vtui.pipeline.monitor import Monitor
from w2vtui.pipeline.plan import resuming
from w2vtui.pipeline.run import ENDED, Run
from w2vtui.results.charts import Lines, Series
from w2vtui.results.finding import Finding, lines_finding
from w2vtui.storage.paths import finished_path
from w2vtui.tui import requests
from w2vtui.tui.background import exchange
from w2vtui.tui.dialogs.questions import ask, pick
from w2vtui.tui.keys import entry, key
from w2vtui.tui.screens.choosing_tasks import choose_questions
from w2vtui.tui.screens.page import Page
from w2vtui.tui.text import lines, palette, plain
from w2vtui.tui.widgets.chart import Chart, Line, PositionChart
from w2vtui.tui.widgets.empty_state import EmptyState
from w2vtui.tui.widgets.run_report import latest_loss, report, untrained_loss
from w2vtui.tui.widgets.watch_list import WatchList

# Training would rather have the time that redraws take, once the curves have settled.
_EARLY_SECONDS = 4
_POLLS_BETWEEN_REDRAWS = 4
_FEWEST_SCORES = 3  # that make a curve


def _speed(snapshot: Snapshot) -> Finding:
    series = Series("speed", [seconds for seconds, _ in snapshot.speeds], [speed for _, speed in snapshot.speeds])
    chart = Lines("Training speed", "seconds", "words per second", [series])
    return lines_finding("training speed", chart, "Speed counts the corpus's tokens, before subsampling.")


def _scores(monitor: Monitor) -> Finding:
    series = []
    for name, history in monitor.scores.items():
        points = [(epoch, score.score) for epoch, score in history if score.score is not None]
        series.append(Series(name, [x for x, _ in points], [y for _, y in points]))
    method = (
        "Copies of the weights were scored during training, within the 30,000 commonest words: on a fixed sample "
        "of about 1,500 analogies or baskets, or 500 sentence pairs or words in categories, if there are more."
    )
    method = " ".join([method, *dict.fromkeys(history[-1][1].measure.method for history in monitor.scores.values())])
    chart = Lines(f"Scores during training: {', '.join(line.name for line in series)}", "epoch", "score", series)
    return lines_finding("scores during training", chart, method)


def _update(panel: Static, parts: list[Text], width: int) -> None:
    """Set a panel's lines. The page is laid out again only if their height is not the panel's."""
    text = lines(*parts)
    height = len(text.wrap(panel.app.console, max(width, 1)))
    if text != panel.content or 0 < panel.size.height < height:
        panel.update(text, layout=height != panel.size.height)


class TrainPage(Page):
    HELP = """
The model reads the text several times over (each pass is an epoch), guesses which words stand together, and corrects \
itself. Words that keep the same company end up alike.

Watching shows the words most like a few chosen ones, with a similarity of up to 1. At first they are random. Words \
that have just arrived are green, or marked as new. Press a to watch a word of your own.

The loss says how wrong the guesses are; it should fall and then level off. It is optimistic, since the model is \
judged on text that it has seen. With validate on in Setup, a second curve shows the loss on text held out from \
training: once that stops falling, more passes do not help.

Where several runs are merged, the top line says which are under way. The words shown are the first run's, and then \
the average of those that have ended. Later runs add to the same loss curve.

A large window also charts the scores, and any position weights; s saves these charts, and the speed, at any size. \
Position weights multiply each context word. A bar is their size at one distance before or after the centre.

Scores are taken within the 30,000 commonest words, on a fixed sample of about 1,500 analogies of a larger set; in \
brackets is how many could be answered. The last line gives the latest, with their 95% intervals and baselines. \
Explore scores the whole set. With hold out on in Setup, items are scored too: recommend@10 ranks by what the model \
predicts from a basket, and hit@10 by cosine. The strongest baselines, item-kNN and EASE, wait for Scores.

Every run is saved by itself: as a checkpoint while it trains, and when it stops or ends. Explore works meanwhile.
"""
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        key("go", "explore", "Explore", "Ask the model about your words"),
        key("toggle", "pause", "Pause", "Pause the run"),
        key("toggle", "go_on", "Go on", "Go on with the paused or stopped run"),
        key("stop", "stop", "Stop", "Stop and save; the run can be resumed"),
        key("add", "add_watch", "Add a word", "Watch a word, or any query"),
        key("delete", "remove_watch", "Delete a word", "Stop watching a word or a query", show=False),
        entry("add_questions", "Add a score", "Test it as it learns, on public questions or your own"),
        entry("logarithm", "Log axis", "Show the loss on a logarithmic axis"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.loss = Chart("Loss", id="loss")
        self.scores = Chart("Scores", id="scores")
        self.watching = WatchList()
        self.positions = PositionChart()
        self.progress = Static(id="progress", classes="panel")
        self.latest = Static(id="latest-scores")
        self._empty = EmptyState("Nothing is training yet.", "Press 1 to choose a text.")
        self._content = Vertical()
        self._expert = Vertical(id="expert-charts")
        self._content.display = self._expert.display = self.latest.display = False
        self._polls = 0
        self._phase: object = None
        self._drawn_for: object = None

    def body(self) -> ComposeResult:
        yield self._empty
        with self._content:
            yield self.progress
            with Container(id="learning"):
                yield self.watching
                with Horizontal(id="charts"):
                    yield self.loss
                    with self._expert:
                        yield self.scores
                        yield self.positions
            yield self.latest

    def redraw(self) -> None:
        self._phase = None
        self.poll()

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def poll(self) -> None:
        run = self.state.runs.run
        monitor = self.state.runs.monitor
        if not (run and monitor):
            return
        self._polls += 1
        if has_changed := (phase := (id(run), run.phase)) != self._phase:
            self._phase = phase
            self._empty.display = False
            self._content.display = True
            self.refresh_bindings()
        self.watching.show(monitor.watched, run.phase not in ENDED)
        seconds = run.snapshot.progress.seconds if run.snapshot else 0
        is_resting = run.phase == "training" and seconds > _EARLY_SECONDS and self._polls % _POLLS_BETWEEN_REDRAWS
        state = (seconds, run.share_read, id(monitor.scores), id(monitor.embedding), self.state.runs.failure)
        if has_changed or (state != self._drawn_for and not is_resting):
            self._drawn_for = state
            self._draw_loss(run)
            self._draw_expert_charts(run, monitor)
        self._report(run)  # the charts can wait, but the figures must agree with the top bar

    def _report(self, run: Run) -> None:
        width = self.app.size.width - 4
        title = ""
        settings = ""
        if run.training:
            title = run.training.corpus.origin.title()
            settings = run.training.settings.summary()
        self.progress.border_title = plain(title)
        self.progress.border_subtitle = plain(settings) if self.has_class("wide") and len(settings) < width - 4 else ""
        _update(self.progress, report(run, self.state.runs.failure, width, palette(self)), width)

    def _draw_loss(self, run: Run) -> None:
        progress = run.snapshot.progress if run.snapshot else None
        series = palette(self).series
        title = "Loss (log)" if self.loss.logarithmic else "Loss"
        legend = Text("passes over the text")
        caption = "How wrong its guesses are; lower is better."
        if progress is None:
            self.loss.show([], 1, caption=caption)
        else:
            held_out = progress.held_out_loss
            curves = [
                Line(*progress.loss_curve(max(self.loss.size.width // 2, 30))),
                Line(range(1, len(held_out) + 1), held_out, 1),
            ]
            if first := untrained_loss(run):
                caption += f" It began at {first:.2f}."
            if loss := latest_loss(progress):
                title += f" {loss:.2f}"
            if held_out:
                caption += " The held-out curve is for text that it never trains on."
                legend = plain(f"━ held-out {held_out[-1]:.2f}", series[1 % len(series)]) + " · passes"
            self.loss.show(curves, progress.schedule.epochs, caption=caption)
        self.loss.border_title = plain(title)
        self.loss.border_subtitle = legend

    def _draw_expert_charts(self, run: Run, monitor: Monitor) -> None:
        colours = palette(self)
        has_room = self.has_class("wide", "tall")
        curves = []
        summaries = []
        for colour, (name, history) in enumerate(monitor.scores.items(), 2):
            epochs, latest = history[-1]
            when = "" if run.phase in ENDED else f" after {epochs:.1f} passes:"
            points = [(at, score.score) for at, score in history if score.score is not None]
            if latest.score is not None:
                curves.append(Line([x for x, _ in points], [y for _, y in points], colour))
                mark = plain(name, colours.series[colour % len(colours.series)])
                coverage = f" · {latest.measure.name}, {latest.coverage()}" if has_room else ""
                figures = plain(f"{when} {latest.summary()}{coverage}", colours.muted)
                summaries.append(plain("Score on ", colours.muted) + mark + figures)
            elif any(questions.name == name for questions in self.state.runs.sets):
                summaries.append(plain(f"No score on {name}: {latest.coverage()}", colours.muted))
        self.latest.display = bool(summaries)
        _update(self.latest, summaries, self.app.size.width - 4)
        self.positions.show(monitor.embedding.model.tables.get("positions") if monitor.embedding and has_room else None)
        self.scores.display = has_room and any(len(curve.x) >= _FEWEST_SCORES for curve in curves)
        self._expert.display = self.scores.display or self.positions.display
        if self.scores.display and run.snapshot:
            self.scores.border_subtitle = "passes over the text"
            caption = "How well it does on test questions."
            self.scores.show(curves, run.snapshot.progress.schedule.epochs, from_zero=True, caption=caption)

    def other_findings(self) -> list[Finding]:
        run = self.state.runs.run
        monitor = self.state.runs.monitor
        if not (run and (snapshot := run.snapshot) and monitor and (embedding := monitor.embedding)):
            return []
        found = [loss_finding(embedding, snapshot.progress, self.loss.logarithmic), _speed(snapshot), _scores(monitor)]
        return found + ([positions_finding(embedding)] if "positions" in embedding.model.tables else [])

    def model_path(self) -> Path | None:
        return run.saved_to or run.plan.output if (run := self.state.runs.run) else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        run = self.state.runs.run
        phase = run.phase if run else ""
        applies = {
            "explore": bool(run and run.trainer and (run.model or phase != "failed")),
            "pause": phase == "training",
            "go_on": phase == "paused" or bool(run and run.model and phase == "stopped"),
            "stop": phase in ("reading", "compiling", "training", "paused"),
            "remove_watch": bool(self._watched()),
            "add_questions": run is not None and phase not in ENDED,
            **dict.fromkeys(["add_watch", "logarithm"], run is not None),
        }
        return applies.get(action, True)

    def action_explore(self) -> None:
        self.state.opened.follow_run()
        self.request(requests.Explore())

    def action_pause(self) -> None:
        if self.state.runs.run and self.state.runs.run.trainer:
            self.state.runs.run.trainer.pause()
            self.set_timer(0.05, self.poll)

    def action_go_on(self) -> None:
        run = self.state.runs.run
        if run and run.model and not run.model.complete and run.plan.output:
            output = finished_path(run.saved_to or run.plan.output)  # a rescued run goes on where it was saved
            self.request(requests.Train(resuming(run.model, output, {})))
        elif run and run.trainer:
            run.trainer.resume()
            self.set_timer(0.05, self.poll)

    def action_stop(self) -> None:
        self.state.runs.stop()

    @exchange
    async def action_add_questions(self) -> None:
        self.state.runs.add_set(await choose_questions(self))

    def _watched(self) -> list[str]:
        monitor = self.state.runs.monitor
        return (monitor.watch or []) if monitor else []

    @exchange
    async def action_add_watch(self) -> None:
        if query := await ask("Watch a query", "A word, or something like king - man + woman"):
            self.state.runs.set_watch([query, *self._watched()])

    @exchange
    async def action_remove_watch(self) -> None:
        unwanted = await pick("Stop watching", {query: query for query in self._watched()})
        self.state.runs.set_watch([query for query in self._watched() if query != unwanted])

    def action_logarithm(self) -> None:
        self.loss.logarithmic = not self.loss.logarithmic
        self.redraw()
