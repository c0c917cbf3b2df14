"""The base of every list of options."""

from contextlib import suppress

from textual.widgets import OptionList


class Options(OptionList):
    """OptionList fails to turn a page when it has no room to lay out its lines."""

    def action_page_up(self) -> None:
        with suppress(KeyError):
            super().action_page_up()  # type: ignore[no-untyped-call]

    def action_page_down(self) -> None:
        with suppress(KeyError):
            super().action_page_down()  # type: ignore[no-untyped-call]
