"""The two lines that frame every page."""

from collections.abc import Callable

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import ActiveBinding
from textual.content import Content
from textual.style import Style as ContentStyle
from textual.widget import Widget

from w2vtui.tui import keys
from w2vtui.tui.state.app_state import state_of
from w2vtui.tui.text import content, palette
from w2vtui.tui.widgets.drawn import Drawn

PAGES = ("setup", "train", "explore", "runs", "learn")
_EVERYWHERE = ("save", "menu", "help", "quit")


class TopBar(Widget):
    """The line at the top: the pages, and what is running."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._status: list[str] = []

    def poll(self) -> None:
        if (status := state_of(self).status()) != self._status:
            self._status = status
            self.refresh()

    def render(self) -> Content:
        tabs = Content()
        for number, page in enumerate(PAGES, 1):
            look = "bold reverse $primary" if page == self.app.current_mode else "$foreground 75%"
            tabs += content(f" {number} {page.title()} ", look).stylize(ContentStyle.from_meta({"page": page}))
        parts, room = list(self._status), max(self.size.width - tabs.cell_length - 2, 1)
        while len(parts) > 1 and cell_len(" · ".join(parts)) > room:
            parts.pop()
        status = content(" · ".join(parts)).truncate(room, ellipsis=True)
        return tabs + " " * (room + 1 - status.cell_length) + status

    def on_click(self, event: events.Click) -> None:
        if page := event.style.meta.get("page"):
            # Not awaited here: leaving a side page waits for this very bar to close.
            self.app.call_later(self.app.run_action, f"page('{page}')")


class KeyBar(Drawn):
    """The line at the bottom: as many of the page's keys as fit, and always Save, Menu, Help and Quit.

    Textual's Footer mounts a widget for each key whenever the focus moves, which is slower than the move itself.
    """

    def __init__(self, shows_save: Callable[[], bool]) -> None:
        super().__init__()
        self._shows_save = shows_save
        self._active: dict[str, ActiveBinding] = {}  # by action, with its shortest key

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.poll())

    def poll(self) -> None:
        if not self.screen.is_active:  # or it would change under a dialog
            return
        active: dict[str, ActiveBinding] = {}
        for candidate in self.screen.active_bindings.values():
            if candidate.binding.show:
                first = active.get(candidate.binding.action, candidate)
                active[candidate.binding.action] = min(first, candidate, key=lambda one: len(keys.shown(one.binding)))
        if "save" in active and not self._shows_save():
            del active["save"]
        if active != self._active:
            self._active = active
            self.draw_again()

    def draw(self, width: int, height: int) -> list[Text]:
        pages = [active for action, active in self._active.items() if action not in _EVERYWHERE]
        own = [self._key(active) for active in pages]
        right = Text().join(self._key(self._active[action]) for action in _EVERYWHERE if action in self._active)
        if sum(key.cell_len for key in own) + right.cell_len > width:
            own = [self._key(active, verb_only=True) for active in pages]
        while own and sum(key.cell_len for key in own) + right.cell_len > width:
            own.pop()
        left = Text().join(own)
        return [left + " " * (width - left.cell_len - right.cell_len) + right]

    def _key(self, active: ActiveBinding, verb_only: bool = False) -> Text:
        colours, binding = palette(self), active.binding
        key = Text(keys.shown(binding), f"bold {colours.primary}" if active.enabled else "")
        verb = (binding.id or "").capitalize()
        label = verb if verb_only and binding.description.startswith(f"{verb} ") else binding.description
        text = Text.assemble(" ", key, f" {label} ")
        text.stylize_before(Style(color=None if active.enabled else colours.faint, meta={"key": binding.key}))
        return text

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
