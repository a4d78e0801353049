"""HDR studies, as far as a browser without an HDR panel can show.

Told that its screen is HDR10, Chromium reports a high dynamic range, but has no headroom in a screenshot.
"""

import imagecodecs
import numpy as np
import pytest
from browser.driver import SIDES, decode, launch_chromium
from playwright.sync_api import expect

from noticeable.study.display_check import digits_of
from noticeable.study.folder import Study

HDR_TRIPLETS = """protocol = "aic3"
[images]
range = "hdr"
[levels]
by = "quality"
[levels.codecs]
avif = [80]
[aic3]
traps = 0
bias_questions = 0
"""
# Rec. 2100 primaries, PQ, RGB, full range.
PQ_TAG = b"cICP" + bytes([9, 16, 0, 1])
# Whatever on the way from an image up to the root would blend it, or limit its range.
FLATTENING = """(image) => {
  const harmless = {
    opacity: "1", filter: "none", backdropFilter: "none", mixBlendMode: "normal", maskImage: "none",
    dynamicRangeLimit: "no-limit",
  };
  const found = [];
  for (let node = image; node; node = node.parentElement) {
    const style = getComputedStyle(node);
    found.push(...Object.keys(harmless).filter((name) => style[name] !== harmless[name]));
  }
  return found;
}"""
# The brightest value, where SDR white is 1, as Chromium renders an image for a screen with twice that light.
PEAK_WITH_HEADROOM = """(image) => {
  const { naturalWidth: width, naturalHeight: height } = image;
  const context = new OffscreenCanvas(width, height).getContext("2d", { colorType: "float16" });
  if (!("globalHDRHeadroom" in context)) return null;
  context.globalHDRHeadroom = 1;
  context.drawImage(image, 0, 0);
  const { data } = context.getImageData(0, 0, width, height, { pixelFormat: "rgba-float16" });
  return data.reduce((peak, value) => Math.max(peak, value));
}"""
SET_RANGE = """(high) => {
  window.realMatchMedia ??= matchMedia.bind(window);
  window.matchMedia = (query) => realMatchMedia(!high && query.includes("dynamic-range") ? "not all" : query);
}"""


@pytest.fixture(scope="module")
def hdr_chromium(playwright):
    flags = ["--force-color-profile=hdr10", "--enable-blink-features=CanvasGlobalHDRHeadroom"]
    with launch_chromium(playwright, *flags) as browser:
        yield browser


@pytest.fixture
def study(study_with):
    return study_with(HDR_TRIPLETS, hdr=True)


def enter_digits(observer, study, *, rightly=True):
    picture = observer.page.locator("#display-check:not([hidden]) img")
    with Study.open(study) as opened:
        digits = digits_of(opened, picture.get_attribute("src").rpartition("/")[2])
    observer.page.get_by_label("The digits").fill(digits if rightly else f"{(int(digits) + 1) % 10_000:04}")
    observer.button("Continue").click()


def test_a_display_without_headroom_cannot_enter(study, serve, visit, hdr_chromium):
    server = serve(study, aic3={"boosted": False})
    observer = visit(server)
    assert observer.next_screen() == "no-hdr"
    observer.button("Check again").click()
    assert observer.next_screen() == "no-hdr"

    # Nor does it help to claim the capability: SDR shows nothing but white where the digits are.
    observer.page.evaluate("() => { window.matchMedia = () => ({ matches: true }); }")
    observer.go_on("no-hdr")
    for one in (observer, visit(server, hdr_chromium)):
        one.go_on("welcome")
        one.go_on("viewing")
        picture = one.page.locator("#digits-picture img")
        served = imagecodecs.png_decode(server.served(picture.get_attribute("src").removeprefix("/api/")))
        assert served[..., 3].any()
        assert (decode(picture.screenshot()) == 255).all()
    enter_digits(one, study, rightly=False)
    expect(one.page.locator("#digits-complaint")).to_contain_text("not the digits")
    one.button("I see no digits").click()
    assert one.next_screen() == "no-hdr"
    with Study.open(study) as opened:
        assert opened.database.value("SELECT count(*) FROM sessions") == 0


def test_the_digits_and_the_frames_rise_above_white_given_headroom(study, serve, visit, hdr_chromium):
    observer = visit(serve(study, aic3={"plain": False}), hdr_chromium, hz=60)
    for screen in ("welcome", "viewing", "flicker"):
        observer.go_on(screen)
    peak = observer.page.locator("#digits-picture img").evaluate(PEAK_WITH_HEADROOM)
    if peak is None:
        pytest.skip("this Chromium's canvas cannot render for a given headroom")
    # Twice the light, on sRGB's curve.
    assert peak == pytest.approx(1.055 * 2 ** (1 / 2.4) - 0.055, abs=0.01)
    enter_digits(observer, study)
    observer.go_on("briefing")
    assert observer.pane("left").locator("img[data-layer=encode]").evaluate(PEAK_WITH_HEADROOM) > 1.2


@pytest.mark.parametrize("protocol", ["plain", "boosted"])
def test_pq_frames_arrive_untouched_and_trials_halt_without_hdr(study, serve, visit, hdr_chromium, protocol):
    only = {name: name == protocol for name in ("plain", "boosted")}
    server = serve(study, aic3=only | {"flicker_seconds": 100, "plain_seconds": 100})
    observer = visit(server, hdr_chromium, hz=60)
    page, received = observer.page, {}
    page.on("response", lambda response: received.setdefault(response.url, response))
    observer.go_on("welcome")

    def take_seat():
        for screen in ("viewing", "flicker") if protocol == "boosted" else ("viewing",):
            observer.go_on(screen)
        enter_digits(observer, study)

    take_seat()
    observer.go_on("briefing")
    while observer.step(1) != ["encode encode"]:
        pass
    with Study.open(study) as opened:
        table = "boosted" if protocol == "boosted" else "conditions"
        for side, column in zip(SIDES, "ab", strict=True):
            stimulus = opened.database.value(
                f"SELECT stimulus FROM trials JOIN {table} USING (reference) "
                f"WHERE condition = {column} AND trial = ?",
                observer.trial,
            )
            image = observer.pane(side).locator("img[data-layer=encode]")
            png = received[image.evaluate("(image) => image.currentSrc")].body()
            assert png == opened.stimulus_file(stimulus).read_bytes()
            assert PQ_TAG in png
            assert imagecodecs.png_decode(png).dtype == np.uint16
            assert image.evaluate(FLATTENING) == []

    halted = observer.trial
    page.evaluate(SET_RANGE, False)
    expect(observer.heading("The display has left HDR")).to_be_visible()
    assert set(observer.step(12)) == {""}
    observer.release_frames()
    observer.go_on("hdr-lost")
    assert observer.next_screen() == "no-hdr"
    page.evaluate(SET_RANGE, True)
    observer.go_on("no-hdr")
    take_seat()
    observer.wait_for_trial_after(halted)
    if protocol == "plain":
        observer.look_at_original()
    observer.answer("tie")
    observer.expect_progress("1 of")
    responses = server.responses()
    assert list(responses["superseded"]) == [True, False]
    assert responses["dynamic_range"][1] == "high"
