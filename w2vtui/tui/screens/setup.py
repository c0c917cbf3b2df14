"""Setup: choose a text, see what it will cost, and train."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, Vertical
from textual.widgets import Button, Input, OptionList, Static

from w2vtui.corpus.samples import samples
from w2vtui.display import byte_size, listed
from w2vtui.errors import NoTextColumnError, W2VError, explain
from w2vtui.files.catalog import CATALOG, Download
from w2vtui.files.preferences import remember_latest
from w2vtui.presets import resolve
from w2vtui.settings import RESUMABLE, Settings
from w2vtui.tui import requests, typed_paths
from w2vtui.tui.background import Background, exchange, in_background, notify
from w2vtui.tui.dialogs.questions import pick
from w2vtui.tui.keys import entry, key
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.shared_actions import download
from w2vtui.tui.state.run_controller import RunController
from w2vtui.tui.text import content
from w2vtui.tui.widgets.preview_panel import PreviewPanel, Remark, cost_line, problem_text
from w2vtui.tui.widgets.settings_form import PresetRow, SettingsForm
from w2vtui.tui.widgets.text_chooser import TextChoice, TextChooser, choice_of, usual_choices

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


def _holds_model(source: TextChoice) -> bool:
    from w2vtui.storage.loading import holds_vectors

    name = source.names[0]
    return CATALOG[name].kind == "vectors" if name in CATALOG else holds_vectors(Path(name).absolute())


def _stopped_runs(runs: RunController) -> list[TextChoice]:
    from w2vtui.experiments.run_index import entries

    live = runs.run.plan.output if runs.run and runs.is_training else None
    stopped = [run for run in entries() if not run.record.progress.complete and run.output != live]
    return [
        TextChoice("Unfinished", run.name, (str(run.path),), f"{run.record.progress.share:.0%} done", "stopped")
        for run in stopped[:5]
    ]


def _download_line(item: Download) -> str:
    holds = "Wikipedia text, 17M words" if item.kind == "corpus" else item.description.partition(", ")[2]
    words, _, numbers = holds.partition(" × ")
    holds = f"{words} words × {numbers}" if numbers else holds
    return f"{item.name:<33}{holds:<26}{'here' if item.is_here else byte_size(item.size):>9}"


class SetupPage(Page):
    HELP = """
Type or paste the path of a file or folder, or choose a sample with the arrows, and press Enter. The program reads \
the text and gives each word a list of numbers, so that words used alike get similar numbers. That is the model.

Quick, balanced and best spend more or less time on it. On a small text, two runs share only half of a word's \
neighbours, so balanced and best average several. The preview is a check that the text is read as you expect.

ctrl+s shows every setting. One that you leave alone follows the preset, which fits itself to the text's size. Empty \
a box to hand it back.

While a model is open, Space makes new runs go on from it: they keep its words and vectors, and learn more.

Letters go into the box; after Esc they are the keys below. In an empty box 1 to 5, q, ? and Space work at once, \
unless the name of something in this folder begins with that key.
"""
    AUTO_FOCUS = "TextChooser PathBox"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("go", "train", "Train", "Train on the chosen text"),
        key("accept", "read_as_text", "Read as text", "Read the files that are not prose all the same"),
        key("settings", "settings", "Settings", "Show every setting, or hide them"),
        key("fields", "documents", "Fields", "Give the documents fields, or train on only some"),
        entry("list_documents", "List the documents", "Show each with its kind, its length and its fields"),
        entry("terms", "Terms", "Choose a list of terms, and see how often the text has each"),
        key("toggle", "choose_parent", "Go on from", "Go on from the open model, or stop doing so"),
        key("type", "type_path", "Type a path", "Type the path of a file, a folder or a model", show=False),
        entry("sweep", "Sweep", "Try variations of these settings, and rank them"),
        entry("reset", "Reset the settings", "Hand every setting back to the preset"),
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.question = TextChooser()
        self.corpora = self.question.corpora
        self.box = self.question.box
        self.form = SettingsForm()
        self.panel = PreviewPanel()
        self.presets = PresetRow()
        self.preview: Preview | None = None
        self._columns: tuple[str, ...] = ()  # of a table whose text is yet to be chosen
        self._picked: dict[str, str] = {}  # choices that were made for one text alone
        self._picked_for: tuple[str, ...] = ()
        self._reader = Background(self)
        self._finder = Background(self)
        self._compiler = Background(self)
        self._precompiler: Precompiler | None = None
        self._is_reading = False
        self._tokens: int | None = None  # of the text, or a guess from its size
        self._previewed: TextChoice | None = None
        self._chosen: TextChoice | None = None
        self._stopped: list[TextChoice] = []
        self._going_on_from: Parent | None = None
        self._was_named = False
        self._offered_rules: list[str] = []  # of --read-as, for the files that the preview left out as not prose

    def body(self) -> ComposeResult:
        yield self.question
        yield Container(self.form, self.panel, id="setup-middle")
        with Vertical(id="effort", classes="panel") as effort:
            effort.border_title = "Training"
            yield self.presets
            yield Static(id="merging")
            yield Static(id="parent")
            yield Horizontal(Static(id="cost"), Button("Train ⏎", "primary", compact=True))

    def on_mount(self) -> None:
        self.query_one(Button).can_focus = False
        self._list()
        self._show_parent()
        self.call_after_refresh(self._find_stopped_runs, offer=True)

    def on_unmount(self) -> None:
        self._compiler.cancel()
        if self._precompiler:
            self._precompiler.close()

    def on_screen_resume(self) -> None:
        self._show_parent()
        if self.state.runs.run:
            self._find_stopped_runs()
            if not (self.preview or self._reader.is_busy):
                self._update_preview()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_text = bool(self._previewed and self._previewed.kind == "corpus")
        applies = {
            "documents": is_text,
            "list_documents": is_text,
            "terms": is_text,
            "sweep": is_text and not self._going_on_from,  # its trials start afresh
            "read_as_text": is_text and bool(self._offered_rules),
            "choose_parent": bool(self._going_on_from or self.state.opened.embedding),
            "reset": bool(self.form.choices or self.form.errors),
        }
        return applies.get(action, True)

    def _list(self, chosen: tuple[str, ...] | None = None) -> None:
        usual = [source for source in usual_choices() if not self._chosen or source.names != self._chosen.names]
        sources = [*filter(None, [self._chosen]), *self._stopped, *usual]
        self.corpora.show(sources, chosen or (self.corpora.source.names if self.corpora.source else None))

    def _find_stopped_runs(self, offer: bool = False) -> None:
        def found(stopped: list[TextChoice]) -> None:
            if stopped != self._stopped:
                self._stopped = stopped
                is_untouched = not (self._was_named or self.state.opened.opening) and self.corpora.highlighted == 1
                self._list(stopped[0].names if stopped and offer and is_untouched else None)

        self._finder.start(lambda: _stopped_runs(self.state.runs), found)

    def choose(self, names: tuple[str, ...], choices: dict[str, Any] | None = None) -> None:
        """Select a corpus, and perhaps fill the form. The question is then answered, so single keys work."""
        self._select(names)
        if not self.form.display:
            self.set_focus(self.presets)
        if choices is not None:
            self.form.load(choices)

    def _select(self, names: tuple[str, ...]) -> None:
        self._was_named = True
        if names and not (len(names) == 1 and names[0] in samples()):
            self._chosen = choice_of(names)
        self._list(names)
        self.box.put("")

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

    @on(PresetRow.Chosen)
    def _take_preset(self, event: PresetRow.Chosen) -> None:
        self.form.load({**self.form.choices, "preset": event.preset})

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
        if source.section == "Typed" and _holds_model(source):
            return Remark("This holds word vectors that are already trained. Enter opens it in Explore.")
        progress(0)
        from w2vtui.pipeline.preview import preview

        return preview(self._plan(source), progress)

    def _show_reading(self, source: TextChoice, per_cent: int, size: int | None) -> None:
        if source == self._previewed and self._reader.is_busy:
            self._is_reading = per_cent > 0
            self._show_cost(f"Reading… {per_cent}%" if per_cent else "Reading…", "$text-muted")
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

    def action_read_as_text(self) -> None:
        rules = filter(None, [self.form.choices.get("read_as"), *self._offered_rules])
        if source := self._previewed:
            self._pick_for(source, read_as=",".join(rules))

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

    def _show_parent(self) -> None:
        line = self.query_one("#parent", Static)
        line.display = bool(self.check_action("choose_parent", ()))
        path = self._going_on_from.path if self._going_on_from else self.state.opened.path
        name = path.stem if path else "the open model"
        if self._going_on_from:
            line.update(content(f"[x] Go on from {name}, keeping what it has learned", "bold $text-accent"))
        else:
            line.update(content(f"[ ] Go on from {name}") + content("  Space, before you type", "$text-muted"))

    @on(Input.Submitted)
    @on(Button.Pressed)
    def action_train(self) -> None:
        self._follow_source()
        source = self.question.source
        if opening := self.state.opened.opening:  # the selection is not yet what the user named
            notify(self, f"{opening} is still being opened.")
        elif source is None:
            if not self.box.complete():
                self._show_problem(self._not_found())
        elif source.kind == "browse":
            self.question.browse()
        elif source.kind == "downloads":
            self._offer_downloads()
        elif self._columns:
            self._choose_column(source)
        elif problem := next(iter(self.form.errors.values()), self.preview.refusal if self.preview else ""):
            notify(self, problem, "error")
        else:
            self._start(source)

    @exchange
    async def _start(self, source: TextChoice) -> None:
        if source.section == "Typed" and await in_background(self, lambda: _holds_model(source)):
            self.box.put("")
            self.request(requests.Open(source.names[0]))
            return
        plan = await in_background(self, lambda: self._plan(source))
        if source.kind == "corpus" and len(source.names) == 1 and Path(source.names[0]).is_absolute():
            remember_latest("corpora", source.names[0], 6)
        if source.section == "Typed":  # the box is empty again, so the page keys work on coming back
            self._select(source.names)
        self.request(requests.Train(plan))

    @exchange
    async def _choose_column(self, source: TextChoice) -> None:
        column = await pick("Which column holds the text?", {name: name for name in self._columns})
        self._pick_for(source, text_column=column)

    def _pick_for(self, source: TextChoice, **choices: str) -> None:
        self._picked_for = source.names
        self._picked |= choices
        self.form.load({**self.form.choices, **choices})

    @exchange
    async def _offer_downloads(self) -> None:
        offered = {_download_line(item): item for item in CATALOG.values() if item.kind != "questions"}
        chosen = await pick("Download a text, or vectors that are already trained", offered)
        await download(self, chosen)
        self.request(requests.Open(chosen.name))

    def on_paste(self, event: events.Paste) -> None:
        self.action_type_path()
        self.box.paste(event.text)

    def action_type_path(self) -> None:
        self._show_form(False)
        self.set_focus(self.box)

    def action_move(self, step: int) -> None:
        if self.corpora.display:
            (self.corpora.action_cursor_down if step > 0 else self.corpora.action_cursor_up)()

    def action_preset(self, step: int) -> None:
        self.presets.action_turn(step)

    def _show_form(self, show: bool) -> None:
        self.form.display = show
        self.question.display = not show
        self.panel.set_class(show, "small")

    async def action_settings(self, keep_open: bool = False) -> None:
        if keep_open or not self.form.display:
            self._show_form(True)
            await self.form.enter()
        else:
            self._show_form(False)
            self.set_focus(self.presets)

    def action_leave(self) -> None:
        """Go from a box to the single keys, and from there out of the settings."""
        if not isinstance(self.focused, Input):
            self._show_form(False)
        self.set_focus(self.presets)

    def go_on_from_open_model(self) -> None:
        self._going_on_from = None  # which may be another
        self.action_choose_parent()
        self.action_type_path()

    @on(events.Click, "#parent")
    def action_choose_parent(self) -> None:
        opened = self.state.opened
        if self._going_on_from:
            self._going_on_from = None
        elif embedding := opened.embedding:
            self._going_on_from = Parent(embedding.model, opened.path)
        self._show_parent()
        self._update_preview()

    @exchange
    async def action_documents(self) -> None:
        from w2vtui.analysis.study import Scope
        from w2vtui.tui.screens.scoping import ask_for_scope

        scope = Scope(**{name: self.form.choices.get(name, "") for name in vars(Scope())})
        scope = await ask_for_scope(scope, self.preview.census.fields if self.preview else [])
        self.form.load({name: value for name, value in (self.form.choices | vars(scope)).items() if value != ""})

    def action_list_documents(self) -> None:
        from w2vtui.tui.screens.documents import CorpusDocumentsPage

        if source := self._previewed:
            self.app.push_screen(CorpusDocumentsPage(self._plan(source).read_text))

    @exchange
    async def action_terms(self) -> None:
        from w2vtui.tui.dialogs.pickers import FilePicker
        from w2vtui.tui.screens.terms import TermsPage

        if not self.form.choices.get("terms"):
            path = await FilePicker("Open a file with one term on each line").reply()
            self.form.load({**self.form.choices, "terms": str(path.absolute())})
        if source := self._previewed:
            self.app.push_screen(TermsPage(self._plan(source).read_text))

    def action_reset(self) -> None:
        self.form.load({})

    def action_sweep(self) -> None:
        from w2vtui.tui.screens.sweep import ask_for_sweep

        if source := self._previewed:
            ask_for_sweep(self, source.names, dict(self.form.choices))
