"""A real Chromium, and a scripted observer in it."""

import base64
import io
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

SIDES = ("left", "right")
KEYS = {"left": "ArrowLeft", "right": "ArrowRight", "tie": "ArrowDown"}
PHONE = {
    "viewport": {"width": 360, "height": 700},
    "device_scale_factor": 2,
    "has_touch": True,
    "is_mobile": True,
}
_NEXT_SCREEN = """() => {
  const { inert, dataset } = document.getElementById("trial");
  if (inert) return document.querySelector(".screen:not([hidden])")?.id;
  return dataset.trial !== window.answered && dataset.protocol;
}"""

_IS_SAVED = """() =>
  Object.entries(localStorage).every(([name, kept]) => !name.includes("unsent.") || kept === "{}")
"""
_HAS_SCREEN = """({ width, height, deviceScaleFactor: ratio }) =>
  Math.hypot(innerWidth - width, innerHeight - height) < 2
  && (!ratio || Math.abs(devicePixelRatio - ratio) < 0.01)
"""
# Far more than anything takes, even a first report on a busy machine.
PATIENCE_MS = 120_000

expect.set_options(timeout=PATIENCE_MS)


def launch_chromium(playwright, *flags):
    """The system's browser if there is one, else Playwright's own."""
    installed = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    return playwright.chromium.launch(
        executable_path=os.environ.get("NOTICEABLE_CHROMIUM") or next(installed, None),
        args=["--disable-gpu", "--disable-quic", *flags],
    )


def decode(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


def find(patch, pixels):
    """The row and column at which `pixels` holds exactly `patch`."""
    height, width = patch.shape[:2]
    for row, column in np.argwhere((pixels == patch[0, 0]).all(axis=2)):
        if np.array_equal(pixels[row : row + height, column : column + width], patch):
            return int(row), int(column)
    pytest.fail(f"no exact copy of the {width}×{height} pixels")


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

    def frame_boxes(self, panes=SIDES):
        return {pane: self.pane(pane).locator(".frame").bounding_box() for pane in panes}

    def middle_of(self, side):
        box = self.frame_boxes()[side]
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def set_screen(self, width, height, ratio=0):
        """Emulates a window, and a pixel ratio unless that is 0. For pages opened with `no_viewport`."""
        metrics = {"width": width, "height": height, "deviceScaleFactor": ratio, "mobile": False}
        self.devtools.send("Emulation.setDeviceMetricsOverride", metrics)
        self._wait_until(_HAS_SCREEN, metrics)
        self.settle()

    def settle(self):
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def screenshot(self):
        """Straight from the browser: Playwright's own would undo `set_screen`."""
        return decode(base64.b64decode(self.devtools.send("Page.captureScreenshot")["data"]))

    def shown(self, panes=SIDES, margin=0):
        """Each pane's pixels on the screen, with `margin` more all round."""
        screen, ratio = self.screenshot(), self.page.evaluate("devicePixelRatio")
        parts = {}
        for pane, box in self.frame_boxes(panes).items():
            x, y, width, height = (round(box[key] * ratio) for key in ("x", "y", "width", "height"))
            parts[pane] = screen[y - margin : y + height + margin, x - margin : x + width + margin]
        return parts

    def go_on(self, screen):
        """Takes that screen's main way on."""
        self.page.locator(f"#{screen} .primary:visible").click()
        self._wait_for(f"#{screen}[hidden]")

    def begin(self, *screens):
        """From the first screen to the first trial, through any `screens` after the viewing conditions."""
        for screen in ("welcome", "viewing", *screens, "briefing"):
            self.go_on(screen)
        self._wait_for("#trial[data-trial]:not([inert])")
        # Nothing counts before the first frame is drawn.
        self.settle()

    def join(self):
        """A crowd's way from the first screen to beyond the viewing conditions."""
        self.go_on("welcome")
        self.button("I agree").click()
        self.describe_seat()

    def describe_seat(self):
        self.page.get_by_label("Your distance").fill("55")
        self.page.get_by_label("Light in the room").select_option("dim")
        self.page.get_by_label("Hold a bank card").fill("5")
        self.go_on("viewing")

    def step(self, count, periods=1):
        """Holds the frames of a page opened with `hz`, and draws this many. Gives the layers in each."""
        return self.page.evaluate("(both) => screenFrames.step(...both)", [count, periods])

    def release_frames(self):
        self.page.evaluate("screenFrames.release()")

    def next_screen(self):
        """Waits for an unanswered trial, or a screen, and gives its protocol or id."""
        return self._wait_until(_NEXT_SCREEN).json_value()

    def look_at_original(self):
        self.page.keyboard.down("Space")
        self.wait_until_the_look_counts()
        self.page.keyboard.up("Space")

    def wait_until_the_look_counts(self):
        self._wait_for("#trial:not(.lacks-toggles) [data-showing=original]")

    def press(self, action, *, how="click"):
        """Works a trial's button by "click", "tap" or "key", and gives the id of the trial."""
        self.wait_until_answerable(action)
        trial = self.page.evaluate("window.answered = document.getElementById('trial').dataset.trial")
        if how == "key":
            self.page.keyboard.press(KEYS.get(action, str(action)))
        else:
            getattr(self.page.locator(f"[data-action='{action}']"), how)(force=True)
        return trial

    def wait_until_answerable(self, action="tie"):
        self._wait_for(f"#trial:not([inert]) [data-action='{action}'][aria-disabled=false]")

    def wait_for_trial_after(self, trial):
        self._wait_for(f"#trial:not([data-trial='{trial}'])")

    def wait_until_saved(self):
        """The page moves on before the server has an answer."""
        self._wait_until(_IS_SAVED)

    def _wait_for(self, selector):
        self._wait_until("(selector) => document.querySelector(selector)", selector)

    def _wait_until(self, condition, argument=None):
        # By a timer, since a test may hold the frames, and `expect` looks only twice a second.
        return self.page.wait_for_function(condition, arg=argument, polling=15)

    def answer(self, choice):
        """Answers by key, and gives the id of the trial."""
        return self.press(choice, how="key")

    def expect_progress(self, text):
        expect(self.page.locator("header .progress-text")).to_contain_text(text)

    def expect_showing(self, left, right):
        for side, layer in (("left", left), ("right", right)):
            expect(self.pane(side).locator(f"[data-layer={layer}]")).to_have_css("opacity", "1")
            expect(self.pane(side)).to_have_attribute("data-showing", layer)
