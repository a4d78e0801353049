"""Screenshots show the study's images pixel for pixel."""

import re

import numpy as np
import pytest
from browser.driver import SIDES, find
from browser.serving import ThreadServer
from builders import picture, save_picture
from playwright.sync_api import expect

WIDTH, HEIGHT = 333, 207
ROOMY = (1001, 603)
SETTINGS = "[levels.codecs]\njpeg = [90, 60, 30]\n[questions]\ntraining = 0\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory, _prepare_once):
    folder = tmp_path_factory.mktemp("pixels")
    save_picture(folder / "images" / "odd.png", picture(0, WIDTH, HEIGHT))
    running = ThreadServer(_prepare_once(folder / "images", SETTINGS))
    yield running
    running.kill()


def shown(observer, ratio, margin):
    assert observer.page.evaluate("devicePixelRatio") == pytest.approx(ratio)
    return observer.shown(margin=margin)


def locate_layers(observer, server, locate):
    """`locate(images)` for the encodes and then the held original, which must lie in the same places."""
    encodes = locate({side: server.frame(observer.trial, side) for side in SIDES})
    observer.page.keyboard.down("Space")
    assert locate(dict.fromkeys(SIDES, server.frame(observer.trial, "original"))) == encodes
    observer.page.keyboard.up("Space")
    return encodes


def assert_whole_and_exact(observer, server, ratio):
    def locate(images):
        parts = shown(observer, ratio, margin=3)
        return [find(images[side], parts[side]) for side in SIDES]

    locate_layers(observer, server, locate)


def exact_part_in_view(observer, server, ratio):
    """The image's row and column near the corner of both panes, which show it exactly."""

    def locate(images):
        parts = shown(observer, ratio, margin=-3)
        return [find(parts[side], images[side]) for side in SIDES]

    left, right = locate_layers(observer, server, locate)
    # The panes' corners may round differently by a pixel or two.
    assert np.abs(np.subtract(left, right)).max() <= 2
    return np.array(left)


def test_pixels_stay_exact_as_the_ratio_changes(server, visit):
    observer = visit(server, no_viewport=True)
    observer.begin()
    for ratio in (1.25, 2, 0.8, 1):
        observer.set_screen(*ROOMY, ratio)
        frame = observer.pane("left").locator(".frame")
        expect(frame).to_have_css("width", re.compile(rf"^{int(WIDTH / ratio)}\D"))
        assert_whole_and_exact(observer, server, ratio)


@pytest.mark.parametrize("ratio", [1, 1.1, 1.25, 2, 2.625])
def test_pixels_are_exact_on_a_real_screen(server, visit, real_screen, ratio):
    observer = visit(server, real_screen(ratio), no_viewport=True)
    observer.set_screen(*ROOMY)
    observer.begin()
    assert_whole_and_exact(observer, server, ratio)


@pytest.mark.parametrize("ratio", [1, 1.25, 2])
def test_large_pictures_pan_together_and_stay_exact(server, visit, real_screen, ratio):
    observer = visit(server, real_screen(ratio), no_viewport=True)
    observer.begin()
    observer.set_screen(int(251 / ratio), 251 + int(160 / ratio))
    assert "Drag to see more" in observer.pane("left").inner_text()
    before = exact_part_in_view(observer, server, ratio)

    x, y = observer.middle_of("right")
    observer.page.mouse.move(x, y)
    observer.page.mouse.down()
    observer.page.mouse.move(x - 13, y + 9, steps=3)
    observer.page.mouse.up()
    moved = exact_part_in_view(observer, server, ratio) - before
    assert moved == pytest.approx([-9 * ratio, 13 * ratio], abs=1)


def test_panning_reaches_the_last_pixel(server, visit):
    observer = visit(server, no_viewport=True)
    observer.begin()
    observer.set_screen(201, 381, 1.25)
    for key in ["Shift+ArrowRight", "Shift+ArrowDown"] * 4:
        observer.page.keyboard.press(key)
    for side, part in shown(observer, 1.25, margin=3).items():
        find(server.frame(observer.trial, side)[-20:, -20:], part)
