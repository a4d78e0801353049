"""The flicker's phases in real time, from a recording of the screen, beside what the page itself reports.

Headless Chromium draws 60 frames a second. Each frame that it presents is captured with its time, and
matched pixel for pixel against the served images.
"""

import argparse
import base64
import sys
import tempfile
from itertools import groupby
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from browser.driver import SIDES, ScriptedObserver, decode, launch_chromium
from browser.serving import Server
from builders import picture, save_picture

SIDE = 256
SETTINGS = """protocol = "aic3"
[levels.codecs]
jpeg = [90, 70, 50]
[questions]
training = 0
[aic3]
plain = false
"""


def record(observer, server, screen):
    """Lets one trial run out. Gives the time at which each layer came up, and the layer."""
    captured = []

    def keep(frame):
        captured.append(frame)
        observer.devtools.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    observer.devtools.on("Page.screencastFrame", keep)
    observer.devtools.send("Page.startScreencast", {"format": "png"})
    with observer.page.expect_response("**/answer"):
        observer.go_on(screen)
    observer.devtools.send("Page.stopScreencast")
    observer.devtools.remove_listener("Page.screencastFrame", keep)

    original = server.frame(observer.trial, "original")
    layers = {
        "encode": [server.frame(observer.trial, side) for side in SIDES],
        "original": [original] * 2,
        "blank": [np.full_like(original, 0x76)] * 2,
    }
    corners = [(round(box["y"]), round(box["x"])) for box in observer.frame_boxes().values()]

    def layer_in(frame):
        pixels = decode(base64.b64decode(frame["data"]))
        panes = [pixels[y : y + SIDE, x : x + SIDE] for y, x in corners]
        return next((name for name in layers if all(map(np.array_equal, panes, layers[name]))), "other")

    captured.sort(key=lambda frame: frame["metadata"]["timestamp"])
    return [
        (1000 * next(same)["metadata"]["timestamp"], layer) for layer, same in groupby(captured, layer_in)
    ]


def describe(phases):
    low, median, high = np.percentile(phases, [0, 50, 100])
    return f"{len(phases)} phases, median {median:.1f} ms, from {low:.1f} to {high:.1f} ms"


def measure(browser, server, trials):
    page = browser.new_page(viewport={"width": 2 * SIDE + 200, "height": SIDE + 200})
    page.goto(server.url)
    observer = ScriptedObserver(page)
    for screen in ("welcome", "viewing", "flicker"):
        observer.go_on(screen)
    phases, strays = [], 0
    for number in range(trials):
        times, layers = zip(*record(observer, server, "timed-out" if number else "briefing"), strict=True)
        # The original leads in.
        shown = range(layers.index("encode"), len(layers))
        flickered = [index for index in shown if layers[index] in ("encode", "original")]
        phases += [times[index + 1] - times[index] for index in flickered]
        strays += flickered[-1] - flickered[0] + 1 - len(flickered)
    responses = server.responses()
    print(f"recorded: {describe(phases)}; {strays} blank or mixed frames between them")
    print(f"reported: {describe(np.array(' '.join(responses['phases_ms']).split(), float))}")
    print(f"{(responses['fault'] == 'timing').sum()} of {trials} trials marked for their timing")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=4)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        images, study = Path(scratch, "images"), Path(scratch, "study")
        save_picture(images / "blocks.png", picture(0, SIDE, SIDE))
        study.mkdir()
        (study / "study.toml").write_text(SETTINGS)
        server = Server(study, images)
        try:
            with launch_chromium(playwright) as browser:
                measure(browser, server, arguments.trials)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
