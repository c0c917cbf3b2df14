"""Setup: choose a text, see what it will cost, and train."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, Vertical
from textual.widgets import Button, Input, Static

from w2vtui.corpus.samples import samples
from w2vtui.display import byte_size
from w2vtui.errors import W2VError
from w2vtui.files.catalog import CATALOG, Download
from w2vtui.files.preferences import remember_latest
from w2vtui.presets import resolve
from w2vtui.tui import requests
from w2vtui.tui.background import Background, exchange, in_background, notify
from w2vtui.tui.dialogs.questions import pick
from w2vtui.tui.keys import entry, key
from w2vtui.tui.screens.setup_preview import Parent, PreviewingPage, is_model
from w2vtui.tui.screens.shared_actions import download
from w2vtui.tui.state.run_controller import RunController
from w2vtui.tui.text import content
from w2vtui.tui.widgets.settings_form import PresetRow
from w2vtui.tui.widgets.text_chooser import TextChoice, choice_of, usual_choices

if TYPE_CHECKING:
    from w2vtui.corpus.documents import Documents
    from w2vtui.corpus.noticing import Noticed

_OF_DOCUMENTS = ("fields_from", "metadata", "where")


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


class SetupPage(PreviewingPage):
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
        self.corpora = self.question.corpora
        self._finder = Background(self)
        self._chosen: TextChoice | None = None
        self._stopped: list[TextChoice] = []
        self._was_named = False
        self._offered_fields_for: tuple[str, ...] = ()  # a text for which the user has answered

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
            self._picked = {}
            if source := self.question.source:
                self._tie_fields_to(source)

    def _select(self, names: tuple[str, ...]) -> None:
        self._was_named = True
        if names and not (len(names) == 1 and names[0] in samples()):
            self._chosen = choice_of(names)
        self._list(names)
        self.box.put("")

    @on(PresetRow.Chosen)
    def _take_preset(self, event: PresetRow.Chosen) -> None:
        self.form.load({**self.form.choices, "preset": event.preset})

    def action_read_as_text(self) -> None:
        rules = filter(None, [self.form.choices.get("read_as"), *self._offered_rules])
        if source := self._previewed:
            self._pick_for(source, read_as=",".join(rules))

    def _show_parent(self) -> None:
        line = self.query_one("#parent", Static)
        line.display = bool(self.check_action("choose_parent", ()))
        path = self._going_on_from.path if self._going_on_from else self.state.opened.path
        name = path.stem if path else "the open model"
        if self._going_on_from:
            line.update(content(f"[x] Go on from {name}, keeping what it has learned", "bold $text-accent"))
        else:
            line.update(content(f"[ ] Go on from {name}") + content("  Space, before you type", "$foreground 75%"))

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
        if source.section == "Typed" and await in_background(self, lambda: is_model(source)):
            self.box.put("")
            self.request(requests.Open(source.names[0]))
            return
        await self._offer_fields(source)
        self._tie_fields_to(source)
        plan = await in_background(self, lambda: self._plan(source))
        if source.kind == "corpus" and len(source.names) == 1 and Path(source.names[0]).is_absolute():
            remember_latest("corpora", source.names[0], 6)
        if source.section == "Typed":  # the box is empty again, so the page keys work on coming back
            self._select(source.names)
        self.request(requests.Train(plan))

    def _notice_unread(self, source: TextChoice) -> "Noticed | None":
        """For an Enter that comes before the preview."""
        from w2vtui.corpus.noticing import notice_fields, unread_files

        with suppress(W2VError):  # the run reports it
            settings = resolve(self._plan(source).all_choices())
            return notice_fields(unread_files(source.names, settings), source.names, settings)
        return None

    async def _offer_fields(self, source: TextChoice) -> None:
        if (
            source.kind != "corpus"
            or source.names == self._offered_fields_for
            or not Path(source.names[0]).is_absolute()
        ):
            return
        preview = self.preview
        if noticed := preview.noticed if preview else await in_background(self, lambda: self._notice_unread(source)):
            from w2vtui.tui.dialogs.fields import OfferFields

            match await OfferFields(noticed).reply():
                case "with":
                    self._pick_for(source, **{noticed.setting: noticed.value})
                case "without":
                    self._offered_fields_for = source.names
                case _:
                    await self._ask_for_fields(source, noticed)

    def _tie_fields_to(self, source: TextChoice) -> None:
        """Fields and conditions mean nothing for another text, so they go when one is chosen."""
        self._picked_for = source.names
        self._picked |= {name: value for name, value in self.form.choices.items() if name in _OF_DOCUMENTS}

    @exchange
    async def _choose_column(self, source: TextChoice) -> None:
        column = await pick("Which column holds the text?", {name: name for name in self._columns})
        self._pick_for(source, text_column=column)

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
        if source := self._previewed:
            await self._ask_for_fields(source, self.preview.noticed if self.preview else None)

    async def _ask_for_fields(self, source: TextChoice, noticed: "Noticed | None") -> None:
        from w2vtui.analysis.study import Scope
        from w2vtui.corpus.selection import documents_of
        from w2vtui.tui.dialogs.fields import ScopeForm

        plan = self._plan(source)
        chosen = {name: self.form.choices.get(name, "") for name in _OF_DOCUMENTS}
        fields = self.preview.census.fields if self.preview else []
        if noticed and not fields:
            chosen[noticed.setting] = noticed.value

        def try_out(scope: Scope) -> "tuple[Documents, list[str]]":
            return documents_of(*replace(plan, choices={**plan.choices, **vars(scope)}).read_text())

        scope = (await ScopeForm(Scope(**chosen), fields, try_out).reply()).scope
        self._offered_fields_for = source.names
        self.form.load({name: value for name, value in (self.form.choices | vars(scope)).items() if value != ""})
        self._tie_fields_to(source)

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
