"""From a query to a timeline, counts and a contrast, with fields picked from lists."""

from tests.tui.driving import ask, click_on, enter, running, sees, shown, until


async def test_a_word_over_time_by_author_and_between_groups(library):
    async with running(library, (80, 24)) as (app, pilot):
        await ask(pilot, "bank")
        await pilot.press("ctrl+t")
        await sees(app, "over time")
        await click_on(pilot, "over time")
        await sees(app, "1850–1859 ", "1870–1879*", "516 in 24 documents")
        await pilot.press("g", "G")
        await sees(app, "Group by")
        await pilot.press("down", "enter")
        await sees(app, "Author11", "in 12 of 12")
        await pilot.press("F")
        await sees(app, "Only the documents where")
        await pilot.press("enter", "enter", "enter", "enter")
        await sees(app, "author=Author0", "in 1 of 1", "21 in 2 documents")
        await pilot.press("F")
        await sees(app, "Use all the documents")
        await pilot.press("down", "enter")
        await sees(app, "in 12 of 12")
        await pilot.press("X")
        await sees(app, "Group A: by which field?")
        await pilot.press("down", "down", "enter", "enter", "enter")
        await enter(pilot, "1900")
        await sees(app, "(6 authors)", "In A, near b", "In B, near a", "year>=1900: bank", "330 in 12 documents")
        await pilot.press("u", "down", "down", "down", "enter")
        await until(lambda: "(12 documents)" in shown(app))
