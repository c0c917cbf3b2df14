"""Setup: choose a corpus and settings, and see what they will cost."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Button, Input, OptionList, Static

from w2vtui.corpus.samples import samples
from w2vtui.errors import W2VError, explain
from w2vtui.files.catalog import CATALOG
from w2vtui.files.preferences import recall_list, remember_latest
from w2vtui.presets import resolve
from w2vtui.tui import requests
from w2vtui.tui.background import Background, notify
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.shared_actions import download
from w2vtui.tui.text import lines, palette, plain
from w2vtui.tui.widgets.corpus_list import CorpusList, Source, recent
from w2vtui.tui.widgets.preview_panel import PreviewPanel, cost_line
from w2vtui.tui.widgets.settings_form import Field, SettingsForm

if TYPE_CHECKING:
    from w2vtui.pipeline.plan import Plan
    from w2vtui.pipeline.preview import Preview
    from w2vtui.vectors.embedding import Embedding


class SetupPage(Page):
    HELP = """
Choose a corpus and press Enter. Tab moves to the settings.

A setting that you leave alone follows the preset, which fits itself to the corpus's size. Empty a field to hand it \
back. The preview is a check of the reading: what was read, what was left out, and the first sentences, which no \
window crosses. Press c to give the documents fields and choose among them.
"""
    AUTO_FOCUS = "CorpusList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "train", "Train", tooltip="Train on the chosen corpus"),
        Binding("o", "app.open_file", "Open file", tooltip="Open a corpus, a model or a vector file"),
        Binding("d", "open_folder", "Open folder", tooltip="Open a folder of texts"),
        Binding("c", "documents", "Documents", tooltip="List the documents, give them fields, or train on only some"),
        Binding("f", "choose_parent", "Go on from", show=False, tooltip="Go on from the open model, or stop doing so"),
        Binding("w", "sweep", "Sweep", show=False, tooltip="Try variations of these settings, and rank them"),
        Binding("r", "reset", "Reset", show=False, tooltip="Hand every setting back to the preset"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.corpora, self.form, self.panel = CorpusList(), SettingsForm(), PreviewPanel()
        self.preview: Preview | None = None
        self._reader = Background(self)
        self._share_read = 0.0
        self._chosen: Source | None = None
        self._stopped: list[Source] = []
        self._going_on_from: tuple[Embedding, Path | None] | None = None
        self._was_named = False

    def body(self) -> ComposeResult:
        with Horizontal():
            with Vertical(id="corpus-side"):
                yield self.corpora
                yield self.panel
            with Vertical(id="form-side"):
                yield self.form
                yield Static(id="hint")
        with Horizontal(id="cost-bar"):
            yield Static(id="cost")
            yield Button("Train ⏎", "primary", compact=True)

    def on_mount(self) -> None:
        self.query_one(Button).can_focus = False
        self._list()
        self.call_after_refresh(self._find_stopped_runs, offer=True)

    def on_screen_resume(self) -> None:
        if self.state.runs.run and not self.background.is_busy:
            self._find_stopped_runs()

    def redraw(self) -> None:
        self._list()

    def _list(self, chosen: tuple[str, ...] | None = None) -> None:
        own = [recent(path) for path in recall_list("corpora") if Path(path).exists()]
        listed = [source for source in own if not self._chosen or source.names != self._chosen.names]
        shipped = [
            Source("Samples", name, (name,), "synthetic · " * sample.synthetic + sample.description)
            for name, sample in samples().items()
        ]
        offered = [
            Source(
                "Download" if entry.kind == "corpus" else "Pretrained vectors",
                name,
                (name,),
                "downloaded" if entry.is_here else entry.summary(),
                "corpus" if entry.is_here and entry.kind == "corpus" else "download",
            )
            for name, entry in CATALOG.items()
            if entry.kind != "questions"
        ]
        sources = [*filter(None, [self._chosen]), *self._stopped, *listed, *shipped, *offered]
        self.corpora.show(sources, chosen or (self.corpora.source.names if self.corpora.source else None))

    def _find_stopped_runs(self, offer: bool = False) -> None:
        def find() -> list[Source]:
            from w2vtui.experiments.run_index import entries

            live = self.state.runs.run.plan.output if self.state.runs.run and self.state.runs.is_training else None
            stopped = [entry for entry in entries() if not entry.record.progress.complete and entry.output != live]
            return [
                Source(
                    "Unfinished", entry.name, (str(entry.path),), f"{entry.record.progress.share:.0%} done", "stopped"
                )
                for entry in stopped[:5]
            ]

        def found(stopped: list[Source]) -> None:
            if stopped != self._stopped:
                self._stopped = stopped
                is_untouched = not (self._was_named or self.state.opened.opening) and self.corpora.highlighted == 1
                self._list(stopped[0].names if stopped and offer and is_untouched else None)

        self.background.start(find, found)

    def choose(self, names: tuple[str, ...], choices: dict[str, Any] | None = None) -> None:
        """Select a corpus, and perhaps fill the form."""
        self._was_named = True
        if names and not (len(names) == 1 and (names[0] in samples() or names[0] in CATALOG)):
            first = recent(names[0], "Chosen")
            self._chosen = first if len(names) == 1 else Source("Chosen", f"{first.label} and more", names)
        self._list(names)
        if choices is not None:
            self.form.load(choices)

    def _plan(self, source: Source) -> "Plan":
        """May be slow, so it is called in the background."""
        from w2vtui.pipeline.continuation import parent_flags
        from w2vtui.pipeline.plan import Plan, resuming
        from w2vtui.settings import RESUMABLE
        from w2vtui.storage.model_file import read_model
        from w2vtui.storage.paths import finished_path

        if source.kind == "stopped":
            path = Path(source.names[0])
            choices = {name: value for name, value in self.form.choices.items() if name in RESUMABLE}
            return resuming(read_model(path), finished_path(path), choices)
        if not (parent := self._going_on_from):
            return Plan(source.names, dict(self.form.choices))
        model = parent[0].model
        return Plan(source.names, dict(self.form.choices), parent=model, parent_flags=parent_flags(model, parent[1]))

    @on(OptionList.OptionHighlighted)
    @on(SettingsForm.Changed)
    def _update_preview(self) -> None:
        self._show_hint()
        source, self.preview = self.corpora.source, None
        self._reader.cancel()
        if self.form.errors:
            self._show_cost(plain(f"✗ {next(iter(self.form.errors.values()))}", palette(self).bad))
        elif source and source.kind == "download":
            entry = CATALOG[source.label]
            self.panel.say(source.label, lines(plain(f"{entry.summary()}."), plain(entry.url, palette(self).muted)))
            self._show_cost(plain("Enter opens it." if entry.is_here else "Enter downloads it, after asking.", "bold"))
        elif source:
            self._share_read = 0.0
            self._show_first_guess(source)
            self.call_after_refresh(
                self._reader.start, lambda: self._read(source), self._show_preview, self._show_failure
            )

    def _show_first_guess(self, source: Source) -> None:
        sample = samples().get(source.names[0])
        if source.label != self.panel.subject:
            self.panel.say(source.label, plain(sample.description if sample else source.names[0]))
            with suppress(W2VError):  # the preview reports it
                self.form.show_resolved(resolve({**(sample.settings if sample else {}), **self.form.choices}))

    def _read(self, source: Source) -> "Preview":
        from w2vtui.pipeline.preview import preview

        def progress(share: float) -> None:
            self._share_read = share
            self._reader.check()

        return preview(self._plan(source), progress)

    def poll(self) -> None:
        if self._reader.is_busy:
            self._show_cost(
                plain(f"Reading… {self._share_read:.0%}" if self._share_read else "Reading…", palette(self).muted)
            )

    def _show_preview(self, preview: "Preview") -> None:
        self.preview, source = preview, self.corpora.source
        self.form.show_resolved(preview.settings)
        self.panel.show(preview)
        resumes = source is not None and source.kind == "stopped"
        lead = (
            "Enter resumes this run · " if resumes else "Going on from the open model · " if self._going_on_from else ""
        )
        self._show_cost(plain(lead, palette(self).accent) + cost_line(preview, palette(self)))

    def _show_failure(self, error: Exception) -> None:
        self.panel.say(self.panel.subject, plain(explain(error), palette(self).bad))
        self._show_cost(plain(f"✗ {explain(error)}", palette(self).bad))

    def _show_cost(self, text: Text) -> None:
        self.query_one("#cost", Static).update(text)

    def on_descendant_focus(self) -> None:
        self._show_hint()

    def _show_hint(self) -> None:
        field = self.focused.parent if self.focused else None
        hint = self.form.hint(field.setting) if isinstance(field, Field) else "Tab moves to the settings."
        self.query_one("#hint", Static).update(plain(hint))

    @on(Input.Submitted)
    @on(Button.Pressed)
    def action_train(self) -> None:
        source = self.corpora.source
        if opening := self.state.opened.opening:  # the selection is not yet what the user named
            notify(self, f"{opening} is still being opened.")
        elif problem := next(iter(self.form.errors.values()), self.preview.refusal if self.preview else ""):
            notify(self, problem, "error")
        elif source and source.kind == "download":
            download(self, CATALOG[source.label], lambda: self.request(requests.Open(source.label)))
        elif source:
            if source.kind == "corpus" and len(source.names) == 1 and Path(source.names[0]).is_absolute():
                remember_latest("corpora", source.names[0], 6)
            parent_path = self._going_on_from[1] if self._going_on_from else None
            self.background.start(
                lambda: self._plan(source), lambda plan: self.request(requests.Train(plan, parent_path))
            )

    def action_open_folder(self) -> None:
        from w2vtui.tui.dialogs.pickers import FolderPicker, pick

        pick(self.app, FolderPicker("Open a folder of texts"), lambda path: self.choose((str(path),)))

    def action_choose_parent(self) -> None:
        embedding = self.state.opened.embedding
        if not (self._going_on_from or embedding):
            notify(self, "Open a model or a vector file first (o). Then f makes new runs go on from it.")
        self._going_on_from = (embedding, self.state.opened.path) if embedding and not self._going_on_from else None
        self._update_preview()

    def action_documents(self) -> None:
        from w2vtui.tui.screens.choosing_documents import offer_documents_menu

        if (source := self.corpora.source) and source.kind == "corpus":
            offer_documents_menu(
                self.app, self.form, self.preview.census if self.preview else None, lambda: self._plan(source)
            )

    def action_reset(self) -> None:
        self.form.load({})

    def action_sweep(self) -> None:
        from w2vtui.tui.screens.sweep import ask_for_sweep

        if (source := self.corpora.source) and source.kind == "corpus":
            ask_for_sweep(self, source.names, dict(self.form.choices))
