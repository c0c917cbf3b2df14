"""One file over HTTP, going on from whatever has arrived."""

import re
import ssl
import time
from collections.abc import Callable
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import BinaryIO
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import HTTPSHandler, Request, build_opener, getproxies, proxy_bypass

import truststore

from w2vtui.errors import W2VError

TIMEOUT = 20  # seconds without a byte
PAUSES = (1, 2, 4)  # seconds, after tries that got no further
_LONGEST_PAUSE = 60
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)

Progress = Callable[[float], None]


class _RequestError(Exception):
    def __init__(self, cause: str, advice: str = "Try again", *, may_pass: bool = False, pause: int = 0) -> None:
        self.cause = cause
        self.advice = advice
        self.may_pass = may_pass
        self.pause = pause


def transfer(url: str, part: Path, size: int, progress: Progress, by_hand: str) -> None:
    """Fills `part` to `size` bytes, and takes none away. The caller checks them."""
    with part.open("ab") as file:
        furthest, pauses = file.tell(), iter(PAUSES)
        while file.tell() < size:
            try:
                return _receive(url, file, size, progress)
            except _RequestError as error:
                if file.tell() > furthest:
                    furthest, pauses = file.tell(), iter(PAUSES)
                if not error.may_pass or error.pause > _LONGEST_PAUSE or (pause := next(pauses, None)) is None:
                    kept = f" The {file.tell() / size:.0%} that arrived is kept." if file.tell() else ""
                    raise W2VError(error.cause + kept, f"{error.advice}, or {by_hand}") from error
                until = time.monotonic() + max(pause, error.pause)
                while time.monotonic() < until:
                    progress(file.tell() / size)
                    time.sleep(0.1)


def _receive(url: str, file: BinaryIO, size: int, progress: Progress) -> None:
    request = Request(url, headers={"Range": f"bytes={file.tell()}-"} if file.tell() else {})
    opener = build_opener(HTTPSHandler(context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)))
    try:
        response = opener.open(request, timeout=TIMEOUT)
    except (OSError, HTTPException) as error:
        raise _explained(url, error) from error
    with response:
        at = _first_byte(url, response, file.tell(), size)
        while at < size:
            try:
                data = response.read1(min(2**20, size - at))
            except (OSError, HTTPException) as error:
                raise _explained(url, error) from error
            if not data:
                raise _explained(url, None)
            file.write(data[file.tell() - at :])  # a server that takes no ranges sends again what we have
            at += len(data)
            progress(file.tell() / size)


def _first_byte(url: str, response: HTTPResponse, held: int, size: int) -> int:
    """Where in the file a reply begins. Refuses one that is not of the file, or that would leave a gap."""
    if part := re.fullmatch(r"bytes (\d{1,18})-\d+/(\d{1,18}|\*)", response.headers.get("Content-Range", "")):
        first = int(part[1])
        whole = None if part[2] == "*" else int(part[2])
    else:
        first = 0
        whole = response.length
    if first > held or whole not in (size, None) or response.headers.get_content_type() == "text/html":
        raise _RequestError(
            f"{urlsplit(url).netloc} sent something other than the file.",
            "If this network has a sign-in page, sign in and try again",
        )
    return first


def _explained(url: str, error: Exception | None) -> _RequestError:
    scheme, host = urlsplit(url)[:2]
    if isinstance(error, HTTPError) and error.code != HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        asked = error.headers.get("Retry-After", "")
        return _RequestError(
            f"{host} answered {error.code} {error.reason}.",
            may_pass=error.code in _PASSING_STATUSES,
            pause=int(asked) if asked.isdecimal() else 0,
        )
    if not isinstance(error, URLError):
        return _RequestError(f"The download from {host} was cut off.", may_pass=True)
    if isinstance(error.reason, ssl.SSLCertVerificationError):
        return _RequestError(
            f"This system does not trust the certificate shown for {host} ({error.reason}).",
            "Check the clock; if your network inspects traffic, add its certificate to the system's",
        )
    if scheme in getproxies() and not proxy_bypass(host):  # its address may hold a password, so it is not shown
        return _RequestError(
            f"Cannot reach {host} through the proxy ({error.reason}).",
            f"Set {scheme}_proxy to an HTTP proxy (SOCKS and PAC are not supported)",
        )
    return _RequestError(f"Cannot reach {host} ({error.reason}); you may be offline.", may_pass=True)
