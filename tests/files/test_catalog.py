import hashlib
import socket
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests.helpers import topics_text, write
from tests.tui.driving import click_on, running, sees
from w2vtui.files.catalog import CATALOG, Download

BODY = topics_text(100).encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        mode = self.path.split("/")[1]
        self.send_response({"moved": 302, "missing": 404}.get(mode, 200))
        self.send_header("Location", "/good/toy.txt")
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write({"cut": BODY[:100], "wrong": BODY.upper()}.get(mode, BODY))

    def log_message(self, *_):
        pass


@pytest.fixture
def offer(monkeypatch):
    """Makes the catalog one entry, on a server on loopback."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in list(CATALOG):
        monkeypatch.delitem(CATALOG, name)
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.requests = []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def add(mode):
        url = f"http://127.0.0.1:{server.server_port}/{mode}/toy.txt"
        entry = Download("toy", "corpus", "A toy", url, len(BODY), f"sha256:{hashlib.sha256(BODY).hexdigest()}")
        monkeypatch.setitem(CATALOG, "toy", entry)
        return entry, server.requests

    yield add
    server.shutdown()
    server.server_close()


def test_a_download_happens_only_when_asked_follows_a_redirect_and_is_cached(cli, offer):
    _, requests = offer("moved")
    assert "2.4 kB" in cli("fetch").out and "w2vtui fetch toy" in cli("vocab", "toy").err and not requests
    assert Path(cli("fetch", "toy").out.strip()).read_bytes() == BODY
    assert cli("fetch", "toy").status == 0 and len(cli("vocab", "toy", "--json").json) == 40
    assert requests == ["/moved/toy.txt", "/good/toy.txt"]


@pytest.mark.parametrize(("mode", "message"), [("cut", "cut off"), ("wrong", "wrong checksum"), ("missing", "404")])
def test_a_failed_download_leaves_nothing(cli, offer, mode, message):
    entry, _ = offer(mode)
    result = cli("fetch", "toy")
    assert result.status == 1 and message in result.err and not list(entry.path.parent.iterdir())


def test_offline_it_says_where_to_put_the_file_and_checks_what_is_put_there(cli, offer):
    entry, _ = offer("good")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        CATALOG["toy"] = replace(entry, url=f"http://127.0.0.1:{closed.getsockname()[1]}/toy.txt")
        message = cli("fetch", "toy").err
    assert "offline" in message and str(entry.path) in message
    write(entry.path, BODY)
    assert cli("vocab", "toy").status == 0
    write(entry.path, BODY.upper())
    assert "wrong checksum" in cli("vocab", "toy").err


async def test_setup_offers_the_catalog_and_asks_before_downloading(offer):
    _, requests = offer("good")
    async with running() as (app, pilot):
        await sees(app, "toy")
        await click_on(pilot, "toy")
        await pilot.press("enter")
        await sees(app, "Download toy?", "2.4 kB")
        assert not requests
        await pilot.press("y")
        await sees(app, "800 tokens")


def test_the_cache_shows_its_size_and_clears_all_but_downloads(cli, offer):
    offer("good")
    cli("fetch", "toy")
    cli("vocab", "toy")
    assert cli("cache", "--json").json["bytes"]["corpora"] > 3200
    sizes = cli("cache", "--clear", "--json").json["bytes"]
    assert sizes["corpora"] == 0 and sizes["downloads"] >= len(BODY)
    assert cli("cache", "--clear", "downloads", "--json").json["bytes"]["downloads"] == 0
