"""A real server process, a real Chromium, and a scripted observer between them."""

import base64
import io
import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import httpx
import numpy as np
from PIL import Image
from playwright.sync_api import expect

from noticeable.study.answers import responses_table
from noticeable.study.folder import Study

SIDES = ("left", "right")
KEYS = {"left": "ArrowLeft", "right": "ArrowRight", "tie": "ArrowDown"}

expect.set_options(timeout=30_000)


def launch_chromium(playwright, *flags):
    """The system's browser if there is one, else Playwright's own."""
    installed = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    return playwright.chromium.launch(
        executable_path=os.environ.get("NOTICEABLE_CHROMIUM") or next(installed, None),
        args=["--disable-gpu", "--disable-quic", *flags],
    )


def decode(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


class Server:
    """`noticeable serve`, or `run` if given images, on a free loopback port that it keeps when restarted."""

    def __init__(self, study, images=None):
        self._study = study
        command = ["run", images, study, "--no-browser"] if images else ["serve", study]
        self._command = [sys.executable, "-m", "noticeable", *map(str, command)]
        self._port = 0
        self.start()

    def start(self):
        command = [*self._command, "--port", str(self._port)]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url = self._process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), f"the server printed {self.url!r}"
        self._port = urlsplit(self.url).port

    def kill(self):
        self._process.kill()
        self._process.communicate()

    def frame(self, trial, layer):
        reply = httpx.get(f"{self.url}api/trials/{trial}/images/{layer}", timeout=60, trust_env=False)
        return decode(reply.raise_for_status().content)

    def responses(self):
        """Read from the study's database, which is quicker than asking for a report."""
        with Study.open(self._study) as study:
            return responses_table(study)


class ScriptedObserver:
    """Works the page through its keys and buttons."""

    def __init__(self, page):
        self.page = page
        self.devtools = page.context.new_cdp_session(page)
        self.warning = page.get_by_role("alert")

    @property
    def trial(self):
        return self.page.locator("#trial").get_attribute("data-trial")

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def heading(self, name):
        return self.page.get_by_role("heading", name=name)

    def pane(self, side):
        return self.page.locator(f"[data-pane={side}]")

    def frame_boxes(self):
        return {side: self.pane(side).locator(".frame").bounding_box() for side in SIDES}

    def middle_of(self, side):
        box = self.frame_boxes()[side]
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def set_screen(self, width, height, ratio=0):
        """Emulates a window, and a pixel ratio unless that is 0. For pages opened with `no_viewport`."""
        metrics = {"width": width, "height": height, "deviceScaleFactor": ratio, "mobile": False}
        self.devtools.send("Emulation.setDeviceMetricsOverride", metrics)
        self.settle()

    def settle(self):
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def screenshot(self):
        """Straight from the browser: Playwright's own would undo `set_screen`."""
        return decode(base64.b64decode(self.devtools.send("Page.captureScreenshot")["data"]))

    def begin(self):
        """From the first screen to the first pair, leaving the viewing conditions as they are."""
        self.page.locator("#welcome .primary:visible").click()
        self.button("Save and begin").click()
        self.wait_until_answerable()

    def wait_until_answerable(self):
        expect(self.page.locator("[data-action=tie]")).to_be_enabled()

    def wait_for_trial_after(self, trial):
        expect(self.page.locator("#trial")).not_to_have_attribute("data-trial", trial)

    def answer(self, choice):
        """Answers by key, and gives the id of the trial."""
        self.wait_until_answerable()
        trial = self.trial
        self.page.keyboard.press(KEYS[choice])
        return trial

    def expect_progress(self, text):
        expect(self.page.locator("header .progress-text")).to_contain_text(text)

    def expect_showing(self, left, right):
        for side, layer in (("left", left), ("right", right)):
            expect(self.pane(side).locator(f"[data-layer={layer}]")).to_have_css("opacity", "1")
            expect(self.pane(side)).to_have_attribute("data-showing", layer)
