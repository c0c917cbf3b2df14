"""Learn: short lessons on how word2vec works, and free play."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.training.toy import ToyText
from w2vtui.tui.background import exchange
from w2vtui.tui.dialogs.questions import ask
from w2vtui.tui.keys import key
from w2vtui.tui.lessons.board import Board
from w2vtui.tui.lessons.course import COURSE, TEXT
from w2vtui.tui.lessons.lesson import Lesson, draw_course, draw_knobs, draw_words
from w2vtui.tui.screens.page import Page
from w2vtui.tui.text import palette
from w2vtui.tui.widgets.drawn import Drawn

_FRAME = 1 / 15  # seconds
_FIRST, _SECOND = (76, 15), (76, 11)  # the least that a lesson's pictures are drawn at
_WITH_SIDE = (120, 32)
_BARS_AND_BORDERS = 6  # lines
_KNOBS = "#lesson-knobs, #side-change"
_CHANGING = f"{_KNOBS}, #lesson-first, #lesson-second"


class BoardView(Drawn):
    """Shows what a function draws on a board. Below its `least` size, it shows a corner of the picture."""

    def __init__(
        self, picture: Callable[[Board], None], id: str, least: tuple[int, int] = (1, 1), classes: str = ""
    ) -> None:
        super().__init__(id=id, classes=classes)
        self._picture = picture
        self._least = least

    def draw(self, width: int, height: int) -> list[Text]:
        self.board = Board(max(width, self._least[0]), max(height, self._least[1]), palette(self))
        self._picture(self.board)
        return self.board.rows()


class LearnPage(Page):
    HELP = """
Eight short lessons, then free play. Every number is worked out as you watch, by the reference implementation that \
the fast kernels are tested against. The things to change stand between ‹ and ›. A terminal of 120×32 or more \
shows notes and a second picture.

In the formulas, u·h is the dot product: multiply two rows number by number, and add up. Σ adds over the rows shown, \
e^x is 2.718 to the power x, log undoes that, and ← means “becomes”. “want” is the p that would be right.

A real run differs a little. Its vectors are longer and start much smaller, with W_out at zero. Its rate falls as it \
goes, its window's reach is drawn for each centre, and it may draw a noise word twice.
"""
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        key("go", "next", "Next", "Go to the next lesson"),
        key("back", "previous", "Back", "Go back a lesson"),
        Binding("right", "turn(1)", "Change", key_display="←→"),
        Binding("down", "choose(1)", "Choose", key_display="↑↓"),
        key("toggle", "step", "Step", "Take one step"),
        key("run", "run", "Run", "Run on, or pause"),
        key("edit", "type", "Edit text", "Type sentences of your own"),
        key("reset", "reset", "Reset", "Start the lesson's training again"),
        Binding("left", "turn(-1)", show=False),
        Binding("tab", "choose(1)", show=False),
        Binding("up,shift+tab", "choose(-1)", show=False),
        Binding("pagedown", "next", show=False),
        Binding("pageup", "previous", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.text = ToyText(TEXT)
        self.at = self.chosen = 0  # the lesson, and its knob
        self._begun: dict[int, Lesson] = {}
        self.first = BoardView(lambda board: self.lesson.draw(board), "lesson-first", _FIRST, "panel")
        self.second = BoardView(lambda board: self.lesson.draw_more(board), "lesson-second", _SECOND, "panel")

    @property
    def lesson(self) -> Lesson:
        if self.at not in self._begun:
            self._begun[self.at] = COURSE[self.at](self.text)
        return self._begun[self.at]

    def body(self) -> ComposeResult:
        """The pictures and their guide, which stands above and below them, or beside them where there is room."""

        def course(board: Board) -> None:
            draw_course(board, COURSE, self.at)

        def words(board: Board) -> None:
            draw_words(board, self.lesson)

        def knobs(board: Board) -> None:
            draw_knobs(board, self.lesson, self.chosen)

        yield BoardView(course, "lesson-tabs", classes="across")
        yield BoardView(words, "lesson-words", (78, 3), "across")
        with Horizontal():
            with Vertical(id="lesson-side"):
                for draw, name in ((course, "Lessons"), (words, "About"), (knobs, "Change")):
                    panel = BoardView(draw, f"side-{name.lower()}", classes="panel")
                    panel.border_title = name
                    yield panel
            yield Vertical(self.first, self.second)
        yield BoardView(knobs, "lesson-knobs", classes="across")

    def on_mount(self) -> None:
        self._timer = self.set_interval(_FRAME, self._tick, pause=True)
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()

    def _arrange(self) -> None:
        lesson = self.lesson
        width, height = self.app.size
        has_side = width >= _WITH_SIDE[0] and height >= _WITH_SIDE[1]
        self.query_one("#lesson-side").display = has_side
        self.query(".across").set(display=not has_side)
        words = 3 if height < 27 else 5
        self.query_one("#lesson-words").styles.height = words
        room = height - _BARS_AND_BORDERS - (0 if has_side else words + 2)
        self.second.display = room >= _FIRST[1] + _SECOND[1]
        self.second.styles.height = 2 + max(min(round(room * (1 - lesson.SHARE)), room - _FIRST[1]), _SECOND[1])
        number = f"{self.at + 1} of {len(COURSE) - 1} · " if self.at < len(COURSE) - 1 else ""
        self.first.border_title = number + lesson.TITLE
        self.second.border_title = lesson.MORE
        self.redraw()

    def redraw(self, which: str = "BoardView") -> None:
        for view in self.query(which).results(BoardView):
            view.draw_again()
        (self._timer.resume if self.lesson.is_running else self._timer.pause)()

    def _tick(self) -> None:
        if self.is_current and self.lesson.is_running:
            self.lesson.tick()
            self.first.draw_again()
            self.second.draw_again()

    async def on_click(self, event: events.Click) -> None:  # type: ignore[override]
        if action := event.style.meta.get("action"):
            await self.run_action(action)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("next", "previous"):
            return self.at != (len(COURSE) - 1 if action == "next" else 0)
        return action in self.lesson.KEYS or action not in ("step", "run", "reset")

    def current_table(self) -> Table | None:
        return self.lesson.table()

    def other_findings(self) -> list[Finding]:
        return self.lesson.findings()

    def action_go(self, at: int) -> None:
        self.at = at
        self.chosen = 0
        self._arrange()
        self.refresh_bindings()

    def action_next(self) -> None:
        self.action_go(self.at + 1)

    def action_previous(self) -> None:
        self.action_go(self.at - 1)

    def action_choose(self, by: int) -> None:
        self.chosen = (self.chosen + by) % len(self.lesson.knobs)
        self.redraw(_KNOBS)

    def action_turn(self, by: int, knob: int | None = None) -> None:
        # A click may come from the lesson that was on show a moment ago.
        self.chosen = self.chosen if knob is None else min(knob, len(self.lesson.knobs) - 1)
        if by:
            self.lesson.turn(self.lesson.knobs[self.chosen], by)
        self.redraw(_CHANGING)

    def action_step(self) -> None:
        self.lesson.is_running = False
        self.lesson.step()
        self.redraw(_CHANGING)

    def action_run(self) -> None:
        self.lesson.run_or_pause()
        self.redraw(_CHANGING)

    def action_reset(self) -> None:
        self.lesson.reset()
        self.redraw(_CHANGING)

    @exchange
    async def action_type(self) -> None:
        label = "A few sentences, or nothing for the usual ones"
        typed = await ask("A text of your own", label, self.text.typed, lambda typed: ToyText(typed or TEXT))
        self.text = ToyText(typed or TEXT)
        self._begun = {}
        has_own_text = self.lesson.text is not self.text
        self.action_go(len(COURSE) - 1 if has_own_text else self.at)
