"""Keys that are typed quickly land where they were meant.

Textual sends each key to whatever has the focus as it arrives, though the key before may still be on its way to move
the focus, clear the box or open a dialog. So a key waits here until the one before has had its effect.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

_LONGEST_WAIT = 1  # seconds, for work that is slow to open its dialog
_HUNG_SECONDS = 10
_QUITTING = ("ctrl+q", "ctrl+c")


async def caught_up(node: MessagePump) -> None:
    """Waits until a widget has handled the messages that it has now, or has closed."""
    reached = asyncio.get_running_loop().create_future()
    deadline = time.monotonic() + _HUNG_SECONDS
    if node.call_later(lambda: reached.set_result(None)):
        while node.is_attached and not reached.done() and time.monotonic() < deadline:
            await asyncio.wait([reached], timeout=0.01)


class TypedKeys:
    def __init__(self, app: App[Any], is_awaiting_work: Callable[[], bool]) -> None:
        self._app = app
        self._is_awaiting_work = is_awaiting_work
        self._waiting = deque[events.Event]()
        self._released: events.Event | None = None
        self._releasing: asyncio.Task[None] | None = None
        self._is_paused = False

    @property
    def is_idle(self) -> bool:
        return self._releasing is None or self._releasing.done()

    @property
    def are_waiting(self) -> bool:
        return bool(self._waiting)

    def holds(self, event: events.Event) -> bool:
        """If it does, the app is sent the event again when its turn comes."""
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded or event is self._released:
            return False
        if self._is_paused and isinstance(event, events.Key) and event.key in _QUITTING:
            return False
        if self.is_idle:
            self._releasing = asyncio.create_task(self._release())
            return False
        self._waiting.append(event)
        return True

    def wait_for(self, has_a_place: Callable[[], Awaitable[bool]]) -> None:
        """Keys wait for a box that is not there yet, and are dropped if it never comes."""

        async def release() -> None:
            if not await has_a_place():
                self._waiting.clear()
            self._is_paused = False
            await self._release()

        self._is_paused = True
        self._releasing = asyncio.create_task(release())

    async def _release(self) -> None:
        await self._settle()
        while self._waiting and self._app.is_running:
            self._released = self._waiting.popleft()
            self._app.post_message(self._released)
            await self._settle()

    def _route(self) -> list[MessagePump]:
        """A key's: from the focus up to the app."""
        return [*(self._app.focused or self._app.screen).ancestors_with_self] if self._app.screen_stack else []

    async def _settle(self) -> None:
        """A key bubbles to the app, whose action may post a message that bubbles in turn, or may change the route."""
        deadline = time.monotonic() + _LONGEST_WAIT
        await caught_up(self._app)
        quiet_rounds = 0
        while quiet_rounds < 2:
            for node in (route := self._route()):
                await caught_up(node)
            while self._waiting and self._is_awaiting_work() and time.monotonic() < deadline:
                await asyncio.sleep(0.005)
            quiet_rounds = quiet_rounds + 1 if route == self._route() else 0
