from contextlib import ExitStack

import pytest
from browser.driver import ScriptedObserver, Server, launch_chromium
from builders import edit_settings
from playwright.sync_api import sync_playwright


# Not for the whole session: Playwright's event loop would be in the way of other folders' tests.
@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def chromium(playwright):
    with launch_chromium(playwright) as browser:
        yield browser


@pytest.fixture
def serve(study):
    """Serves `study` with these question settings, and without training unless they ask for it."""
    with ExitStack() as cleanup:

        def start(**questions):
            edit_settings(study, "questions", **{"training": 0, **questions})
            server = Server(study)
            cleanup.callback(server.kill)
            return server

        yield start


@pytest.fixture
def visit(chromium):
    """Opens a server's page in a new profile. A script error or a breach of its policy fails the test."""
    errors = []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    with ExitStack() as cleanup:

        def open_page(server, browser=chromium, **device):
            page = cleanup.enter_context(browser.new_context(**device)).new_page()
            page.on("pageerror", lambda error: errors.append(error))
            page.on("console", note_breach)
            page.goto(server.url)
            return ScriptedObserver(page)

        yield open_page
    assert errors == []
