"""The line at the top: the pages, and what is running."""

from rich.cells import cell_len
from textual import events
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from w2vtui.tui.state.app_state import state_of
from w2vtui.tui.text import content

PAGES = ("setup", "train", "explore", "runs", "learn")


class TopBar(Widget):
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
            look = "bold reverse $primary" if page == self.app.current_mode else "$text-muted"
            tabs += content(f" {number} {page.title()} ", look).stylize(Style.from_meta({"page": page}))
        parts, room = list(self._status), max(self.size.width - tabs.cell_length - 2, 1)
        while len(parts) > 1 and cell_len(" · ".join(parts)) > room:
            parts.pop()
        status = content(" · ".join(parts)).truncate(room, ellipsis=True)
        return tabs + " " * (room + 1 - status.cell_length) + status

    def on_click(self, event: events.Click) -> None:
        if page := event.style.meta.get("page"):
            # Not awaited here: leaving a side page waits for this very bar to close.
            self.app.call_later(self.app.run_action, f"page('{page}')")
