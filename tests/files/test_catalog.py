import hashlib
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests.helpers import topics_text, write
from tests.tui.driving import running, sees
from w2vtui.files import transfer
from w2vtui.files.catalog import CATALOG, Download

BODY = topics_text(100).encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        mode, is_first = self.path.split("/")[1], len(self.server.requests) == 1
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * (mode not in ("rangeless", "sign-in", "notice"))
        self.server.starts.append(start)
        if mode == "early":
            start -= start % 500
        ends = {"cut": 1200, "flaky": start + 400, "rangeless": 1200 if is_first else None}
        ends |= {"unmeasured": start + 800, "partial": start + 800, "early": start + 700}
        pages = {"wrong": BODY.upper(), "sign-in": b"<p>Sign in", "notice": b"Closed today"}
        body = pages.get(mode, BODY)[start : ends.get(mode)]
        statuses = {"moved": 302, "missing": 404, "down": 503, "busy": 503 * is_first, "partial": 206}
        self.send_response(statuses.get(mode) or (206 if start else 200))
        self.send_header("Location", "/good/toy.txt")
        self.send_header("Retry-After", "1" if mode == "busy" else "0")
        self.send_header("Content-Type", "text/html" if mode == "sign-in" else "text/plain")
        if start or mode == "partial":
            self.send_header("Content-Range", f"bytes {start}-{start + len(body) - 1}/{len(BODY)}")
        if mode not in ("unmeasured", "sign-in"):
            self.send_header("Content-Length", str(len(body) if mode in ("partial", "notice") else len(BODY) - start))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def offer(monkeypatch):
    """Makes the catalog one entry, on a server on loopback."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(transfer, "PAUSES", (0, 0))
    for name in list(CATALOG):
        monkeypatch.delitem(CATALOG, name)
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.starts = [], []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def add(mode):
        url = f"http://127.0.0.1:{server.server_port}/{mode}/toy.txt"
        entry = Download("toy", "corpus", "A toy", url, len(BODY), f"sha256:{hashlib.sha256(BODY).hexdigest()}")
        monkeypatch.setitem(CATALOG, "toy", entry)
        return entry, server.requests

    add.server = server
    yield add
    server.shutdown()
    server.server_close()


def test_a_download_happens_only_when_asked_follows_a_redirect_and_is_cached(cli, offer):
    _, requests = offer("moved")
    assert "2.4 kB" in cli("fetch").out and "w2vtui fetch toy" in cli("vocab", "toy").err and not requests
    assert Path(cli("fetch", "toy").out.strip()).read_bytes() == BODY
    assert cli("fetch", "toy").status == 0 and len(cli("vocab", "toy", "--json").json) == 40
    assert requests == ["/moved/toy.txt", "/good/toy.txt"]


@pytest.mark.parametrize(
    ("mode", "message", "tries"), [("wrong", "wrong checksum", 1), ("missing", "404", 1), ("down", "503", 3)]
)
def test_a_failed_download_keeps_nothing_wrong(cli, offer, mode, message, tries):
    entry, requests = offer(mode)
    result = cli("fetch", "toy")
    assert result.status == 1 and message in result.err and len(requests) == tries
    assert not any(path.stat().st_size for path in entry.path.parent.glob("toy*")) and not entry.is_here


@pytest.mark.parametrize(
    ("mode", "starts"),
    [
        ("flaky", [0, 400, 800, 1200, 1600, 2000]),
        ("rangeless", [0, 0]),
        ("busy", [0, 0]),
        ("unmeasured", [0, 800, 1600]),
        ("partial", [0, 800, 1600]),
        ("early", [0, 700, 1200, 1700, 2200]),
    ],
)
def test_a_download_goes_on_by_itself(cli, offer, mode, starts):
    entry, _ = offer(mode)
    assert cli("fetch", "toy").status == 0 and entry.path.read_bytes() == BODY and offer.server.starts == starts


def test_the_next_command_goes_on_from_what_arrived(cli, offer):
    offer("cut")
    assert "cut off. The 50% that arrived is kept" in cli("fetch", "toy").err
    for mode in ("sign-in", "notice"):
        offer(mode)
        assert "something other than the file. The 50% that arrived is kept" in cli("fetch", "toy").err
    entry, _ = offer("good")
    assert cli("fetch", "toy").status == 0 and entry.path.read_bytes() == BODY and offer.server.starts[-1] == 1200
    assert [path.name for path in entry.path.parent.glob("toy*")] == ["toy.txt"]


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("openssl"), reason="needs OpenSSL's own store")
def test_a_certificate_is_trusted_only_if_the_system_trusts_it(cli, offer, monkeypatch):
    making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test"
    subprocess.run(["openssl", *making.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True)
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain("cert", "key")
    offer.server.socket = context.wrap_socket(offer.server.socket, server_side=True)
    entry, _ = offer("good")
    CATALOG["toy"] = replace(entry, url=entry.url.replace("http", "https"))
    message = cli("fetch", "toy").err
    assert "does not trust the certificate" in message and "offline" not in message
    monkeypatch.setenv("SSL_CERT_FILE", "cert")
    assert cli("fetch", "toy").status == 0


def test_a_proxy_that_fails_is_named_but_not_its_password(cli, offer, monkeypatch):
    offer("good")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("no_proxy", "elsewhere.invalid")
        monkeypatch.setenv("http_proxy", f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}")
        message = cli("fetch", "toy").err
    assert "through the proxy" in message and "secret" not in message and "offline" not in message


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
        await sees(app, "Download…")
        await pilot.press(*["down"] * 4, "enter")
        await sees(app, "toy")
        await pilot.press("enter")
        await sees(app, "Download toy?", "2.4 kB")
        assert not requests
        await pilot.press("y")
        await sees(app, "800 words")


def test_the_cache_shows_its_size_and_clears_all_but_downloads(cli, offer):
    offer("good")
    cli("fetch", "toy")
    cli("vocab", "toy")
    assert cli("cache", "--json").json["bytes"]["corpora"] > 3200
    sizes = cli("cache", "--clear", "--json").json["bytes"]
    assert sizes["corpora"] == 0 and sizes["downloads"] >= len(BODY)
    assert cli("cache", "--clear", "downloads", "--json").json["bytes"]["downloads"] == 0
