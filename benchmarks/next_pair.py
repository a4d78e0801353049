"""Time from an answer's key press to the next pair on screen, and the page's memory along the way.

A script answers as fast as the page allows, in headless Chromium, against a real server on loopback.
The browser gives both times: the key event's, and that of the frame which presented both new images.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from browser.driver import KEYS, ScriptedObserver, launch_chromium
from browser.serving import Server

ROWS = 6
SETTINGS = "[questions]\ntraining = 0\nanswers_per_reference = {answers}\nbreak_after_minutes = 1000\n"

INSTRUMENT = """() => {
  addEventListener("keydown", (event) => { window.pressedAt = event.timeStamp; window.painted = []; }, true);
  new MutationObserver(() => {
    for (const image of document.querySelectorAll("[data-layer=encode]")) image.elementTiming = "encode";
  }).observe(document.getElementById("stage"), { childList: true, subtree: true });
  new PerformanceObserver((list) => {
    window.painted?.push(...list.getEntries().map((entry) => entry.renderTime));
  }).observe({ type: "element" });
}"""
LATENCY_ONCE_ANSWERABLE = """async () => {
  const tie = document.querySelector("[data-action=tie]");
  while (painted.length < 2 || tie.ariaDisabled === "true") await new Promise((go) => setTimeout(go, 10));
  return Math.max(...painted) - pressedAt;
}"""


def renderer_megabytes(browser_devtools):
    """The resident size of the largest renderer, which is the page's. No collection is forced."""
    processes = browser_devtools.send("SystemInfo.getProcessInfo")["processInfo"]
    ids = ",".join(str(process["id"]) for process in processes if process["type"] == "renderer")
    return max(map(int, subprocess.check_output(["ps", "-o", "rss=", "-p", ids]).split())) / 1024


def describe(latencies):
    median, high = np.percentile(latencies, [50, 95])
    late = np.count_nonzero(np.array(latencies) >= 100)
    return f"median {median:3.0f} ms, 95% {high:3.0f} ms, worst {max(latencies):4.0f} ms, {late} over 100 ms"


def measure(browser, server, answers):
    page = browser.new_page(viewport={"width": 1920, "height": 1080})
    page.goto(server.url)
    observer = ScriptedObserver(page)
    observer.begin()
    observer.wait_until_answerable()
    page.evaluate(INSTRUMENT)
    browser_devtools = browser.new_browser_cdp_session()
    latencies = []
    for part in np.array_split(np.arange(answers), ROWS):
        for _ in part:
            page.keyboard.press(KEYS["left"])
            latencies.append(page.evaluate(LATENCY_ONCE_ANSWERABLE))
        memory = f"renderer {renderer_megabytes(browser_devtools):.0f} MB"
        print(f"to {len(latencies):5}: {describe(latencies[part[0] :])}; {memory}", flush=True)
    print(f"all     : {describe(latencies)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a folder of images")
    parser.add_argument("--answers", type=int, default=240)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as study, sync_playwright() as playwright:
        Path(study, "study.toml").write_text(SETTINGS.format(answers=arguments.answers + 1))
        server = Server(study, arguments.images)
        try:
            with launch_chromium(playwright) as browser:
                measure(browser, server, arguments.answers)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
