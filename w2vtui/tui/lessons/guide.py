"""What stands around the pictures: the list of lessons, the words and the knobs."""

from collections.abc import Sequence
from textwrap import wrap

from rich.style import Style

from w2vtui.tui.lessons.base import Lesson
from w2vtui.tui.lessons.sheet import Part, Sheet, width_of


def _button(text: str, style: str, action: str) -> Part:
    return text, Style.parse(style or "none") + Style(meta={"action": action})


def draw_course(sheet: Sheet, course: Sequence[type[Lesson]], current: int) -> None:
    """Every lesson, with Back and Next: on one line, or as a list."""
    styles = [""] * current + [f"reverse {sheet.given}"] + [sheet.muted] * len(course)
    if sheet.height == 1:
        tabs = [_button(f" {lesson.NAME} ", styles[at], f"go({at})") for at, lesson in enumerate(course)]
        sheet.put((sheet.width - width_of(tabs)) // 2, 0, *tabs)
    else:
        for at, lesson in enumerate(course):
            number = at + 1 if at < len(course) - 1 else " "
            sheet.say(_button(f" {number} {lesson.TITLE}".ljust(sheet.width), styles[at], f"go({at})"))
    back, on = (sheet.wanted if can else sheet.faint for can in (current > 0, current < len(course) - 1))
    sheet.put(0, sheet.height - 1, _button("‹ Back", back, "move(-1)"))
    sheet.put(sheet.width - 6, sheet.height - 1, _button("Next ›", on, "move(1)"))


def _paragraph(sheet: Sheet, text: str, style: str = "") -> None:
    """It is left out, unless the whole of it fits."""
    groups: list[list[Part]] = []
    is_term = False
    for word in text.split():
        groups.append([])
        for at, piece in enumerate(word.split("*")):
            is_term ^= at > 0
            groups[-1].append((piece, sheet.given if is_term else style))
    if len(wrap(text.replace("*", ""), sheet.width, break_on_hyphens=False)) <= sheet.left:
        sheet.flow(groups, sheet.left + 1)


def draw_words(sheet: Sheet, lesson: Lesson) -> None:
    _paragraph(sheet, lesson.SAYS)
    sheet.y += sheet.width < 76
    _paragraph(sheet, f"*Try:* {lesson.TRY}")
    for note in lesson.NOTES:
        sheet.y += 1
        _paragraph(sheet, note, sheet.muted)


def draw_knobs(sheet: Sheet, lesson: Lesson, chosen: int) -> None:
    """On one line, or a line each."""
    knobs: list[list[Part]] = []
    for at, knob in enumerate(lesson.knobs):
        value = f" {knob.show(knob.value)} ", f"reverse {sheet.wanted}" if at == chosen else "bold"
        knobs.append(
            [
                _button(f"{knob.name} ", "bold" if at == chosen else sheet.muted, f"turn(0, {at})"),
                _button("‹", sheet.wanted, f"turn(-1, {at})"),
                _button(*value, f"turn(1, {at})"),
                _button("›", sheet.wanted, f"turn(1, {at})"),
            ]
        )
    if sheet.height > 1:
        for name, *rest in knobs:
            sheet.put(sheet.width - width_of(rest), sheet.y, *rest)
            sheet.say(name)
        return
    gap, x = min((sheet.width - sum(map(width_of, knobs))) // max(len(knobs) - 1, 1), 4), 0
    for parts in knobs:
        x = sheet.put(x, 0, *parts) + max(gap, 1)
