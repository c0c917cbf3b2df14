"""The line of keys at the bottom."""

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding

from w2vtui.tui.text import palette
from w2vtui.tui.widgets.drawn import Drawn

_EVERYWHERE = ("commands", "help", "quit")


class KeyBar(Drawn):
    """As many of the page's keys as fit, and always those for help and quitting.

    Textual's Footer mounts a widget for each key whenever the focus moves, which is slower than the move itself.
    """

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.draw_again())

    def draw(self, width: int, height: int) -> list[Text]:
        keys: dict[str, Text] = {}
        active = self.screen.active_bindings
        for _, binding, is_enabled, _ in active.values():
            is_shown = binding.show or (binding.key == "ctrl+q" and "q" not in active)  # a text box takes q
            if is_shown and binding.action not in keys:
                keys[binding.action] = self._key(binding, is_enabled)
        last = {action: keys.pop(action) for action in _EVERYWHERE if action in keys}
        own = list(keys.values())
        while sum(key.cell_len for key in [*own, *last.values()]) > width:
            if not last.pop("commands", None) and not (own and own.pop()):
                break
        left, right = Text().join(own), Text().join(last.values())
        return [left + " " * (width - left.cell_len - right.cell_len) + right]

    def _key(self, binding: Binding, is_enabled: bool) -> Text:
        colours, target = palette(self), Style(meta={"key": binding.key})
        return Text.assemble(
            " ",
            (
                self.app.get_key_display(binding),
                Style.parse(f"bold {colours.primary if is_enabled else colours.faint}") + target,
            ),
            (f" {binding.description}", Style.parse("" if is_enabled else colours.faint) + target),
            " ",
        )

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
