"""Downloads a file, and knows the user's proxies and which parts of a URL are secret."""

import hashlib
import os
import re
import ssl
from base64 import b64encode
from http.client import HTTPException
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import Request, urlopen

from xrepro.controller import activities, process
from xrepro.errors import InfrastructureError


def public(text: str, indexes: str = "") -> str:
    """Without the passwords of its URLs, or what looks like a token in the paths of the `indexes`."""
    for path in re.findall(r"""https?://[^/\s]+(/[^\s"',|]*)""", indexes):
        for part in re.findall(r"/(?=[^/]*[A-Z\d])[^/]{12,}", path):
            text = text.replace(part, "/...")
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def redacted(message: str, indexes: str) -> str:
    """For a message, whose addresses need not work. Any part of an index's path may be a token, as may any query."""
    found = re.findall(r"""https?://(?:[^/\s]*@)?([^/\s"',|]+)(/[^\s"',|?]*)""", indexes)
    parts = {unquote(part) for _, path in found for part in path.split("/") if part}
    # A path follows a URL's host, or an index's host, or stands alone. That leaves a Go module's name whole.
    starts = "|".join([r"://[^/\s]*", *(re.escape(host) for host, _ in found), r"(?<![\w.~/-])"])

    def hidden(address: re.Match[str]) -> str:
        path = address[2].rstrip(".,:;)]")
        shown = "/".join("..." if unquote(part) in parts else part for part in path.split("/"))
        return address[1] + shown + address[2][len(path) :] + ("?..." if address[3] else "")

    return public(re.sub(rf"""({starts})(/[^\s"'`<>?]*)(\?[^\s"'`<>]+)?""", hidden, message), indexes)


def proxy_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if re.fullmatch(r"(?i)(https?|all|no)_proxy", name)}


def download(url: str, target: Path, sha256: str | None, certificates: str | None = None) -> str:
    """Returns the address that it came from in the end. `certificates` is a file that replaces the system's."""
    digest, received = hashlib.sha256(), 0
    try:
        context = ssl.create_default_context(cafile=certificates) if certificates else None
        with urlopen(_request(url), timeout=60, context=context) as response, target.open("wb") as file:
            size = response.headers.get("Content-Length", "")
            activities.measure_by(lambda: _megabytes(received, size))
            while block := response.read1(1 << 16):
                process.check_interrupt()
                digest.update(block)
                received += file.write(block)
    except (OSError, ValueError, HTTPException) as error:
        raise InfrastructureError(public(f"cannot download {url}: {error}")) from error
    if sha256 is not None and digest.hexdigest() != sha256.lower():
        raise InfrastructureError(f"{public(url)} has sha256 {digest.hexdigest()}, not {sha256}")
    return str(response.url)


def _megabytes(received: int, size: str) -> str:
    return f"{received / 1e6:.1f}" + (f" of {float(size) / 1e6:.1f} MB" if size.isdecimal() else " MB")


def _request(url: str) -> Request:
    """urllib would take a user and password in the URL for part of the host's name."""
    request = Request(public(url))
    if account := urlsplit(url).netloc.rpartition("@")[0]:
        request.add_unredirected_header("Authorization", f"Basic {b64encode(unquote(account).encode()).decode()}")
    return request
