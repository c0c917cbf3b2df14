from textual.app import App

from tests.tui.driving import shown
from w2vtui.results.table import LazyList, Table
from w2vtui.tui.widgets.results import ResultTable


async def test_a_million_rows_cost_only_those_in_view():
    made = []

    def make(part):
        made.extend(numbers := range(10**6)[part])
        return [(f"row{number}", number) for number in numbers]

    async with App().run_test(size=(40, 10)) as pilot:
        table = ResultTable()
        await pilot.app.mount(table)
        table.show(Table(("name", "count"), LazyList(10**6, make)))
        table.focus()
        await pilot.press("end", "up")
        assert table.current == ("row999998", 999_998)
        assert "row999999  999,999" in shown(pilot.app) and "name" in shown(pilot.app).splitlines()[0]
        assert len(made) < 200
