"""Serves a folder on the loopback address, and opens it in the system's Chromium."""

import contextlib
import functools
import http.server
import os
import shutil
import threading


class _PlainHost(http.server.SimpleHTTPRequestHandler):
    """It knows only the types that every static host does."""

    def guess_type(self, path):
        known = {".html": "text/html", ".js": "text/javascript"}
        return known.get(os.path.splitext(path)[1], "application/octet-stream")

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def served(folder):
    handler = functools.partial(_PlainHost, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
            chromium_sandbox=os.geteuid() != 0,  # It cannot start one as root.
        )
        with contextlib.closing(browser):
            yield browser


def started(frame):
    """Wait for the first frame or the end. Returns the page's message, or None if it plays."""
    frame.wait_for_selector("main[hidden], #again:not([hidden])", state="attached", timeout=120_000)
    return frame.text_content("#message") if frame.is_visible("main") else None
