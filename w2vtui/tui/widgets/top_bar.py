"""The line at the top: the pages, and what is running."""

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual import events
from textual.widget import Widget

from w2vtui.tui.state.app_state import AppState
from w2vtui.tui.text import palette, plain

PAGES = ("setup", "train", "explore", "runs", "learn")


class TopBar(Widget):
    ALLOW_SELECT = False

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._status: list[str] = []

    def on_mount(self) -> None:
        self.set_interval(0.25, self._poll)

    def _poll(self) -> None:
        if self.screen.is_active and (status := self._state.status()) != self._status:
            self._status = status
            self.refresh()

    def render(self) -> Text:
        colours, text = palette(self), Text(no_wrap=True, overflow="ellipsis")
        for number, page in enumerate(PAGES, 1):
            look = f"bold reverse {colours.primary}" if page == self.app.current_mode else colours.muted
            text.append(f" {number} {page.title()} ", Style.parse(look) + Style(meta={"page": page}))
        parts, room = self._state.status(), self.size.width - text.cell_len - 2
        while len(parts) > 1 and cell_len(" · ".join(parts)) > room:
            parts.pop()
        status = plain(" · ".join(parts))
        status.truncate(max(room, 1), overflow="ellipsis")
        return text + " " * (room + 1 - status.cell_len) + status

    def on_click(self, event: events.Click) -> None:
        if page := event.style.meta.get("page"):
            # Not awaited here: leaving a side page waits for this very bar to close.
            self.app.call_later(self.app.run_action, f"page('{page}')")
