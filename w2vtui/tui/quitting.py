"""Every way in which the app ends: a key, a signal, a closed terminal or a failure. Each saves first."""

import asyncio
import signal
from typing import Any

from rich.console import Console, RenderableType
from textual.app import App

from w2vtui import system
from w2vtui.machine import STOP_SIGNALS
from w2vtui.tui import keyboard, terminal
from w2vtui.tui.background import Background
from w2vtui.tui.dialogs.questions import Confirm
from w2vtui.tui.failures import write_log
from w2vtui.tui.state.app_state import AppState


class SavingApp(App[None]):
    def __init__(self) -> None:
        super().__init__()
        self.state = AppState()
        self.interrupted = False
        self.failure = ""
        self.is_leaving = False

    def run_on_terminal(self) -> None:
        keyboard.tolerate_any_input()
        try:
            with terminal.forgiving_output():
                self.run()
        except Exception as error:  # Textual catches nothing while it shuts down
            self._fail(error)
        finally:
            self.state.close()

    def on_mount(self) -> None:
        if not self.is_headless:
            self.listen_for_the_end()

    def listen_for_the_end(self) -> None:
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(self._log_stray_error)
        if system.IS_WINDOWS:  # whose event loop takes no signal handlers
            for number in STOP_SIGNALS:
                signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(self._interrupt))
        else:
            for number in STOP_SIGNALS:
                loop.add_signal_handler(number, self._interrupt)
            # SIGHUP reaches the shell, which need not pass it on.
            self.set_interval(0.25, lambda: self._interrupt() if terminal.is_gone() else None)

    def on_unmount(self) -> None:
        self.state.close()

    def _interrupt(self) -> None:
        self.interrupted = self.is_leaving = True
        self.state.stop()
        self.exit()

    async def action_quit(self) -> None:
        state = self.state

        def finished(_: object) -> None:
            if not state.runs.is_unsaved:
                self.exit()
                return
            state.activity, self.is_leaving = "", False
            question = f"{state.runs.failure} On Train, S saves it elsewhere."
            self.push_screen(
                Confirm("Unsaved run", question, "Quit anyway", risky=True), lambda yes: self.exit() if yes else None
            )

        if not self.is_leaving:
            self.is_leaving = True
            state.activity = "saving…" if state.runs.is_training or state.threads.is_writing else ""
            Background(self).start(state.finish, finished)

    def _fail(self, details: Exception | str) -> None:
        log = write_log(details)
        where = f"; the details are in {log}" if log else ", and no log could be written"
        if self.return_code is None:  # or it was ending already, when Textual leaves pages half built
            self.failure = self.failure or f"The app stopped on an unexpected error{where}."
        self.is_leaving = True
        self.state.stop()

    def _log_stray_error(self, _: object, context: dict[str, Any]) -> None:
        write_log(context.get("exception") or context["message"])

    def _handle_exception(self, error: Exception) -> None:
        self._fail(error)
        super()._handle_exception(error)

    def _fatal_error(self) -> None:
        """Textual's own would print a traceback, and take seconds to draw it."""
        self.panic()

    def panic(self, *renderables: RenderableType) -> None:
        """Textual's input thread fails straight to here, as it may when the terminal closes."""
        if self.return_code is None:
            if not self.is_headless and terminal.is_gone():
                self._interrupt()
                return
            with (console := Console(color_system=None)).capture() as details:
                console.print(*renderables)
            self._fail(details.get())
        super().panic()

    def farewell(self) -> list[str]:
        """For the terminal, once it is back to normal."""
        runs, untold = self.state.runs, [message for message, _ in self.state.messages]
        if not (runs.run and runs.run.saved_to and runs.run.model):
            return [*untold, *[runs.failure] * runs.is_unsaved]
        advice = "" if runs.run.model.complete else " The app offers to finish it at the next start."
        return [*untold, *runs.new_notes(), f"The run is saved in {runs.run.saved_to}.{advice}"]
