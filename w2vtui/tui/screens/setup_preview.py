"""The half of Setup that reads the chosen text in the background, and shows what training on it would do."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from textual import events, on
from textual.widgets import Input, OptionList, Static

from w2vtui.corpus.samples import samples
from w2vtui.display import listed
from w2vtui.errors import NoTextColumnError, W2VError, explain
from w2vtui.files.catalog import CATALOG
from w2vtui.presets import resolve
from w2vtui.settings import RESUMABLE, Settings
from w2vtui.tui import typed_paths
from w2vtui.tui.background import Background
from w2vtui.tui.screens.page import Page
from w2vtui.tui.text import content
from w2vtui.tui.widgets.preview_panel import PreviewPanel, Remark, cost_line, problem_text
from w2vtui.tui.widgets.settings_form import PresetRow, SettingsForm
from w2vtui.tui.widgets.text_chooser import TextChoice, TextChooser

if TYPE_CHECKING:
    from w2vtui.model.model import Model
    from w2vtui.pipeline.plan import Plan
    from w2vtui.pipeline.precompile import Precompiler
    from w2vtui.pipeline.preview import Preview

_PAUSE_SECONDS = 0.3  # before a path is read or a kernel compiled, since it may be only passed over
_SMALL_TEXT = 500_000  # tokens; with the next, a guess until the text has been read
_BYTES_A_TOKEN = 5.5
_MOST_READ_UNASKED = 200_000_000  # bytes
_WHAT_IS_READ = (
    "It reads plain text, PDF, Word, EPUB, web pages, XML, subtitles and spreadsheets, also in folders and archives. "
    "You can drag a file or a folder onto this window."
)
_REFUSED = "✗ This cannot be trained as it is."
_ADVICE = {
    "browse": "Enter lists the folder that you are in. The arrows and Enter then lead into others.",
    "downloads": "Enter lists what can be downloaded, with its size. Nothing is fetched without asking.",
}


class Parent(NamedTuple):
    """A model to go on from."""

    model: "Model"
    path: Path | None


def is_model(source: TextChoice) -> bool:
    from w2vtui.storage.loading import holds_vectors

    name = source.names[0]
    return CATALOG[name].kind == "vectors" if name in CATALOG else holds_vectors(Path(name).absolute())


class PreviewingPage(Page):
    """Keeps the preview true of the chosen text and the settings. Its subclass lays it out, and acts on it."""

    def __init__(self) -> None:
        super().__init__()
        self.question = TextChooser()
        self.box = self.question.box
        self.form = SettingsForm()
        self.panel = PreviewPanel()
        self.presets = PresetRow()
        self.preview: Preview | None = None
        self._columns: tuple[str, ...] = ()  # of a table whose text is yet to be chosen
        self._picked: dict[str, str] = {}  # choices that were made for one text alone
        self._picked_for: tuple[str, ...] = ()
        self._reader = Background(self)
        self._compiler = Background(self)
        self._precompiler: Precompiler | None = None
        self._is_reading = False
        self._tokens: int | None = None  # of the text, or a guess from its size
        self._previewed: TextChoice | None = None
        self._going_on_from: Parent | None = None
        self._offered_rules: list[str] = []  # of --read-as, for the files that the preview left out as not prose

    def on_unmount(self) -> None:
        self._compiler.cancel()
        if self._precompiler:
            self._precompiler.close()

    def _plan(self, source: TextChoice) -> "Plan":
        from w2vtui.pipeline.plan import Plan, resuming
        from w2vtui.storage.model_file import read_model
        from w2vtui.storage.paths import finished_path

        choices = dict(self.form.choices)
        if source.kind == "stopped":
            path = Path(source.names[0])
            allowed = {name: value for name, value in choices.items() if name in RESUMABLE}
            return resuming(read_model(path), finished_path(path), allowed)
        if parent := self._going_on_from:
            return Plan(source.names, choices, parent=parent.model, parent_path=parent.path)
        return Plan(source.names, choices)

    @on(OptionList.OptionHighlighted)
    @on(Input.Changed)
    def _follow_source(self) -> None:
        source = self.question.source
        earlier = self._previewed
        if not (source and earlier and source.names == earlier.names):
            if source and self._picked and source.names != self._picked_for:
                picked, self._picked = self._picked.items(), {}
                self.form.load(dict(choice for choice in self.form.choices.items() if choice not in picked))
            self.presets.seconds = {}
            self._tokens = None
            self.panel.show(Remark(""), source.label if source and source.kind not in _ADVICE else "")
            self._update_preview()

    def on_descendant_blur(self, event: events.DescendantBlur) -> None:
        if event.widget is self.box and self.box.value and self.focused and not self.preview and not self._is_reading:
            self._update_preview()

    @on(SettingsForm.Changed)
    def _update_preview(self) -> None:
        source = self._previewed = self.question.source
        self.preview = None
        self._columns = ()
        self._is_reading = False
        self._offered_rules = []
        self._reader.cancel()
        self.refresh_bindings()
        hint = "ctrl+s: more settings"
        if changed := [name.replace("_", "-") for name in self.form.choices if name != "preset"]:
            hint = f"you set {listed(changed, 3)} · {hint}"
        self.query_one("#effort").border_subtitle = content(hint)
        self._guess_settings()
        if self.form.errors:
            self._show_problem(next(iter(self.form.errors.values())))
        elif source is None:
            goes_on = self.box.matches(self.box.value)
            advice = "Keep typing, or choose with the arrows." if goes_on else self._not_found()
            self._say(Remark(advice, _WHAT_IS_READ))
        elif source.kind in _ADVICE:
            self._say(Remark(_ADVICE[source.kind]))
        else:
            is_passing = source.section == "Typed" and self.box.has_focus and not self.box.is_pasted
            work = partial(self._read, source, is_passing)
            self._reader.start(work, self._show_preview, self._show_failure)

    def _not_found(self) -> str:
        return f"There is no file or folder called {typed_paths.cleaned(self.box.value)[:200]}."

    def _guess_settings(self) -> None:
        """Show the preset's values for a text of about this size, until it has been read."""
        source = self._previewed
        with suppress(W2VError):  # the preview reports it
            if source and source.kind == "corpus" and self._going_on_from:
                choices = self._plan(source).all_choices()
            else:  # without a plan, whose modules would hold up the first screen
                sample = samples().get(source.names[0]) if source else None
                choices = {**(sample.settings if sample else {}), **self.form.choices}
            self._expect(resolve(choices, self._tokens or _SMALL_TEXT))

    def _expect(self, settings: Settings, windows: int | None = None) -> None:
        """Show the settings that Enter would train with, and have their kernel compiled meanwhile."""

        def compile_ahead() -> None:
            time.sleep(_PAUSE_SECONDS)
            self._compiler.check()
            from w2vtui.pipeline.precompile import Precompiler, variant_for

            self._precompiler = self._precompiler or Precompiler()
            self._compiler.check()
            self._precompiler.want(variant_for(settings, windows) if settings.device == "cpu" else None)

        self.form.show_resolved(settings)
        self.presets.preset = settings.preset
        merging = self.query_one("#merging", Static)
        merging.display = settings.merge > 1
        merging.update(f"{settings.merge} runs are averaged, so that the answers depend less on chance.", layout=False)
        if not (self.app.is_headless or self.state.runs.is_training):  # a program drives it, or a run needs the cores
            self._compiler.start(compile_ahead, lambda _: None)

    def _read(self, source: TextChoice, is_passing: bool) -> "Preview | Remark":
        """The preview, or advice. A folder that may be only on the way to another is not read unless it is small."""
        shown = -1  # per cent

        def progress(share: float) -> None:
            nonlocal shown
            self._reader.check()
            if int(100 * share) != shown:
                shown = int(100 * share)
                self.call_later(self._show_reading, source, shown, size)

        if is_passing:
            time.sleep(_PAUSE_SECONDS)
        self._reader.check()
        is_own = Path(source.names[0]).is_absolute() and source.kind == "corpus"
        size = typed_paths.size_if_few(source.names) if is_own else None
        if is_passing and is_own and (size is None or size > _MOST_READ_UNASKED):
            return Remark("Enter trains on all the text in it, and Tab checks it first. Or keep typing.")
        if source.section == "Typed" and is_model(source):
            return Remark("This holds word vectors that are already trained. Enter opens it in Explore.")
        progress(0)
        from w2vtui.pipeline.preview import preview

        return preview(self._plan(source), progress)

    def _show_reading(self, source: TextChoice, per_cent: int, size: int | None) -> None:
        if source == self._previewed and self._reader.is_busy:
            self._is_reading = per_cent > 0
            self._show_cost(f"Reading… {per_cent}%" if per_cent else "Reading…", "$foreground 75%")
            if size and self._tokens is None:
                self._tokens = int(size / _BYTES_A_TOKEN)
                self._guess_settings()

    def _show_preview(self, preview: "Preview | Remark") -> None:
        if isinstance(preview, Remark):
            self._say(preview)
            return
        self.preview = preview
        self._tokens = preview.origin.tokens
        self._expect(preview.settings, preview.windows)
        self.presets.seconds = preview.preset_seconds
        self.panel.show(preview, preview.origin.title())
        if not (self.box.value or self.app.is_headless):  # while the user reads
            self.call_after_refresh(self.form.build)
        if preview.refusal:
            self._show_cost(_REFUSED, "$text-error")
        elif self._previewed and self._previewed.kind == "stopped":
            self._show_cost(f"Enter resumes · {cost_line(preview)}", "$text-accent")
        else:
            self._show_cost(cost_line(preview))
        self._offer_as_text(" ".join(preview.warnings))

    def _offer_as_text(self, message: str) -> None:
        if self._previewed and "--read-as" in message:
            from w2vtui.corpus.readers.prose import rules_offered_in

            self._offered_rules = rules_offered_in(message, [Path(name).name for name in self._previewed.names])
            self.refresh_bindings()
        if self._offered_rules:
            self.query_one("#effort").border_subtitle = content("Esc, y: read as text · ctrl+s: more settings")

    def _say(self, remark: Remark) -> None:
        """Show a remark where the preview was, so that nothing moves."""
        self.panel.show(remark)
        self._show_cost(_REFUSED if remark.is_problem else "", "$text-error")

    def _show_failure(self, error: Exception) -> None:
        self._columns = error.columns if isinstance(error, NoTextColumnError) else ()
        if self._columns:
            columns = f"Its columns are {listed([name[:40] for name in self._columns], 12)}."
            events = "For a table of events, such as purchases, set group-by under ctrl+s."
            self._say(Remark("This is a table. Enter chooses the column that holds its text.", f"{columns} {events}"))
        else:
            self._show_problem(explain(error))

    def _show_problem(self, problem: str) -> None:
        self._say(Remark(problem_text(problem), is_problem=True))
        self._offer_as_text(problem)

    def _show_cost(self, text: str, style: str = "") -> None:
        self.query_one("#cost", Static).update(content(text, style), layout=False)

    def _pick_for(self, source: TextChoice, **choices: str) -> None:
        self._picked_for = source.names
        self._picked |= choices
        self.form.load({**self.form.choices, **choices})
