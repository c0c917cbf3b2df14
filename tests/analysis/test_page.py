"""The web page: what it holds, and how it behaves in Chromium."""

import base64
import gzip
import json
import re
import shutil
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, topics_text, write
from w2vtui.analysis.page import writing

pytestmark = pytest.mark.filterwarnings("ignore:The page has")
ODD_WORDS = [
    "</script>", "<!--", "__proto__", "constructor", "<img/src=x/onerror=alert(1)>", "$data", "a&q=b#%", "-", "c++",
    "well-known", "New_York", "Apple", "apple", "人权", "שלום",
]  # fmt: skip


def data_of(path):
    packed = re.search(r'<script id="data" type="text/plain">(.*?)</script>', Path(path).read_text("utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def all_of(path):
    return Path(path).read_text("utf-8") + json.dumps(data_of(path))


def odd_vectors():
    rows = np.random.default_rng(0).normal(size=(len(ODD_WORDS), 8))
    lines = (f"{word} {' '.join(map(str, row))}\n" for word, row in zip(ODD_WORDS, rows, strict=True))
    return write("odd.txt", f"{len(ODD_WORDS)} 8\n{''.join(lines)}")


def test_a_page_has_the_figures_of_timeline(cli, library):
    assert "Wrote a page" in cli("export", library, "p.html").err
    data, model = data_of("p.html"), w2vtui.load(library)
    assert data["examples"][0] == "bank"
    for word in ("bank", "c1"):
        for period, row in zip(
            data["courses"][data["words"].index(word)]["periods"], model.timeline(word), strict=True
        ):
            assert (period["uses"], period["similar"]) == (row["count"], row["similar"][:5])
            if not row["similar"]:
                assert not any(period["near"])
                continue
            assert period["rate"] == pytest.approx([row["per_million"], row["low"], row["high"]], abs=0.51)
            curves = [[near["score"], near["low"], near["high"]] for near in row["near"]]
            assert np.array(period["near"]) == pytest.approx(np.array(curves), abs=0.006)


def test_only_with_text_does_it_quote_or_name_a_document(cli, tmp_path):
    for year in range(1901, 1907):
        write(f"secretfolder/secretname_{year}.txt", f"{topics_text(60, year)}a1 Rare{year} zebra\n")
    write("secretfolder/excluded_1800.txt", "a1 zebra unwanted\n" * 9)
    cli("train", "secretfolder", "-o", "m.w2v", *SMALL_FLAGS, "--fields-from={name}_{year}", "--where=year>1900")
    assert "--with-text adds" in cli("export", "m.w2v", "plain.html").err
    assert not re.search(f"secret|rare19|m\\.w2v|{re.escape(tmp_path.name)}", all_of("plain.html"), re.I)
    w2vtui.load("m.w2v").export("quoting.html", with_text=True)
    data = data_of("quoting.html")
    quoted = data["passages"][data["words"].index("zebra")]
    assert [passage["source"] for passage in quoted] == [f"secretname {year}" for year in range(1901, 1907)]
    assert quoted[0]["text"][0].endswith("a1 Rare1901 ") and quoted[0]["text"][1] == "zebra"
    assert not re.search(f"unwanted|excluded|{re.escape(tmp_path.name)}", all_of("quoting.html"))


def test_without_its_text_a_model_gives_a_page_and_says_what_it_lacks(cli, topics):
    w2vtui.train(topics, **SMALL).save("m.w2v")
    cli("export", "m.w2v", "p.html")
    assert "the documents have no dates" in all_of("p.html") and not data_of("p.html")["courses"]
    topics.unlink()
    assert "has only the vectors" in cli("export", "m.w2v", "p.html").err
    assert "from the vectors alone" in all_of("p.html")
    for arguments in (("m.w2v", "q.html"), (odd_vectors(), "q.html"), ("m.w2v", "q.txt")):
        assert cli("export", *arguments, "--with-text").status and not Path(arguments[1]).exists()


def test_a_large_model_gives_its_commonest_words(cli, library, monkeypatch):
    monkeypatch.setattr(writing, "_MOST_WORDS", 30)
    assert "commonest 30 of the model's 41 words" in cli("export", library, "p.html").err
    assert len(data_of("p.html")["words"]) == 30 and "other 11 words" in all_of("p.html")


def test_a_phrase_is_counted_and_quoted():
    for year in range(1901, 1905):
        write(f"t/{year}.txt", topics_text(200, year).replace("a1 ", "New York "))
    model = w2vtui.train("t", **SMALL, fields_from="{year}", terms=write("terms.txt", "New York\n"))
    model.export("p.html", with_text=True)
    data = data_of("p.html")
    row = [word.lower() for word in data["words"]].index("new_york")
    assert sum(period["uses"] for period in data["courses"][row]["periods"]) == data["counts"][row]
    assert {passage["text"][1] for passage in data["passages"][row]} == {"New York"}


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.async_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium")
    return playwright, program


@pytest.fixture
async def tab(browser):
    """It fails the test on any error, dialog, breach of the page's policy, or request."""
    playwright, program = browser
    async with playwright.async_playwright() as driver:
        tab, troubles = await (await driver.chromium.launch(executable_path=program)).new_page(), []
        for event in ("pageerror", "console", "dialog"):
            tab.on(event, lambda trouble: troubles.append(trouble))
        tab.on("request", lambda request: request.is_navigation_request() or troubles.append(request))
        yield tab
        assert not troubles


async def visit(tab, path, fragment=""):
    await tab.goto(Path(path).absolute().as_uri() + fragment)
    await tab.wait_for_selector("#examples a")


async def shown(tab, selector):
    """Once the page has followed its address."""
    await tab.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    return [re.sub("[\u2068\u2069]", "", text) for text in await tab.locator(selector).all_text_contents()]


async def ask(tab, query):
    await tab.fill("#query", query)
    await tab.keyboard.press("Enter")
    return await shown(tab, "#neighbours bdi")


async def test_a_reader_asks_by_keyboard_and_on_a_phone(tab, library):
    model = w2vtui.load(library)
    model.export("p.html", with_text=True)
    await visit(tab, "p.html")
    assert await shown(tab, "h2") == ["bank"] and await tab.locator("#charts svg:has(circle)").count() == 2
    assert set(await shown(tab, "mark")) == {"bank"}
    used_like = await shown(tab, "#periods td a")
    assert (used_like[0][0], used_like[-1][0]) == ("a", "b")

    await tab.keyboard.type("/C1 - a1 + b1\n")
    wanted = model.vectors.most_similar(["c1", "b1"], ["a1"])
    assert list(map(float, await shown(tab, "#neighbours .quiet"))) == pytest.approx([s for _, s in wanted], abs=0.015)
    assert await shown(tab, "h2") == ["c1 − a1 + b1"] and await tab.is_hidden("#time")
    first = (await shown(tab, "#neighbours bdi"))[0]
    await tab.locator("#neighbours a").first.press("Enter")
    assert await shown(tab, "h2") == [first] and await shown(tab, "#map .asked") == [first]
    await tab.go_back()
    await tab.reload()
    await tab.wait_for_selector("#examples a")
    assert await shown(tab, "h2") == ["c1 − a1 + b1"]

    await ask(tab, "a1 - a1")
    assert await tab.is_hidden("#answer")
    await ask(tab, "bankk + a1")
    assert "“bankk” is not here" in await tab.text_content("#remark") and await tab.is_hidden("#answer")
    assert (await shown(tab, "#suggestions a"))[0] == "bank + a1"
    await tab.set_viewport_size({"width": 320, "height": 640})
    await ask(tab, "bank")
    assert await tab.evaluate("document.documentElement.scrollWidth") == 320


async def test_words_stay_text_and_are_found_as_they_are_typed(tab):
    w2vtui.load(odd_vectors()).export("&lt;.html")
    await visit(tab, "&lt;.html", f"#q={quote('<b>bold</b>')}%E0%A4%A")
    assert "“<b>bold</b>" in await tab.text_content("#remark") and await shown(tab, "h1") == ["&lt;"]
    for word in ODD_WORDS:
        assert set(await ask(tab, word)) < set(ODD_WORDS) - {word} and await shown(tab, "h2") == [word]
    sums = {
        "new york": "New_York",
        "APPLE": "Apple",
        "well-known - c++": "well-known − c++",
        "人权-apple+שלום": "人权 − apple + שלום",
    }
    for typed, read in sums.items():
        await ask(tab, typed)
        assert await shown(tab, "h2") == [read] and await tab.is_visible("#answer")
    assert not await tab.locator("b, img").count()


async def test_titles_and_passages_stay_text(tab, cli):
    write("t.txt", topics_text(300) + "<i>odd</i> </script><!-- a1\n" * 900)
    write("titles.csv", "id,title\na1,<b>Tea</b> - green\na2,Cup\n")
    cli("train", "t.txt", "-o", "m.w2v", *SMALL_FLAGS, "--tokenizer=whitespace", "--labels=titles.csv")
    cli("export", "m.w2v", "p.html", "--with-text")
    await visit(tab, "p.html")
    assert "Cup" in await ask(tab, "<b>tea</b> - green")
    assert await shown(tab, "h2") == ["<b>Tea</b> - green"]
    await ask(tab, "<i>odd</i>")
    assert "<i>odd</i> </script><!-- a1" in (await shown(tab, "#passages p"))[0]
    assert not await tab.locator("b, i").count()
