"""Keys, mouse and touch."""

import pytest
from browser.driver import PHONE
from playwright.sync_api import expect

# In the page, so that no load on the machine can put time between the presses.
PRESS_AGAIN_ON_THE_NEXT_PAIR = """() => new MutationObserver((_, watcher) => {
  watcher.disconnect();
  const press = () => dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" }));
  setTimeout(press);
  requestAnimationFrame(press);
}).observe(document.getElementById("trial"), { attributeFilter: ["data-trial"] })"""


@pytest.fixture
def server(serve):
    return serve()


def test_holding_shows_the_original_until_release_or_loss_of_focus(server, visit):
    observer = visit(server, viewport={"width": 1100, "height": 700})
    observer.begin()
    keyboard, mouse = observer.page.keyboard, observer.page.mouse
    keyboard.down("q")
    observer.expect_showing("original", "encode")
    keyboard.down("Space")
    observer.expect_showing("original", "original")
    keyboard.up("Space")
    observer.expect_showing("original", "encode")
    keyboard.up("q")

    mouse.move(*observer.middle_of("right"))
    mouse.down()
    observer.expect_showing("encode", "original")
    mouse.move(0, 0)
    mouse.up()
    observer.expect_showing("encode", "encode")

    keyboard.down("Space")
    observer.page.evaluate("dispatchEvent(new Event('blur'))")
    observer.expect_showing("encode", "encode")

    observer.answer("tie")
    observer.expect_progress("1 of")
    (row,) = server.responses().itertuples()
    assert (row.toggles, row.pans, row.input) == (3, 0, "keyboard")
    assert (row.viewport_width, row.viewport_height, row.pixel_ratio) == (1100, 700, 1)
    assert 0 < row.original_ms < row.response_ms
    assert 0 < row.left_ms < row.response_ms


def test_an_unseen_pair_cannot_be_answered(server, visit):
    observer = visit(server)
    observer.begin()
    observer.wait_until_answerable()
    keyboard = observer.page.keyboard

    observer.page.evaluate(PRESS_AGAIN_ON_THE_NEXT_PAIR)
    keyboard.down("ArrowLeft")
    observer.expect_progress("1 of")
    observer.wait_until_answerable()
    # The key is still down, so this is a repeat.
    keyboard.down("ArrowLeft")
    keyboard.up("ArrowLeft")

    # The original stays over the left encode as the next pair arrives.
    keyboard.down("q")
    observer.wait_for_trial_after(observer.answer("right"))
    observer.page.wait_for_timeout(600)
    keyboard.press("ArrowLeft")
    keyboard.up("q")

    observer.answer("tie")
    observer.expect_progress("3 of")
    assert list(server.responses()["better"]) == ["a", "b", "tie"]


def test_a_phone_stacks_the_pictures_and_takes_touches(server, visit):
    observer = visit(server, **PHONE)
    observer.begin()
    top, bottom = observer.frame_boxes().values()
    assert top["x"] == bottom["x"]
    assert top["y"] + top["height"] < bottom["y"]
    for name in ("Top", "Can’t tell", "Bottom", "Undo", "Pause", "Hold for the original"):
        expect(observer.button(name)).to_be_in_viewport(ratio=1)

    x, y = observer.middle_of("left")
    touch = {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]}
    observer.devtools.send("Input.dispatchTouchEvent", touch)
    observer.expect_showing("original", "encode")
    observer.devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    observer.expect_showing("encode", "encode")

    observer.devtools.send("Emulation.setPageScaleFactor", {"pageScaleFactor": 2})
    expect(observer.button("Bottom")).to_be_disabled()
    observer.devtools.send("Emulation.setPageScaleFactor", {"pageScaleFactor": 1})

    observer.button("Bottom").tap()
    observer.expect_progress("1 of")
    observer.wait_until_answerable()
    observer.page.keyboard.press("ArrowDown")
    observer.expect_progress("2 of")
    assert server.responses()[["better", "input"]].to_numpy().tolist() == [["b", "touch"], ["b", "keyboard"]]
