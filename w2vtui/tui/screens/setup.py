"""Setup: choose a text, see what it will cost, and train."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, Vertical
from textual.widgets import Button, Input, OptionList, Static

from w2vtui.corpus.samples import samples
from w2vtui.display import byte_size, listed
from w2vtui.errors import W2VError, explain
from w2vtui.files.catalog import CATALOG, Download
from w2vtui.files.preferences import remember_latest
from w2vtui.presets import resolve
from w2vtui.settings import RESUMABLE, Settings
from w2vtui.tui import requests, typed_paths
from w2vtui.tui.background import Background, notify
from w2vtui.tui.dialogs.questions import offer_menu
from w2vtui.tui.head_start import HeadStart
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.shared_actions import download
from w2vtui.tui.state.run_controller import RunController
from w2vtui.tui.text import lines, palette, plain
from w2vtui.tui.widgets.corpus_list import Source, source_of, usual_sources
from w2vtui.tui.widgets.preset_row import PresetRow
from w2vtui.tui.widgets.preview_panel import PreviewPanel, cost_line, problem_text
from w2vtui.tui.widgets.settings_form import SettingsForm
from w2vtui.tui.widgets.text_question import TextQuestion

if TYPE_CHECKING:
    from w2vtui.model.model import Model
    from w2vtui.pipeline.plan import Plan
if TYPE_CHECKING:
    from w2vtui.pipeline.plan import Plan
    from w2vtui.pipeline.preview import Preview

_PAUSE_SECONDS = 0.3  # in typing, before a path is read
_SMALL_TEXT, _BYTES_A_TOKEN = 500_000, 5.5  # guesses, until the text has been read
_MOST_READ_UNASKED = 200_000_000  # bytes
_WHAT_IS_READ = (
    "It reads plain text, PDF, Word, web pages, XML and tables, also in folders and archives. "
    "You can drag a file or a folder onto this window."
)
_ADVICE = {
    "browse": "Enter lists the folder that you are in. The arrows and Enter then lead into others.",
    "downloads": "Enter lists what can be downloaded, with its size. Nothing is fetched without asking.",
}


class Parent(NamedTuple):
    """A model to go on from."""

    model: "Model"
    path: Path | None


def plan_for(source: Source, choices: dict[str, Any], parent: Parent | None) -> "Plan":
    from w2vtui.pipeline.plan import Plan, resuming
    from w2vtui.storage.model_file import read_model
    from w2vtui.storage.paths import finished_path

    if source.kind == "stopped":
        path = Path(source.names[0])
        return resuming(
            read_model(path), finished_path(path), {name: choices[name] for name in {*RESUMABLE} & {*choices}}
        )
    if not parent:
        return Plan(source.names, choices)
    return Plan(source.names, choices, parent=parent.model, parent_path=parent.path)


def holds_model(source: Source) -> bool:
    from w2vtui.storage.loading import holds_vectors

    name = source.names[0]
    return CATALOG[name].kind == "vectors" if name in CATALOG else holds_vectors(Path(name).absolute())


def stopped_runs(runs: RunController) -> list[Source]:
    from w2vtui.experiments.run_index import entries

    live = runs.run.plan.output if runs.run and runs.is_training else None
    stopped = [entry for entry in entries() if not entry.record.progress.complete and entry.output != live]
    return [
        Source("Unfinished", entry.name, (str(entry.path),), f"{entry.record.progress.share:.0%} done", "stopped")
        for entry in stopped[:5]
    ]


def offer_downloads(page: Page) -> None:
    def line(entry: Download) -> str:
        holds = "Wikipedia text, 17M words" if entry.kind == "corpus" else entry.description.partition(", ")[2]
        words, _, numbers = holds.partition(" × ")
        holds = f"{words} words × {numbers}" if numbers else holds
        return f"{entry.name:<33}{holds:<26}{'here' if entry.is_here else byte_size(entry.size):>9}"

    offered = [entry for entry in CATALOG.values() if entry.kind != "questions"]
    menu = {
        line(entry): partial(download, page, entry, partial(page.request, requests.Open(entry.name)))
        for entry in offered
    }
    offer_menu(page.app, "Download a text, or vectors that are already trained", menu)


class SetupPage(Page):
    HELP = """
Type or paste the path of a file or folder, or choose a sample with the arrows, and press Enter. The program reads \
the text and gives each word a list of numbers, so that words used alike get similar numbers. That is the model.

Quick, balanced and best spend more or less time on it. The preview is a check that the text is read as you expect.

ctrl+s shows every setting. One that you leave alone follows the preset, which fits itself to the text's size. Empty \
a field to hand it back.

Letters go into the box; after Esc they are the keys below. In an empty box 1 to 5, q and ? work at once, unless \
the name of something in this folder begins with that key.
"""
    AUTO_FOCUS = "TextQuestion PathBox"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "train", "Train", tooltip="Train on the chosen text"),
        Binding("down", "move(1)", "Next text", show=False),
        Binding("up", "move(-1)", "Previous text", show=False),
        Binding("ctrl+s", "settings", "Settings", key_display="ctrl+s", tooltip="Show every setting, or hide them"),
        Binding("o,d", "type_path", "Type a path", show=False, tooltip="Type the path of a file, a folder or a model"),
        Binding("c", "documents", "Documents", tooltip="List the documents, give them fields, or train on only some"),
        Binding("f", "choose_parent", "Go on from", show=False, tooltip="Go on from the open model, or stop doing so"),
        Binding("w", "sweep", "Sweep", show=False, tooltip="Try variations of these settings, and rank them"),
        Binding("r", "reset", "Reset", show=False, tooltip="Hand every setting back to the preset"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.question, self.form, self.panel, self.presets = TextQuestion(), SettingsForm(), PreviewPanel(), PresetRow()
        self.corpora, self.box = self.question.corpora, self.question.box
        self.form.display = False
        self.preview: Preview | None = None
        self._reader, self._finder, self._head_start = Background(self), Background(self), HeadStart(self)
        self._share_read: float | None = None
        self._previewed: Source | None = None
        self._chosen: Source | None = None
        self._stopped: list[Source] = []
        self._going_on_from: Parent | None = None
        self._was_named = False

    def body(self) -> ComposeResult:
        yield self.question
        yield Container(self.form, self.panel, id="setup-middle")
        with Vertical(id="effort", classes="panel") as effort:
            effort.border_title = "Training"
            yield self.presets
            yield Horizontal(Static(id="cost"), Button("Train ⏎", "primary", compact=True))

    def on_mount(self) -> None:
        self.query_one(Button).can_focus = False
        self._list()
        self.call_after_refresh(self._find_stopped_runs, offer=True)

    def on_unmount(self) -> None:
        self._head_start.close()

    def on_screen_resume(self) -> None:
        if self.state.runs.run:
            self._find_stopped_runs()
            if not (self.preview or self._reader.is_busy):
                self._update_preview()

    def redraw(self) -> None:
        self._list()
        self._update_preview()

    def _list(self, chosen: tuple[str, ...] | None = None) -> None:
        usual = [source for source in usual_sources() if not self._chosen or source.names != self._chosen.names]
        sources = [*filter(None, [self._chosen]), *self._stopped, *usual]
        self.corpora.show(sources, chosen or (self.corpora.source.names if self.corpora.source else None))

    def _find_stopped_runs(self, offer: bool = False) -> None:
        def found(stopped: list[Source]) -> None:
            if stopped != self._stopped:
                self._stopped = stopped
                is_untouched = not (self._was_named or self.state.opened.opening) and self.corpora.highlighted == 1
                self._list(stopped[0].names if stopped and offer and is_untouched else None)

        self._finder.start(lambda: stopped_runs(self.state.runs), found)

    def choose(self, names: tuple[str, ...], choices: dict[str, Any] | None = None) -> None:
        """Select a corpus, and perhaps fill the form. The question is then answered, so single keys work."""
        self._select(names)
        if not self.form.display:
            self.presets.focus()
        if choices is not None:
            self.form.load(choices)

    def _select(self, names: tuple[str, ...]) -> None:
        self._was_named = True
        if names and not (len(names) == 1 and names[0] in samples()):
            self._chosen = source_of(names)
        self._list(names)
        self.box.put("")

    def _plan(self, source: Source) -> "Plan":
        return plan_for(source, dict(self.form.choices), self._going_on_from)

    @on(OptionList.OptionHighlighted)
    @on(Input.Changed)
    def _follow_source(self) -> None:
        source, earlier = self.question.source, self._previewed
        if not (source and earlier and source.names == earlier.names):
            self.presets.show(self.presets.preset, {})
            self.panel.say(Text(), source.label if source and source.kind not in _ADVICE else "")
            self._update_preview()

    def on_descendant_blur(self, event: events.DescendantBlur) -> None:
        if event.widget is self.box and self.box.value and self.focused and not self.preview and not self._share_read:
            self._update_preview()

    @on(PresetRow.Chosen)
    def _take_preset(self, event: PresetRow.Chosen) -> None:
        self.form.load({**self.form.choices, "preset": event.preset})

    @on(SettingsForm.Changed)
    def _update_preview(self) -> None:
        source = self._previewed = self.question.source
        self.preview = self._share_read = None
        self._reader.cancel()
        self.presets.show(self.form.choices.get("preset", Settings.preset))
        changed = listed([name.replace("_", "-") for name in self.form.choices if name != "preset"], 3)
        self.query_one("#effort").border_subtitle = plain(
            f"you set {changed} · " * bool(changed) + "ctrl+s: more settings"
        )
        if self.form.errors:
            self._show_problem(next(iter(self.form.errors.values())))
        elif source is None:
            goes_on = self.box.matches(self.box.value)
            self._say("Keep typing, or choose with the arrows." if goes_on else self._not_found(), _WHAT_IS_READ)
            self._guess_settings(None, _SMALL_TEXT)
        elif source.kind in _ADVICE:
            self._say(_ADVICE[source.kind])
        else:
            is_passing = source.section == "Typed" and self.box.has_focus and not self.box.is_pasted
            work = partial(self._read, source, is_passing)
            self._reader.start(work, self._show_preview, lambda error: self._show_problem(explain(error)))

    def _not_found(self) -> str:
        return f"There is no file or folder called {typed_paths.cleaned(self.box.value)[:200]}."

    def _guess_settings(self, source: Source | None, tokens: int) -> None:
        sample = samples().get(source.names[0]) if source else None
        with suppress(W2VError):  # the preview reports it
            settings = resolve({**(sample.settings if sample else {}), **self.form.choices}, tokens)
            self._head_start.aim_at(settings)

    def _read(self, source: Source, is_passing: bool) -> "Preview | str":
        """A folder that may be only on the way to the one that is meant is not read unless it is small."""

        def progress(share: float) -> None:
            self._reader.check()
            self._share_read = share

        time.sleep(_PAUSE_SECONDS * is_passing)
        self._reader.check()
        is_own = Path(source.names[0]).is_absolute() and source.kind == "corpus"
        size = typed_paths.size_if_few(source.names) if is_own else None
        if is_passing and is_own and (size is None or size > _MOST_READ_UNASKED):
            return "Enter trains on all the text in it, and Tab checks it first. Or keep typing."
        if source.section == "Typed" and holds_model(source):
            return "This holds word vectors that are already trained. Enter opens it in Explore."
        progress(0)
        self.call_later(self._guess_settings, source, int(size / _BYTES_A_TOKEN) if size else _SMALL_TEXT)
        from w2vtui.pipeline.preview import preview

        return preview(self._plan(source), progress)

    def poll(self) -> None:
        if self._reader.is_busy and (share := self._share_read) is not None:
            self._show_cost(plain(f"Reading… {share:.0%}" if share else "Reading…", palette(self).muted))

    def _show_preview(self, preview: "Preview | str") -> None:
        if isinstance(preview, str):
            self._say(preview)
            return
        self.preview, colours = preview, palette(self)
        self.form.show_resolved(preview.settings)
        self.presets.show(preview.settings.preset, preview.preset_seconds)
        self.panel.show(preview)
        if preview.refusal:
            self._show_cost(plain("✗ This cannot be trained as it is.", colours.bad))
            return
        self._head_start.aim_at(preview.settings, preview.windows)
        resumes = self._previewed is not None and self._previewed.kind == "stopped"
        lead = "Enter resumes · " if resumes else "Going on from the open model · " if self._going_on_from else ""
        self._show_cost(plain(lead, colours.accent) + cost_line(preview, colours))

    def _say(self, advice: str, more: str = "") -> None:
        self.panel.say(lines(plain(advice), Text(), plain(more, palette(self).muted)))
        self._show_cost(Text())

    def _show_problem(self, problem: str) -> None:
        """In a place of its own size, so that nothing moves."""
        self.panel.say(problem_text(problem, palette(self)))
        self._show_cost(plain("✗ This cannot be trained as it is.", palette(self).bad))

    def _show_cost(self, text: Text) -> None:
        self.query_one("#cost", Static).update(text, layout=False)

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
            offer_downloads(self)
        elif problem := next(iter(self.form.errors.values()), self.preview.refusal if self.preview else ""):
            notify(self, problem, "error")
        else:
            opens = source.section == "Typed"
            self.background.start(
                lambda: None if opens and holds_model(source) else self._plan(source), partial(self._start, source)
            )

    def _start(self, source: Source, plan: "Plan | None") -> None:
        if plan is None:
            self.box.put("")
            self.request(requests.Open(source.names[0]))
            return
        if source.kind == "corpus" and len(source.names) == 1 and Path(source.names[0]).is_absolute():
            remember_latest("corpora", source.names[0], 6)
        if source.section == "Typed":  # the box is empty again, so the page keys work on coming back
            self._select(source.names)
        self.request(requests.Train(plan))

    def on_paste(self, event: events.Paste) -> None:
        self.action_type_path()
        self.box.paste(event.text)

    def action_type_path(self) -> None:
        self._show_form(False)
        self.box.focus()

    def action_move(self, step: int) -> None:
        if self.corpora.display:
            (self.corpora.action_cursor_down if step > 0 else self.corpora.action_cursor_up)()

    def action_preset(self, step: int) -> None:
        self.presets.action_turn(step)

    def _show_form(self, show: bool) -> None:
        self.form.display, self.question.display = show, not show
        self.panel.set_class(show, "small")

    async def action_settings(self, show: bool | None = None) -> None:
        if not self.form.display if show is None else show:
            self._show_form(True)
            await self.form.enter()
        else:
            self._show_form(False)
            self.presets.focus()

    def action_leave(self) -> None:
        """From a field to the single keys, and from there out of the settings."""
        if self.focused is self.presets or not isinstance(self.focused, Input):
            self._show_form(False)
        self.presets.focus()

    def action_choose_parent(self) -> None:
        embedding = self.state.opened.embedding
        if not (self._going_on_from or embedding):
            notify(self, "Open a model or a vector file first. Then f makes new runs go on from it.")
        is_chosen = embedding and not self._going_on_from
        self._going_on_from = Parent(embedding.model, self.state.opened.path) if embedding and is_chosen else None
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

        if (source := self.question.source) and source.kind == "corpus":
            self.app.push_screen(CorpusDocumentsPage(self._plan(source).read_text))

    def action_reset(self) -> None:
        self.form.load({})

    def action_sweep(self) -> None:
        from w2vtui.tui.screens.sweep import ask_for_sweep

        if (source := self.question.source) and source.kind == "corpus":
            ask_for_sweep(self, source.names, dict(self.form.choices))
