"""Train: watch a run and steer it."""

from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from w2vtui.display import duration, short_number
from w2vtui.experiments.curves import loss_finding, positions_finding
from w2vtui.figures.charts import Lines, Series
from w2vtui.figures.finding import Finding, lines_finding
from w2vtui.model.progress import Progress, Snapshot
from w2vtui.pipeline.diagnosis import about_epochs
from w2vtui.pipeline.monitor import Monitor
from w2vtui.pipeline.plan import resuming
from w2vtui.pipeline.run import ENDED, Run
from w2vtui.storage.outputs import MODEL, Inputs, Output
from w2vtui.storage.paths import PARTIAL
from w2vtui.tui import requests
from w2vtui.tui.dialogs.questions import Pick, ask_for
from w2vtui.tui.screens.page import TABLE_BINDINGS, Page
from w2vtui.tui.screens.shared_actions import choose_questions
from w2vtui.tui.state.inputs import inputs_of
from w2vtui.tui.text import Palette, lines, palette, plain
from w2vtui.tui.widgets.chart import Chart, Line
from w2vtui.tui.widgets.position_chart import PositionChart
from w2vtui.tui.widgets.watch_list import WatchList

# Polls between redraws. A chart takes some 15 ms, which training would rather have once the curves have settled.
_REDRAW_EARLY, _REDRAW_LATER, _EARLY_SECONDS = 2, 4, 4
_MOST_NOTES = 3  # kept on screen when a run has ended; the latest judge its result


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
        "Copies of the weights were scored during training, within the 30,000 commonest words: on a fixed "
        "sample of about 1,500 analogies, or 500 sentence pairs or words in categories, where a set is larger."
    )
    method = " ".join([method, *dict.fromkeys(history[-1][1].measure.method for history in monitor.scores.values())])
    chart = Lines(f"Scores during training: {', '.join(line.name for line in series)}", "epoch", "score", series)
    return lines_finding("scores during training", chart, method)


class TrainPage(Page):
    HELP = """
The loss is the mean cost of a prediction, by epoch; it should fall and then level off. Words per second counts the \
corpus's tokens, before subsampling.

That loss is optimistic, since the model is judged on text that it has seen. With validate on in Setup, a second curve \
shows the loss on withheld tokens after each epoch: once it stops falling, more epochs do not help.

Position weights multiply each context word. A bar is their size at one distance before or after the centre.

Scores are taken within the 30,000 commonest words, on a fixed sample of about 1,500 analogies of a larger set; in \
brackets is how many could be answered. The last line gives the latest, with their 95% intervals and baselines. \
Explore scores the whole set.

Every run is saved by itself: as a checkpoint while it trains, and when it stops or ends. Explore works meanwhile.
"""
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pause", "Pause", tooltip="Pause, or go on"),
        Binding("space", "go_on", "Go on", tooltip="Go on with the paused or stopped run"),
        Binding("s", "stop", "Stop", tooltip="Stop and save; the run can be resumed"),
        Binding("S", "save", "Save as", tooltip="Save the run, as it stands, to a file of your choice"),
        Binding("w", "add_watch", "Watch", tooltip="Add a query to the watch list"),
        Binding("W", "remove_watch", "Unwatch", show=False, tooltip="Take a query off the watch list"),
        Binding("e", "add_questions", "Score", tooltip="Plot scores on a catalog set or a file of your own"),
        Binding("y", "logarithm", "Log axis", show=False, tooltip="Show the loss on a logarithmic axis"),
        *TABLE_BINDINGS,
    ]

    def __init__(self) -> None:
        super().__init__()
        self.loss, self.speed = Chart("Loss", id="loss"), Chart("Words/s", short_number, id="speed")
        self.scores, self.watching = Chart("Scores", "{:.2g}".format, id="scores"), WatchList()
        self.positions, self.latest = PositionChart(), Static(id="summary")
        self.latest.display = False
        self._polls = 0
        self._phase = ""

    def body(self) -> ComposeResult:
        yield Static(id="progress", classes="panel")
        with Horizontal():
            with Vertical(id="charts"):
                yield self.loss
                with Horizontal(id="small-charts"):
                    yield self.speed
                    yield self.scores
            with Vertical(id="train-side"):
                yield self.watching
                yield self.positions
        yield self.latest

    def poll(self) -> None:
        run, monitor, panel = self.state.runs.run, self.state.runs.monitor, self.query_one("#progress", Static)
        if not (run and monitor):
            panel.update(plain("Nothing is training. Press 1 to choose a corpus.", palette(self).muted))
            return
        self._polls += 1
        if changed := run.phase != self._phase:
            self._phase = run.phase
            self.refresh_bindings()
        if run.training:
            panel.border_title = plain(f"{run.training.corpus.origin.title()} · {run.training.settings.summary()}")
        text = self._progress(run, panel.size.width, palette(self))
        panel.update(text, layout=changed or not self.state.runs.is_training or len(text.split()) > panel.size.height)
        self.watching.show(monitor.watched)
        self.positions.show(monitor.embedding.model.tables.get("positions") if monitor.embedding else None)
        settled = run.phase == "training" and run.snapshot and run.snapshot.progress.seconds > _EARLY_SECONDS
        if changed or self._polls % (_REDRAW_LATER if settled else _REDRAW_EARLY) == 0:
            self._draw_charts(run.snapshot, monitor)

    def _progress(self, run: Run, width: int, colours: Palette) -> Text:
        snapshot, phase = run.snapshot, run.phase
        share = snapshot.progress.share if snapshot else run.share_read if phase == "reading" else 0.0
        colour = {"done": colours.good, "failed": colours.bad, "training": colours.primary}.get(phase, colours.warning)
        room = max(width - 16, 4)
        done = round(share * room)
        first = Text.assemble(
            (f"{phase:<10}", f"bold {colour}"), ("━" * done, colour), ("━" * (room - done), colours.faint)
        )
        first.append(f"{share:6.0%}")
        if self.state.runs.failure:
            advice = "Press S to save it elsewhere." if run.model else "Press 1 to change the settings."
            return lines(first, plain(f"{self.state.runs.failure} {advice}", colours.bad))
        if snapshot is None:
            waiting = {"reading": "Counting and encoding the text; it is cached for the next run.",
                       "compiling": "Compiling for these settings; it is cached for the next run."}  # fmt: skip
            return lines(first, plain(waiting.get(phase, "Press 1 to choose a corpus."), colours.muted))
        parts = [first, self._figures(snapshot, phase, colours)]
        if run.saved_to:
            following = "Press / to ask it something." if phase == "done" else "Space goes on."
            parts.append(plain(f"{following} ", colours.accent) + plain(f"Saved as {run.saved_to.name}", colours.muted))
        if advice := about_epochs(snapshot.progress):
            parts.append(plain(advice, colours.accent))
        if phase in ENDED:
            parts += [plain(f"⚠ {note}", colours.warning) for note in reversed(run.notes[-_MOST_NOTES:])]
        return lines(*parts)

    def _figures(self, snapshot: Snapshot, phase: str, colours: Palette) -> Text:
        progress, running = snapshot.progress, phase in ("training", "paused")
        figures = {
            "epoch": f"{progress.epoch}/{progress.schedule.epochs}",
            "loss": "–" if snapshot.loss is None else f"{snapshot.loss:.3f}",
            "words/s": short_number(snapshot.words_per_second if running else progress.words_per_second),
            "rate": f"{snapshot.rate:.4f}",
            "time": duration(progress.seconds),
        }
        if running and snapshot.seconds_left is not None:
            figures["left"] = duration(snapshot.seconds_left)
        return Text("  ").join(
            Text.assemble((f"{name} ", colours.muted), (value, "bold")) for name, value in figures.items()
        )

    def _draw_charts(self, snapshot: Snapshot | None, monitor: Monitor) -> None:
        self._draw_scores(monitor, snapshot.progress.schedule.epochs if snapshot else 1)
        if snapshot is None:
            for chart in (self.loss, self.speed):
                chart.show([], 1)
            return
        progress = snapshot.progress
        self._draw_loss(progress)
        self.speed.border_subtitle = "seconds"
        seconds, speeds = zip(*snapshot.speeds, strict=True) if snapshot.speeds else ((), ())
        self.speed.show([Line(seconds, speeds, 1)], progress.seconds, from_zero=True)

    def _draw_loss(self, progress: Progress) -> None:
        held_out, series = progress.held_out_loss, palette(self).series
        curves = [
            Line(*progress.loss_curve(max(self.loss.size.width, 40))),
            Line(range(1, len(held_out) + 1), held_out, 1),
        ]
        self.loss.show(curves, progress.schedule.epochs)
        legend = (
            plain("━ training ", series[0]) + plain(f"━ held-out {held_out[-1]:.3f} ", series[1 % len(series)])
            if held_out
            else Text()
        )
        self.loss.border_subtitle = legend + "epochs"

    def _draw_scores(self, monitor: Monitor, epochs: int) -> None:
        series, histories = palette(self).series, monitor.scores
        self.scores.display = bool(monitor.sets)
        self.latest.display = bool(histories)
        summaries = " · ".join(f"{name} {history[-1][1].summary()}" for name, history in histories.items())
        if (text := plain(summaries, palette(self).muted)) != self.latest.content:  # each update lays the page out
            self.latest.update(text)
        lines, legend = [], []
        for colour, (name, history) in enumerate(histories.items(), 2):
            points = [(epoch, score.score) for epoch, score in history if score.score is not None]
            lines.append(Line([x for x, _ in points], [y for _, y in points], colour))
            latest = history[-1][1]
            legend.append(
                plain(
                    f"{latest.figure(latest.score)} {name} ({latest.answered:,}/{latest.total:,})",
                    series[colour % len(series)],
                )
            )
        self.scores.border_title = legend[0] if legend else "Scores"
        self.scores.border_subtitle = Text(" ").join(legend[1:]) or "epochs"
        self.scores.show(lines, epochs, from_zero=True)

    def other_findings(self) -> list[Finding]:
        run, monitor = self.state.runs.run, self.state.runs.monitor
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
            "pause": phase == "training",
            "go_on": phase == "paused" or bool(run and run.model and phase == "stopped"),
            "stop": phase in ("reading", "compiling", "training", "paused"),
            "save": bool(run and (run.model or phase in ("training", "paused"))),
            "add_watch": run is not None,
            "remove_watch": bool(self.state.runs.monitor and self.state.runs.monitor.watch),
        }
        return applies.get(action, True)

    def action_pause(self) -> None:
        if self.state.runs.run and self.state.runs.run.trainer:
            self.state.runs.run.trainer.pause()
            self.set_timer(0.05, self.poll)

    def action_go_on(self) -> None:
        run = self.state.runs.run
        if run and run.model and not run.model.complete and run.plan.output:
            self.request(requests.Train(resuming(run.model, run.plan.output, {})))
        elif run and run.trainer:
            run.trainer.resume()
            self.set_timer(0.05, self.poll)

    def action_stop(self) -> None:
        self.state.runs.stop()

    def action_save(self) -> None:
        if run := self.state.runs.run:
            self.ask_where(
                "Save the model",
                "model.w2v" + ("" if run.model and run.model.complete else PARTIAL),
                lambda path: [Output(path, MODEL)],
                lambda path: self.state.runs.save_as(run, path),
            )

    def inputs(self) -> Inputs:
        return inputs_of(self.state, saving_run=True)

    def action_add_questions(self) -> None:
        choose_questions(self, self.state.runs.add_set)

    def action_add_watch(self) -> None:
        if monitor := self.state.runs.monitor:

            def add(query: str) -> None:
                if query:
                    self.state.runs.set_watch([query, *(monitor.watch or [])])

            ask_for(self.app, "Watch a query", {"A word, or something like king - man + woman": ""}, add)

    def action_remove_watch(self) -> None:
        if (monitor := self.state.runs.monitor) and (queries := monitor.watch):

            def remove(at: int | None) -> None:
                if at is not None:
                    self.state.runs.set_watch(queries[:at] + queries[at + 1 :])

            self.app.push_screen(Pick("Stop watching", queries), remove)

    def action_logarithm(self) -> None:
        self.loss.logarithmic = not self.loss.logarithmic
        self.loss.border_title = "Loss (log)" if self.loss.logarithmic else "Loss"
        self._phase = ""
        self.poll()
