"""A crowd member on a small phone in portrait, answering by touch, from the first screen to the last."""

from itertools import pairwise

import pytest
from browser.driver import PHONE, SIDES, find
from browser.studies import RATING, STAIRCASE, TRIPLETS

# What of the screen that is up lies beyond the window's sides, is cut short, or is too small to tap.
MISFITS = """() => {
  const screen = document.querySelector(".screen:not([hidden])") ?? document.getElementById("trial");
  const parts = [...screen.querySelectorAll("h1, p, li, button, label, .frame")];
  return parts.filter((part) => part.checkVisibility({ visibilityProperty: true })).filter((part) => {
    const { left, right, bottom, height } = part.getBoundingClientRect();
    const isBelow = screen.id === "trial" && bottom > innerHeight;
    const spills = part.matches("header *") && bottom > part.closest("header").offsetHeight;
    const isCut = !part.matches(".frame") && part.scrollWidth > part.clientWidth + 1;
    const isSmall = part.matches("button") && height < 44;
    return left < 0 || right > innerWidth || isBelow || spills || isCut || isSmall;
  }).map((part) => part.outerHTML);
}"""
CROWD = {"qualifier_trials": 1, "qualifier_pass": 1, "too_fast_ms": 0}


def assert_layout(observer, server, protocol):
    """A screenshot has each picture whole and exact, the first above the second. The answers form a row."""
    panes = ["image"] if protocol in ("rating", "staircase") else SIDES
    while set(observer.step(1)[0].split()) != {"encode"}:
        pass
    for pane, pixels in observer.shown(panes, margin=3).items():
        find(server.frame(observer.trial, pane), pixels)
    observer.release_frames()
    answers = observer.page.locator(".choices:visible button").all()
    assert len({button.bounding_box()["y"] for button in answers}) == 1
    for upper, lower in pairwise(observer.frame_boxes(panes).values()):
        assert upper["y"] + upper["height"] < lower["y"]


def touch_for_the_original(observer):
    box = observer.button("Hold for the original").bounding_box()
    point = {"x": box["x"] + 20, "y": box["y"] + 20}
    observer.devtools.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point]})
    observer.wait_until_the_look_counts()
    observer.devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def answer(observer, server, protocol):
    if protocol in ("plain", "staircase"):
        touch_for_the_original(observer)
    if protocol in ("rating", "staircase"):
        observer.press(1, how="tap")
    else:
        observer.press(server.sides_by_error(observer.trial)[protocol != "pair"], how="tap")


@pytest.mark.parametrize(
    ("settings", "kinds"),
    [(TRIPLETS, {"plain", "boosted"}), (RATING, {"pair", "rating"}), (STAIRCASE, {"pair", "staircase"})],
    ids=["aic3", "rating", "staircase"],
)
def test_a_crowd_finishes_on_a_phone(serve, small_study, visit, real_screen, settings, kinds):
    study = small_study(f'mode = "crowd"\n{settings}')
    crowd = CROWD | {"batches_per_observer": 2 if "boosted" in kinds else 1}
    times = {"aic3": {"flicker_seconds": 100, "plain_seconds": 100}} if "boosted" in kinds else {}
    server = serve(study, {"trap_every": 0, "batch": 2}, crowd=crowd, **times)
    observer = visit(server, real_screen(2.625), hz=60, **PHONE | {"device_scale_factor": 2.625})
    seen = set()
    while True:
        screen = observer.next_screen()
        if screen not in seen:
            assert observer.page.evaluate(MISFITS) == [], screen
            if screen in kinds:
                assert_layout(observer, server, screen)
        seen.add(screen)
        if screen == "ending":
            break
        if screen in kinds:
            answer(observer, server, screen)
        elif screen == "viewing":
            observer.describe_seat()
        else:
            observer.go_on(screen)

    assert observer.heading("You have finished").is_visible()
    assert len(observer.page.get_by_label("completion code").input_value()) == 10
    responses = server.responses()
    assert set(responses["protocol"]) == kinds
    assert set(responses["input"]) == {"touch"}
    assert responses["fault"].isna().all()
    chosen = responses[responses["b"].notna()]
    assert list(chosen["better"] == "a") == list(chosen["a_level"] < chosen["b_level"])
