import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from browser.driver import PATIENCE_MS, ScriptedObserver, launch_chromium
from browser.serving import ThreadServer
from builders import edit_settings, picture, save_picture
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
def real_screen(playwright):
    """Launches a browser whose screen really has this ratio. Emulation lays the page out differently."""
    browsers = []

    def launch(ratio):
        browsers.append(launch_chromium(playwright, f"--force-device-scale-factor={ratio}"))
        return browsers[-1]

    yield launch
    for browser in browsers:
        browser.close()


@pytest.fixture(scope="session")
def one_image(tmp_path_factory):
    """Fixed designs grow with the number of images."""
    folder = tmp_path_factory.mktemp("one-image")
    save_picture(folder / "one.png", picture(0, 160, 120))
    return folder


@pytest.fixture
def small_study(one_image, _prepare_once, tmp_path):
    return lambda settings: Path(shutil.copytree(_prepare_once(one_image, settings), tmp_path / "small"))


@pytest.fixture
def serve(request):
    """Serves a study, by default `study`, with these changes by section, and by default no training."""
    with ExitStack() as cleanup:

        def start(study=None, questions=None, kind=ThreadServer, **sections):
            study = study or request.getfixturevalue("study")
            for section, values in {"questions": {"training": 0} | (questions or {}), **sections}.items():
                edit_settings(study, section, **values)
            server = kind(study)
            cleanup.callback(server.kill)
            return server

        yield start


@pytest.fixture
def visit(chromium):
    """Opens a server's page in a new profile. A script error or a breach of its policy fails the test.

    With `hz`, the page's frames come from `frames.js` at that rate.
    """
    errors = []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    with ExitStack() as cleanup:

        def open_page(server, browser=chromium, *, at="", hz=None, **device):
            page = cleanup.enter_context(browser.new_context(**device)).new_page()
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", lambda error: errors.append(error))
            page.on("console", note_breach)
            if hz:
                page.add_init_script(f"({Path(__file__).with_name('frames.js').read_text()})({hz})")
            page.goto(server.url + at)
            return ScriptedObserver(page)

        yield open_page
    assert errors == []
