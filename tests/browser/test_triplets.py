"""JPEG AIC-3's plain and boosted triplets. Flicker runs on a frame source that no load can disturb."""

from itertools import groupby

import numpy as np
import pytest
from browser.driver import SIDES
from browser.studies import TRIPLETS
from playwright.sync_api import expect

ENCODES, ORIGINALS, BLANK = "encode encode", "original original", ""
SET_HIDDEN = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
# The page reads this whenever it updates the pictures, which then takes as long as on a busy machine.
SLOW_UPDATES = """() => Object.defineProperty(visualViewport, "scale", { get() {
  for (const end = performance.now() + 20; performance.now() < end; );
  return 1;
} }) && null"""
# Gives the times from the start at which the original came up, while Space is tapped twenty times a second.
DRUM_ON_SPACE = """async () => {
  const [start, times] = [performance.now(), []];
  const slot = document.querySelector("[data-pane=left]");
  new MutationObserver((changes) => {
    const cameUp = changes[0].oldValue === "encode" && slot.dataset.showing === "original";
    if (cameUp) times.push(performance.now() - start);
  }).observe(slot, { attributeFilter: ["data-showing"], attributeOldValue: true });
  for (let turn = 0; times.length < 3 || turn % 2; turn++) {
    dispatchEvent(new KeyboardEvent(turn % 2 ? "keyup" : "keydown", { code: "Space", key: " " }));
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
  return times;
}"""


@pytest.fixture
def triplets(serve, small_study):
    return lambda questions=None, **aic3: serve(small_study(TRIPLETS), questions, aic3=aic3)


def begin_held(observer):
    """Up to the first flicker, of which no frame is drawn yet."""
    for screen in ("welcome", "viewing", "flicker"):
        observer.go_on(screen)
    expect(observer.page.locator("#briefing")).to_be_visible()
    observer.step(32)
    observer.go_on("briefing")


def runs(frames):
    return [(layers, len(list(same))) for layers, same in groupby(frames)]


def test_a_whole_study_stores_the_less_distorted_as_better(triplets, visit):
    server = triplets({"training": 1}, flicker_seconds=100, plain_seconds=100)
    observer = visit(server, hz=60)
    observer.go_on("welcome")
    observer.go_on("viewing")
    observer.go_on("flicker")
    titles = []
    while (screen := observer.next_screen()) != "done":
        if screen == "briefing":
            titles.append(observer.page.locator("#briefing h1").inner_text())
            observer.go_on("briefing")
            continue
        question = observer.page.locator("#prompt").inner_text()
        assert question.endswith("hich is more distorted?")
        if screen == "plain":
            observer.look_at_original()
        closer, distorted = server.sides_by_error(observer.trial)
        observer.press(distorted)
        if question.startswith("Practice"):
            expect(observer.heading("Correct")).to_be_visible()
            expect(observer.pane(closer).get_by_text("✓ Undamaged")).to_be_visible()
            observer.press("continue")

    assert titles == ["Practice", "Now your answers count", "Time for a short rest", "Now your answers count"]
    responses = server.responses()
    assert responses["protocol"].value_counts().to_dict() == {"plain": 7, "boosted": 7}
    assert responses["fault"].isna().all()
    milder = np.where(responses["a_level"] < responses["b_level"], "a", "b")
    assert list(responses["better"]) == list(milder)


def test_plain_triplets_need_the_original_and_ration_it(triplets, visit):
    server = triplets(boosted=False, plain_seconds=100)
    observer = visit(server)
    observer.begin()
    observer.page.wait_for_timeout(500)
    observer.page.keyboard.press("ArrowLeft")
    expect(observer.page.get_by_role("status")).to_have_text("Hold for the original first.")

    observer.page.mouse.move(*observer.middle_of("right"))
    observer.page.mouse.down()
    observer.expect_showing("original", "original")
    observer.page.mouse.up()
    observer.expect_showing("encode", "encode")
    _, second, third = observer.page.evaluate(DRUM_ON_SPACE)
    assert second >= 500
    assert third >= 1000
    observer.wait_for_trial_after(observer.answer("tie"))

    observer.page.evaluate(SET_HIDDEN, True)
    expect(observer.heading("Paused while you were away")).to_be_visible()
    observer.page.evaluate(SET_HIDDEN, False)
    observer.go_on("away")
    observer.wait_until_saved()
    answered, hidden = server.responses().itertuples()
    assert (answered.better, answered.toggles, answered.superseded) == ("tie", 4, False)
    assert (hidden.better, hidden.fault, hidden.superseded) == ("skip", "hidden tab", True)


def test_the_page_waits_after_each_time_out_and_a_run_of_them_needs_a_new_session(triplets, visit):
    server = triplets(boosted=False, plain_seconds=0.1)
    observer = visit(server)
    observer.go_on("welcome")
    observer.go_on("viewing")
    observer.page.evaluate(SLOW_UPDATES)
    observer.go_on("briefing")
    expect(observer.heading("Time ran out")).to_be_visible()
    observer.page.wait_for_timeout(400)
    observer.wait_until_saved()
    (row,) = server.responses().itertuples()
    assert (row.better, row.fault) == ("skip", "no answer")
    assert row.response_ms >= 99

    while observer.next_screen() != "faults":
        observer.page.evaluate("document.querySelector('#timed-out:not([hidden]) button')?.click()")
    observer.go_on("faults")
    with observer.page.expect_response("**/answer"):
        observer.button("Save and go on").click()
    assert server.responses()["session"].nunique() == 2


def test_phases_are_whole_frames_at_any_refresh_rate(triplets, visit):
    server = triplets(plain=False)
    for hz, frames in {60: 6, 75: 8, 144: 14}.items():
        observer = visit(server, hz=hz)
        begin_held(observer)
        lead_in, *flicker, blank = runs(observer.step(12 * hz))
        expect(observer.heading("Time ran out")).to_be_visible()
        observer.wait_until_saved()
        assert lead_in == (ORIGINALS, round(0.2 * hz))
        assert set(flicker[::2]) == {(ENCODES, frames)}
        assert set(flicker[1::2]) == {(ORIGINALS, frames)}
        assert len(flicker) * frames / hz == pytest.approx(8, abs=0.06)
        assert blank[0] == BLANK

        row = server.responses().iloc[-1]
        assert (row["better"], row["fault"], row["refresh_hz"]) == ("skip", "no answer", hz)
        phases = np.array(row["phases_ms"].split(), float)
        assert phases == pytest.approx([1000 * frames / hz] * len(flicker), abs=0.06)
        observer.page.close()


def test_every_frame_on_screen_is_exactly_one_layer_and_the_blank_can_be_answered(triplets, visit):
    server = triplets(plain=False, flicker_seconds=0.6, blank_seconds=1)
    observer = visit(server, hz=30, viewport={"width": 500, "height": 400}, device_scale_factor=1)
    begin_held(observer)
    images = {layer: server.frame(observer.trial, layer) for layer in (*SIDES, "original")}
    assert not all(np.array_equal(images[side], images["original"]) for side in SIDES)

    def on_screen():
        observer.step(1)
        shown = observer.shown()
        for layers, names in ((ENCODES, SIDES), (ORIGINALS, ["original"] * 2)):
            if all(map(np.array_equal, shown.values(), map(images.get, names))):
                return layers
        return BLANK if all((pixels == 0x76).all() for pixels in shown.values()) else "something else"

    expect(observer.button("Left")).to_be_disabled()
    observer.step(6)
    assert runs(on_screen() for _ in range(19)) == [*[(ENCODES, 3), (ORIGINALS, 3)] * 3, (BLANK, 1)]
    observer.step(29)
    expect(observer.heading("Answer now")).to_be_visible()
    observer.wait_for_trial_after(observer.answer("left"))
    observer.step(6 + 18 + 30)
    expect(observer.heading("Answer now")).to_be_visible()
    observer.step(1)
    expect(observer.heading("Time ran out")).to_be_visible()


def test_broken_timing_is_marked_and_ends_the_flicker(triplets, visit):
    server = triplets(plain=False)
    observer = visit(server, hz=60)
    begin_held(observer)
    while observer.next_screen() == "boosted":
        observer.step(30)
        observer.step(1, periods=15)
        observer.step(20)
        observer.press("tie")
        expect(observer.page.get_by_role("status")).to_contain_text("will come again")
    expect(observer.heading("That was all without flicker")).to_be_visible()
    responses = server.responses()
    # There is a sixth if it was preloaded before the fifth answer.
    assert list(responses["fault"]) in (["timing"] * 5, ["timing"] * 6)
    assert responses["superseded"].all()


def test_a_hidden_tab_halts_the_flicker_until_the_observer_is_back(triplets, visit):
    server = triplets(plain=False)
    observer = visit(server, hz=60)
    begin_held(observer)
    observer.step(20)
    observer.page.evaluate(SET_HIDDEN, True)
    observer.page.evaluate(SET_HIDDEN, False)
    assert set(observer.step(30)) == {BLANK}
    observer.go_on("away")
    observer.wait_until_saved()
    assert list(server.responses()["fault"]) == ["hidden tab"]

    observer.page.reload()
    assert observer.next_screen() == "briefing"


def test_one_key_stops_the_flicker_for_good_even_offline(triplets, visit):
    server = triplets({"batch": 2}, flicker_seconds=100)
    observer = visit(server, hz=60)
    observer.begin("flicker")
    # A short plain batch may come first.
    while (screen := observer.next_screen()) != "boosted":
        if screen == "briefing":
            observer.go_on("briefing")
        else:
            observer.look_at_original()
            observer.press("tie")
    assert set(observer.step(26)) == {ENCODES, ORIGINALS}
    observer.page.context.set_offline(True)
    observer.page.keyboard.press("Escape")
    assert set(observer.step(30)) == {BLANK}
    expect(observer.heading("The flicker has stopped")).to_be_visible()

    # The server has not heard of it, and still has a flicker waiting after the reload.
    observer.page.route("**/stop-flicker", lambda route: route.abort())
    observer.page.context.set_offline(False)
    observer.page.reload()
    assert observer.next_screen() == "flicker-stopped"
    observer.page.unroute("**/stop-flicker")
    observer.go_on("flicker-stopped")
    observer.go_on("briefing")
    assert observer.next_screen() == "plain"
    assert "boosted" not in list(server.responses()["protocol"])


def test_flicker_needs_consent_and_is_not_preselected_under_reduced_motion(triplets, visit):
    server = triplets()
    observer = visit(server, reduced_motion="reduce")
    observer.go_on("welcome")
    observer.go_on("viewing")
    observer.page.keyboard.press("Enter")
    expect(observer.page.get_by_label("No flicker")).to_be_checked()
    with observer.page.expect_request("**/sessions") as sent:
        observer.go_on("flicker")
    assert sent.value.post_data_json["flicker"] is False
    observer.go_on("briefing")
    assert observer.next_screen() == "plain"
