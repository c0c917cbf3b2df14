from pathlib import Path

import w2vtui
from tests.helpers import SMALL, topics_text, write
from tests.tui.driving import choose, enter, is_told, notices, running, sees, shown, until
from w2vtui.tui import requests

NAMES = ("1790_george_washington_n", "1791_george_washington_n", "1797_john_adams_f")


def write_texts(folder="texts"):
    for number, name in enumerate(NAMES):
        write(f"{folder}/{name}.txt", topics_text(100, number))


async def trained(app):
    await until(lambda: app.state.runs.run and app.state.runs.run.saved_to)
    return w2vtui.load(app.state.runs.run.saved_to)


async def test_enter_meets_a_table_inside_the_folder_which_is_not_trained_on_nor_carried_over():
    write_texts()
    write("texts/metadata.csv", "file,text\n" + "".join(f"{name}.txt,{'stray ' * 9}\n" for name in NAMES))
    write("other.txt", topics_text(100))
    async with running("texts", (80, 24)) as (app, pilot):
        await sees(app, "metadata.csv has fields for the files")
        setup = app.screen
        setup.form.load({**SMALL, "where": "text!="})
        await pilot.press("enter")
        await sees(app, "Train with them", "1797_john", "3 in all")
        await pilot.press("enter")
        model = await trained(app)
        assert "stray" not in model.vectors and Path(model.settings["metadata"]).name == "metadata.csv"
        app.post_message(requests.SetUp((str(Path("other.txt").absolute()),)))
        await sees(app, "1 document (text)")
        assert setup.form.choices == SMALL


async def test_the_offer_can_be_declined_and_long_notes_stay_off_the_train_page():
    write_texts()
    for number in range(20):
        write(f"texts/.hidden-file-{number}", "")
    async with running("texts", (80, 24)) as (app, pilot):
        await sees(app, "3 documents")
        app.screen.form.load(SMALL)
        await pilot.press("enter")
        await sees(app, "seem to hold fields: year, group")
        await pilot.press("n")
        assert not (await trained(app)).settings["fields_from"]
        await is_told(app, "Skipped 20 items. Setup (1) has all the notes")
        assert "hidden-file" not in shown(app) + "".join(notices(app))


async def test_fields_added_later_are_guessed_previewed_kept_and_dropped():
    write_texts()
    w2vtui.train("texts", **SMALL).save("m.w2v")
    async with running("m.w2v", (80, 24)) as (app, pilot):
        await sees(app, "Try")
        await choose(pilot, "Fields")
        await sees(app, "{year}_{group}", "john_adams_f", "3 in all")
        app.focused.value = "{author}_{title}_{year}"
        await sees(app, "years that are not numbers")
        await enter(pilot, "{year}_{who}")
        await is_told(app, "m.w2v now holds year, who")
    async with running("m.w2v", (80, 24)) as (app, pilot):
        await sees(app, "Try")
        await choose(pilot, "List the documents")
        await sees(app, "3 documents", "year")
        await pilot.press("f")
        await sees(app, "forget")
        app.screen.boxes["forget"].value = "yes"
        await pilot.press("enter")
        await until(lambda: "3 documents" in shown(app) and "year" not in shown(app))
    assert w2vtui.load("m.w2v").documents()[0]["fields"] == {}
