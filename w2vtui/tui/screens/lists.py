"""Building a list of words from suggestions."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input, Static

from w2vtui.analysis.list_drafts import ListDraft, suggest
from w2vtui.display import counted, listed, short_number
from w2vtui.errors import W2VError, explain
from w2vtui.lists import saved_lists
from w2vtui.lists.list_text import KeptList
from w2vtui.results.table import Table
from w2vtui.tui import requests
from w2vtui.tui.background import exchange, notifying_refusals
from w2vtui.tui.dialogs.questions import ask, confirm
from w2vtui.tui.keys import entry, key
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.text import content
from w2vtui.tui.widgets.results import Cell, ResultTable
from w2vtui.vectors.query_syntax import word_list

_SUGGESTED = 50


class ListsPage(SidePage):
    HELP = """
Type a few words that belong together, then accept (y) or reject (n) each suggestion. The suggestions move towards \
what you accept and away from what you reject. Tab moves to the members and the rejected words, where d takes one out. \
Enter on the members asks for the list on Explore.

Every change is saved at once, as plain text. In a query, write @ and the list's name wherever a word may stand. In \
the box here, @ and a list's name or a file's path adds its words.
"""
    DEFAULT_CSS = """
    ListsPage #list-status { height: auto; min-height: 1; max-height: 3; padding: 0 2; }
    ListsPage #suggested, ListsPage #saved { width: 1fr; overflow-x: hidden; }
    ListsPage #decided { width: 35%; max-width: 44; }
    ListsPage #decided ResultTable { overflow-x: hidden; }
    ListsPage #rejected { max-height: 35%; }
    """
    AUTO_FOCUS = None
    BINDINGS: ClassVar[list[BindingType]] = [
        key("accept", "accept", "Accept", "Put the selected word in the list"),
        key("reject", "reject", "Reject", "Keep the selected word out, and suggest fewer like it"),
        key("delete", "remove", "Delete", "Take out a member or a rejected word, or delete a saved list"),
        key("undo", "undo", "Undo", "Undo the last change"),
        key("add", "add", "Add", "Type words to add"),
        key("edit", "name", "Edit name", "Save the list under a name of your own"),
        key("back", "overview", "Back to lists", "Open another list, or start a new one"),
        entry("explore", "Explore the list", "Ask for the list on Explore"),
        Binding("down", "leave_box", "List", key_display="↓", priority=True),
    ]

    def __init__(self, matrix: str | None = None, seeds: Sequence[str] = ()) -> None:
        super().__init__(matrix)
        self.box = Input(compact=True, classes="panel search")
        self.saved = ResultTable("Saved lists", "saved", elastic=2)
        self.suggested = ResultTable("Suggested", "suggested", elastic=3)
        self.members = ResultTable("Members", "accepted", elastic=0)
        self.rejected = ResultTable("Rejected", "rejected", elastic=0)
        self.members.show_header = self.rejected.show_header = False
        self.draft: ListDraft | None = None
        self._seeds = list(seeds)
        self._doubted = ""  # typed words with an unknown one among them, which a second Enter adds

    def body(self) -> ComposeResult:
        yield self.box
        yield Static(id="list-status")
        with Horizontal():
            yield self.saved
            yield self.suggested
            with Vertical(id="decided"):
                yield self.members
                yield self.rejected

    def on_mount(self) -> None:
        self.action_overview()
        with notifying_refusals(self):
            if self._seeds and not self._opens_saved(self._seeds):
                self._open(ListDraft(self.inputs, seeds=tuple(self._expanded(self._seeds))))

    def _say(self, text: str, is_problem: bool = False) -> None:
        self.query_one("#list-status", Static).update(
            content(text, "$text-warning" if is_problem else "$foreground 75%")
        )

    def _open(self, draft: ListDraft | None) -> None:
        self.draft = draft
        self.background.cancel()
        self.box.clear()
        self.suggested.empty("Suggested")
        self.saved.display = draft is None
        self.suggested.display = self.query_one("#decided").display = draft is not None
        self.box.placeholder = (
            "More words: ↑ or a comes here" if draft else "a few words that belong together: anger, rage, fury"
        )
        self._show()
        (self.suggested if draft else self.box).focus()
        self.refresh_bindings()

    def action_overview(self) -> None:
        self._open(None)

    def _show(self) -> None:
        if self.draft:
            self._show_draft(self.draft)
            return
        if not (table := saved_lists.overview()).rows:
            sentence = "A list gathers the words of one theme, to ask about them together."
            self.saved.say(sentence, "Saved lists", "Type a few that belong together, and press Enter.")
            self._say("")
            return

        def cells(row: tuple[Any, ...]) -> list[Cell]:
            name, size, begins, _ = row
            return [content(f"@{name}", "bold"), Text(str(size or 0), justify="right"), content(begins)]

        self.saved.show(table, headings=table.columns[:3], cells=cells)
        self._say("Type a few words and press Enter to start a list, or ↓ to open one.")

    def _label(self, word: str, style: str = "") -> Content:
        return content(self.embedding.vocabulary.label(word), style)

    def _show_draft(self, draft: ListDraft) -> None:
        kept = draft.kept

        def cells(row: tuple[str]) -> list[Content]:
            (word,) = row
            remark = " (no vector)" if self.embedding.lexicon.find(word) is None else ""
            return [self._label(word) + content(remark, "$text-warning")]

        for panel, title, words in (
            (self.members, f"@{draft.name}" if draft.name else "Members", kept.words),
            (self.rejected, "Rejected", kept.rejected),
        ):
            table = Table(("word",), [(word,) for word in reversed(words)])  # the latest is in view
            panel.show(table, f"{title} · {len(words):,}", cells=cells, keep_place=True)
        # Until the new ranking comes, a second key must not fall on the word that the first decided.
        undecided = [row for row in self.suggested.table.rows if row[0] not in kept.words + kept.rejected]
        self._show_suggested(Table(self.suggested.table.columns, undecided))
        if kept.words:
            saved = f"Saved as @{draft.name}; e renames it. " if draft.name else ""
            self._say(f"{saved}Does it belong? Press y or n.")
            self.background.start(lambda: suggest(self.vectors(), kept, _SUGGESTED), self._show_suggested, self._refuse)
        else:
            self.background.cancel()
            self._refuse(W2VError("The list is empty; press a to add a word."))

    def _show_suggested(self, table: Table) -> None:
        def cells(row: tuple[Any, ...]) -> list[Cell]:
            word, fit, count, nearest = row
            seen = "" if count is None else short_number(count)
            figures = [Text(text, justify="right") for text in (f"{fit:.2f}", seen)]
            return [self._label(word), *figures, self._label(nearest, "$foreground 75%")]

        self.suggested.show(table, None, ("word", "fit", "seen", "nearest to"), cells, keep_place=True)
        self.suggested.border_subtitle = "fit: similarity to the whole list"

    def _refuse(self, error: Exception) -> None:
        self.suggested.empty("Suggested")
        self._say(explain(error), is_problem=True)

    def _opens_saved(self, words: list[str]) -> bool:
        is_saved = len(words) == 1 and self.embedding.lexicon.is_list(words[0]) and saved_lists.saved_path(words[0])
        if is_saved:
            self._open(ListDraft(self.inputs, words[0][1:]))
        return bool(is_saved)

    def _expanded(self, typed: list[str]) -> list[str]:
        is_list = self.embedding.lexicon.is_list
        return [word for part in typed for word in (saved_lists.read_list(part) if is_list(part) else [part]) if word]

    @on(Input.Submitted)
    def _add_typed(self) -> None:
        text = self.box.value
        typed = word_list(text)
        try:
            if typed and (self.draft or not self._opens_saved(typed)):
                words = self._expanded(typed)
                if text != self._doubted:
                    self._doubt(text, typed)
                draft = self.draft or ListDraft(self.inputs)
                draft.change(lambda kept: kept.accepting(words))
                self._open(draft)
        except W2VError as error:
            self._say(str(error), is_problem=True)
        else:
            self.action_leave_box()

    def _doubt(self, text: str, typed: list[str]) -> None:
        """Refuse an unknown word once. It is most often a slip, but a rare one can still be counted in the text."""
        lexicon = self.embedding.lexicon
        if unknown := [word for word in typed if lexicon.find(word) is None and not lexicon.is_list(word)]:
            try:
                lexicon.row(unknown[0])
            except W2VError as error:
                if lexicon.is_mistyped_list(unknown[0]):
                    raise
                self._doubted = text
                advice = error.remedy if " " not in unknown[0] else ""
                raise W2VError(
                    f"{error.cause} {advice}".strip(), f"Enter again adds {listed(unknown)} anyway."
                ) from None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        focused = self.focused
        is_open = self.draft is not None
        applies = {
            "accept": focused in (self.suggested, self.rejected),
            "reject": focused in (self.suggested, self.members),
            "remove": focused in (self.members, self.rejected, self.saved),
            "explore": is_open or focused is self.saved,
            "leave_box": focused is self.box,
            **dict.fromkeys(("undo", "name", "overview"), is_open),
        }
        return applies.get(action, super().check_action(action, parameters))

    def _decide(self, how: Callable[[KeptList, list[str]], KeptList]) -> None:
        if self.draft and isinstance(self.focused, ResultTable) and (row := self.focused.current):
            with notifying_refusals(self):
                self.draft.change(lambda kept: how(kept, [row[0]]))
                self._show()

    def action_accept(self) -> None:
        self._decide(KeptList.accepting)

    def action_reject(self) -> None:
        self._decide(KeptList.rejecting)

    def action_remove(self) -> None:
        if self.draft:
            self._decide(KeptList.without)
        elif row := self.saved.current:
            self._delete(*row[:2])

    @exchange
    async def _delete(self, name: str, size: int | None) -> None:
        if await confirm("Delete a list", f"Delete @{name}, of {counted(size or 0, 'word')}?", "Delete", risky=True):
            saved_lists.delete_list(name)
            self._show()

    def action_undo(self) -> None:
        if self.draft and self.draft.earlier:
            with notifying_refusals(self):
                self.draft.undo()
                self._show()
        else:
            self._say("There is nothing to undo.")

    @on(ResultTable.RowSelected, "#saved")
    def _open_selected(self) -> None:
        if row := self.saved.current:
            with notifying_refusals(self):
                self._open(ListDraft(self.inputs, row[0]))

    @exchange
    async def action_name(self) -> None:
        if (draft := self.draft) is None:
            return
        suggestion = draft.name or saved_lists.unused_name((*draft.kept.words, "")[0])
        name = saved_lists.checked_name(await ask("Name the list", "Name", suggestion, saved_lists.checked_name))
        is_free = saved_lists.saved_path(name) in (None, saved_lists.saved_path(draft.name))
        if is_free or await confirm("Name the list", f"There is already a list @{name}. Replace it?", "Replace", True):
            draft.rename(name)
            self._show()

    @on(ResultTable.RowSelected, "#accepted")
    def action_explore(self) -> None:
        with notifying_refusals(self):
            if self.draft and not self.draft.name:
                self.draft.change(lambda kept: kept)
            if name := self.draft.name if self.draft else (self.saved.current or [""])[0]:
                self.request(requests.Explore(f"@{name}"))

    @on(ResultTable.Left)
    def action_add(self) -> None:
        self.box.focus()

    def action_leave_box(self) -> None:
        if self.draft or self.saved.table.rows:
            (self.suggested if self.draft else self.saved).focus()

    def action_leave(self) -> None:
        if self.draft and self.focused is self.box:
            self.action_leave_box()
        else:
            super().action_leave()
