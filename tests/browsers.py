"""The system's own browsers under Playwright, and a web server, for the tests of the report page."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

PROGRAMS = {"chromium": "chromium", "firefox": "firefox-esr"}
PLAIN_HOST = "plain.test"  # loopback under a name, which Chromium does not count as secure
# What Jenkins sends with an archived file.
JENKINS_POLICY = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self'"


def launch(playwright, name):
    """Neither browser can look up a host, so they reach only loopback."""
    program = shutil.which(PROGRAMS[name])
    if not program:
        pytest.skip(f"{PROGRAMS[name]} is not on PATH")
    if name == "firefox":  # this channel speaks WebDriver BiDi, and so needs no patched Firefox
        preferences = {
            "network.dns.disabled": True,
            "network.proxy.type": 0,
            "browser.sessionhistory.max_total_viewers": 0,  # Playwright loses a page that Back takes from memory
        }
        return playwright.firefox.launch(channel="moz-firefox", executable_path=program, firefox_user_prefs=preferences)
    flags = [
        f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--no-proxy-server",
    ]
    return playwright.chromium.launch(executable_path=program, args=flags)


@contextmanager
def serving(folder, policy=None):
    """Yields the address of the folder, which is a subfolder of the site."""

    class Handler(SimpleHTTPRequestHandler):
        extensions_map = SimpleHTTPRequestHandler.extensions_map | {".log": "text/plain"}

        def end_headers(self):
            if policy:
                self.send_header("Content-Security-Policy", policy)
            super().end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder.parent)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{folder.name}"
        finally:
            server.shutdown()
