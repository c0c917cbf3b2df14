"""What stands around the pictures: the list of lessons, the words and the knobs."""

from collections.abc import Sequence

from rich.style import Style

from w2vtui.tui.lessons.base import Lesson
from w2vtui.tui.lessons.sheet import Part, Sheet, width_of


def _button(text: str, style: str, action: str) -> Part:
    return text, Style.parse(style or "none") + Style(meta={"action": action})


def draw_steps(sheet: Sheet, course: Sequence[type[Lesson]], current: int) -> None:
    """Back, every lesson's name, and Next."""
    colours, tabs = sheet.colours, list[Part]()
    joint = " " + "─" * min((sheet.width - 84) // len(course) - 1, 5) + " " if sheet.width > 102 else ""
    for at, lesson in enumerate(course):
        style = f"reverse {sheet.given}" if at == current else colours.accent if at < current else sheet.muted
        tabs += [(joint * (at > 0), sheet.faint), _button(f" {lesson.NAME} ", style, f"go({at})")]
    sheet.put(0, 0, _button("‹ Back", sheet.wanted if current else sheet.faint, "move(-1)"))
    sheet.put((sheet.width - width_of(tabs)) // 2, 0, *tabs)
    sheet.put(
        sheet.width - 6, 0, _button("Next ›", sheet.wanted if current < len(course) - 1 else sheet.faint, "move(1)")
    )


def draw_words(sheet: Sheet, lesson: Lesson) -> None:
    groups: list[list[Part]] = []
    is_term = False
    for word in lesson.SAYS.split():
        groups.append([])
        for at, piece in enumerate(word.split("*")):
            is_term ^= at > 0
            groups[-1].append((piece, sheet.given * is_term))
    sheet.flow(groups, 3)
    if sheet.height > 3:
        sheet.flow([[("Try:", sheet.good)], *([(word, sheet.muted)] for word in lesson.TRY.split())], sheet.left)


def draw_knobs(sheet: Sheet, lesson: Lesson, chosen: int) -> None:
    knobs: list[list[Part]] = [
        [
            _button(f"{knob.name} ", "bold" if at == chosen else sheet.muted, f"turn(0, {at})"),
            _button("‹", sheet.wanted, f"turn(-1, {at})"),
            _button(
                f" {knob.show(knob.value)} ", f"reverse {sheet.wanted}" if at == chosen else "bold", f"turn(1, {at})"
            ),
            _button("›", sheet.wanted, f"turn(1, {at})"),
        ]
        for at, knob in enumerate(lesson.knobs)
    ]
    gap, x = min((sheet.width - sum(map(width_of, knobs))) // max(len(knobs) - 1, 1), 4), 0
    for parts in knobs:
        x = sheet.put(x, 0, *parts) + max(gap, 1)
