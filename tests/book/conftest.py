"""The built site, served on loopback and opened in Chromium. `make browser-test` builds it."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browsing import DESKTOP, PATIENCE_MS, SITE
from playwright.sync_api import sync_playwright


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="session")
def origin():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium")
    assert program, "the browser test needs `chromium` on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def page(browser, origin):
    """A tab that fails its test on a script error, a missing file or a request to another host."""
    faults = []

    def refuse(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    def note_failure(response):
        if response.status >= 400:
            faults.append(f"{response.status} for {response.url}")

    tab = browser.new_page(base_url=origin, viewport=DESKTOP)
    tab.set_default_timeout(PATIENCE_MS)
    tab.route(lambda url: not url.startswith(origin), refuse)
    tab.on("response", note_failure)
    tab.on("pageerror", lambda error: faults.append(f"script error: {error}"))
    yield tab
    tab.close()
    assert faults == []
