"""How a run is going, or how it went, in a few lines."""

from pathlib import Path

from rich.text import Text

from w2vtui.display import duration, short_number
from w2vtui.model.progress import Progress, Snapshot
from w2vtui.pipeline.diagnosis import about_epochs
from w2vtui.pipeline.run import ENDED, Run
from w2vtui.tui.state.run_controller import in_brief
from w2vtui.tui.text import Palette, plain

_MOST_NOTES = 3  # kept on screen when a run has ended; the latest judge its result
_DOING = {
    "reading": "Counting the words of the text. The next run on it skips this.",
    "compiling": "Building fast code for these settings. The next run like it skips this.",
    "training": "It learns by guessing which words stand together, and correcting itself.",
    "saving": "Writing the model to its file.",
}


def short_path(path: Path, width: int) -> str:
    """A path from the home folder, and without its start if that does not fit."""
    shown = str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)
    return shown if len(shown) <= width else "…" + shown[-max(width - 1, len(path.name)) :]


def untrained_loss(run: Run) -> float | None:
    """The loss before any training, unless the run started from another model."""
    return run.trainer.first_loss if run.trainer and not run.is_continued else None


def latest_loss(progress: Progress) -> float | None:
    losses = progress.loss_curve(20)[1]
    return float(losses[-1]) if len(losses) else None


def _parent_name(run: Run, width: int) -> str:
    stopped = run.plan.stopped.record if run.plan.stopped else None
    path = Path(stopped.parent[0].removeprefix("--from=")) if stopped and stopped.parent else run.plan.parent_path
    return short_path(path, width) if path else "a model that has no file"


def report(run: Run, failure: str, width: int, colours: Palette) -> list[Text]:
    snapshot = run.snapshot
    phase = run.phase
    if failure:
        advice = "Press s to save it elsewhere." if run.model else "Press 1 to change the settings."
        return [_bar(run, width, colours), plain(failure, colours.bad), plain(advice, f"bold {colours.primary}")]
    if snapshot is None:
        doing = _DOING.get(phase, "Nothing was trained. Press 1 to choose a text.")
        return [_bar(run, width, colours), plain(doing, colours.muted)]
    if phase == "done":
        parts = [_verdict(run, snapshot.progress, colours)]
    else:
        parts = [_bar(run, width, colours), _figures(snapshot, phase, width, colours)]
    if run.is_continued:
        parts.append(plain("Went on from ", colours.muted) + plain(_parent_name(run, width - 13)))
    if run.saved_to:
        parts.append(plain("Saved as ", colours.muted) + plain(short_path(run.saved_to, width - 9)))
    if advice := about_epochs(snapshot.progress):
        parts.append(plain(advice, colours.accent))
    if phase in ENDED:
        parts += [plain(f"⚠ {note}", colours.warning) for note in reversed(in_brief(run.notes, run)[-_MOST_NOTES:])]
    if phase in _DOING:
        return parts if advice else [*parts, plain(_DOING[phase], colours.muted)]
    following = "Press Enter to explore it." if phase == "done" else "Press Space to go on, or Enter to explore it."
    return [*parts, plain(following, f"bold {colours.primary}")]


def _bar(run: Run, width: int, colours: Palette) -> Text:
    snapshot = run.snapshot
    phase = run.phase
    share = snapshot.progress.share if snapshot else run.share_read if phase == "reading" else 0.0
    colour = {"failed": colours.bad, "paused": colours.warning, "stopped": colours.warning}.get(phase, colours.primary)
    room = max(width - 15, 4)
    done = round(share * room)
    return Text.assemble(
        (f"{phase:<10}", f"bold {colour}"), ("━" * done, colour), ("─" * (room - done), colours.faint), f"{share:5.0%}"
    )


def _verdict(run: Run, progress: Progress, colours: Palette) -> Text:
    last = latest_loss(progress) or 0.0
    first = untrained_loss(run) or next(iter(progress.loss_curve(20)[1]), last)
    if run.model and run.model.record and run.model.record.warnings:
        verdict = plain("✗ It hardly learned", f"bold {colours.warning}")
    else:
        verdict = plain("✓ It learned" if last < first else "✓ It finished", f"bold {colours.good}")
    speed = f" in {duration(progress.seconds)}, at {short_number(progress.words_per_second)} words a second"
    return verdict + plain(f": loss {first:.2f} → {last:.2f}", "bold") + plain(speed, colours.muted)


def _figures(snapshot: Snapshot, phase: str, width: int, colours: Palette) -> Text:
    progress = snapshot.progress
    is_running = phase in ("training", "paused")
    speed = snapshot.words_per_second if is_running else progress.words_per_second
    noun, _, runs = progress.runs_under_way().partition(" ")
    figures = [
        *([(f"{noun} ", runs, "")] if runs else []),
        ("pass ", f"{progress.epoch:,} of {progress.schedule.epochs:,}", ""),
        *([("", duration(snapshot.seconds_left), " left")] if is_running and snapshot.seconds_left is not None else []),
        ("", short_number(speed), " words a second"),
        ("", duration(progress.seconds), " so far"),
        ("step size (lr) ", f"{snapshot.rate:.4f}", ""),
    ]
    parts = [
        Text.assemble((lead, colours.muted), (value, "bold"), (unit, colours.muted)) for lead, value, unit in figures
    ]
    while len(parts) > 1 and sum(part.cell_len + 3 for part in parts) - 3 > width:
        parts.pop()
    return plain(" · ", colours.faint).join(parts)
