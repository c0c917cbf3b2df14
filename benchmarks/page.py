"""The web page in Chromium: its size, its speed, and how far its neighbours are the app's."""

import shutil
import time
import warnings
from pathlib import Path
from statistics import median

import numpy as np
from playwright.sync_api import Browser, sync_playwright

import w2vtui
from benchmarks.bench import Bench, table

_QUERIES = 200
_READY = """new Promise((done) => {
  const look = () => document.querySelector("#neighbours a") ? done(performance.now()) : requestAnimationFrame(look);
  look();
})"""
# From the form's being sent until the frame with the answer has been drawn.
_ASK = """async (query) => {
  document.getElementById("query").value = query;
  const began = performance.now();
  const changed = new Promise((done) => addEventListener("hashchange", done, { once: true }));
  document.forms[0].requestSubmit();
  await changed;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return [performance.now() - began, Array.from(document.querySelectorAll("#neighbours bdi"), (it) => it.textContent)];
}"""


def measured(browser: Browser, model: w2vtui.Model, path: Path, with_text: bool) -> list[float]:
    began = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        model.export(path, with_text=with_text, force=True)
    seconds, openings = time.process_time() - began, []
    for _ in range(3):
        tab = browser.new_page()
        tab.goto(path.as_uri(), wait_until="commit")
        openings.append(tab.evaluate(_READY) / 1000)
    words = [word for word in model.vectors.words[:30_000] if word.isalpha()]
    drawn = np.random.default_rng(0).choice(words, (_QUERIES, 4), replace=False).tolist()
    times, alone, summed = [], list[int](), list[int]()
    for word, a, b, c in drawn:
        for shared, query, terms in ((alone, word, ([word], [])), (summed, f"{a} - {b} + {c}", ([a, c], [b]))):
            took, found = tab.evaluate(_ASK, query)
            times.append(took)
            shared.append(len({near for near, _ in model.vectors.most_similar(*terms)} & set(found)))
    speeds = median(openings), median(times), float(np.percentile(times, 95))
    return [seconds, path.stat().st_size / 1e6, *speeds, float(np.mean(alone)), float(np.mean(summed))]


def measure(bench: Bench) -> None:
    addresses = w2vtui.train(bench.addresses, metadata=bench.data / "corpora/sotu.csv")
    cases = (
        ("Addresses", addresses, False),
        ("With text", addresses, True),
        ("wiki17m", w2vtui.train(bench.wiki), False),
    )
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        rows = [[name, *measured(browser, model, bench.work / "page.html", text)] for name, model, text in cases]
    table(("", "Export, CPU s", "MB", "Opens, s", "Query, ms", "95th percentile", "Of ten: words", "Sums"), rows)
