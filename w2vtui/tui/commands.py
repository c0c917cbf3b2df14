"""The keys that apply just now, for the help and for the command palette."""

from functools import partial
from typing import Any

from textual.app import App
from textual.binding import Binding
from textual.widget import Widget

from w2vtui.tui.dialogs.help import Help
from w2vtui.tui.dialogs.palette import Command, offer_commands
from w2vtui.tui.keys import has_key
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.shared_actions import manage_cache


def _own_bindings(owner: object) -> list[Binding]:
    """The keys that this project declares for a widget, a screen or the app."""
    ours = [kind for kind in type(owner).__mro__ if kind.__module__.startswith("w2vtui.")]
    return [binding for kind in ours for binding in vars(kind).get("BINDINGS", []) if binding.tooltip]


def help_for(page: Page) -> Help:
    def keys(*owners: object) -> list[tuple[str, str]]:
        bindings = [binding for owner in owners for binding in _own_bindings(owner)]
        return list(
            dict.fromkeys(
                (page.app.get_key_display(binding), binding.tooltip) for binding in bindings if has_key(binding)
            )
        )

    tables = {**page.examples(), "Keys here": keys(page, *page.query("*")), "Everywhere": keys(page.app)}
    return Help(page.about(), {heading: rows for heading, rows in tables.items() if rows})


def commands_for(page: Page) -> list[Command]:
    app, commands = page.app, dict[str, Command]()
    owners: list[Widget | App[Any]] = [page, *(panel for panel in page.query("*") if panel.display), app]
    for owner in owners:
        for binding in _own_bindings(owner):
            if binding.description != "Commands" and owner.check_action(binding.action.partition("(")[0], ()):
                run = partial(owner.run_action, binding.action)
                command = Command(
                    binding.description, binding.tooltip, run, app.get_key_display(binding) if has_key(binding) else ""
                )
                commands.setdefault(command.name, command)
    if app.current_mode == "explore" and page.state.opened.embedding:
        from w2vtui.tui.screens.analyses import analyses

        def open_page(make: Any) -> None:
            app.push_screen(make(page.matrix))

        for analysis in analyses(page.state.opened.has_text):
            commands.setdefault(analysis.name, Command(analysis.name, analysis.help, partial(open_page, analysis.page)))
    themes = [Command(name, "", partial(setattr, app, "theme", name)) for name in sorted(app.available_themes)]
    return [
        *commands.values(),
        Command("Cache", "See the cache's size, and clear it", partial(manage_cache, page)),
        Command(
            "Theme", "Change the colours; the choice is remembered", partial(offer_commands, app, "Themes", themes)
        ),
    ]
