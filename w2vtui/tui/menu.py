"""The menu and the help. Both are made from the bindings that run the actions, so they cannot differ from them."""

import inspect
import textwrap
from collections.abc import Callable, Iterator
from functools import partial
from typing import ClassVar, NamedTuple

from textual import actions
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Static

from w2vtui.tui import keys
from w2vtui.tui.dialogs.base import Dialog
from w2vtui.tui.dialogs.questions import Pick, Row
from w2vtui.tui.panel_results import is_showing
from w2vtui.tui.screens.page import Page
from w2vtui.tui.text import content

_HELP_WIDTH = 84  # as in app.tcss
_FIRST = (keys.KEYS["fields"], keys.KEYS["save"])  # most analyses need fields, and every one ends in saving


class MenuEntry(NamedTuple):
    row: Row
    run: Callable[[], object]
    is_first: bool = False


def _declared(owner: DOMNode) -> list[Binding]:
    """This project's bindings that have a line of help."""
    ours = [kind for kind in type(owner).__mro__ if kind.__module__.startswith("w2vtui.")]
    return [binding for kind in ours for binding in vars(kind).get("BINDINGS", []) if binding.tooltip]


def _applies(owner: DOMNode, binding: Binding) -> bool:
    namespace, action, parameters = actions.parse(binding.action)
    target = owner.screen if namespace == "screen" else owner.app if namespace == "app" else owner
    return bool(target.check_action(action, parameters))


def _analyses(page: Page) -> Iterator[MenuEntry]:
    app, opened = page.app, page.state.opened
    if opened.embedding:
        from w2vtui.tui.screens.analyses import Analysis, analyses

        def show(analysis: Analysis) -> None:
            """Over this page, so that Esc comes back; but none is open twice."""
            if earlier := next((screen for screen in app.screen_stack if screen.title == analysis.name), None):
                earlier.pop_until_active()
            else:
                new = analysis.page(page.matrix)
                new.title = analysis.name
                app.push_screen(new)

        for analysis in analyses(opened.has_text):
            yield MenuEntry(Row(analysis.name, analysis.help), partial(show, analysis))


def menu_entries(page: Page) -> list[MenuEntry]:
    """What applies just now. Of two that share a name or a key, the one nearer to the focus has it."""
    route = list((page.focused or page).ancestors_with_self)[:-1]
    panels = [widget for widget in page.query("*") if _declared(widget) and is_showing(widget)]
    analyses = {entry.row.name: entry for entry in _analyses(page)}
    entries = dict(analyses) if page.app.current_mode == "explore" and len(page.app.screen_stack) == 1 else {}
    taken = {"enter"}  # which chooses in the menu
    for owner in dict.fromkeys([*route, *panels, page.app]):
        for binding in _declared(owner):
            if binding.description not in entries and not keys.only_moves(binding) and _applies(owner, binding):
                key = keys.shown(binding)
                row = Row(binding.description, binding.tooltip, "" if key in taken else key)
                run = partial(page.app.run_action, binding.action, owner)
                entries[row.name] = MenuEntry(row, run, binding.key in _FIRST)
                taken.add(key)
    others = [entry for name, entry in analyses.items() if name not in entries]  # away from Explore, they come last
    return sorted([*entries.values(), *others], key=lambda entry: not entry.is_first)


class Menu(Pick):
    """A list that is wide enough for each entry's help."""


async def open_menu(page: Page) -> None:
    entries = menu_entries(page)
    chosen = entries[await Menu("Menu", [entry.row for entry in entries]).reply()]

    async def run() -> None:
        if inspect.isawaitable(outcome := chosen.run()):
            await outcome

    page.app.call_later(run)  # as its key would be


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,question_mark", "dismiss", "Close")]

    def __init__(self, page: Page) -> None:
        super().__init__("Help")
        self._about = page.about().strip()
        self._sections = {
            **page.examples(),
            "Keys here": self._keys_of(page, *page.query("*")),
            "Everywhere": self._keys_of(page.app),
        }

    @staticmethod
    def _keys_of(*owners: DOMNode) -> list[tuple[str, str]]:
        """Of two owners that have a key, the first."""
        first: dict[str, DOMNode] = {}
        return [
            (key, binding.tooltip)
            for owner in owners
            for binding in _declared(owner)
            if (key := keys.shown(binding)) and first.setdefault(key, owner) is owner
        ]

    def body(self) -> ComposeResult:
        """One text, wrapped here, since a table for each section takes several times as long to open."""
        width, lines = min(self.app.size.width, _HELP_WIDTH) - 6, [Content(self._about)]
        for heading, rows in self._sections.items():
            if not rows:
                continue
            indent = min(max(9, *(len(key) for key, _ in rows)) + 2, 34)
            lines += [Content(), content(heading, "bold $primary")]
            for key, meaning in rows:
                wrapped = ("\n" + " " * indent).join(textwrap.wrap(meaning, max(width - indent, 10)))
                lines.append(content(f"{key} ".ljust(indent), "bold $text-accent") + wrapped)
        with VerticalScroll():
            yield Static(Content("\n").join(lines))
