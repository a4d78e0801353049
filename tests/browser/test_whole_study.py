"""From `noticeable run` to the report, with scripted answers."""

import numpy as np
import pytest
from browser.driver import decode
from browser.serving import Server
from builders import read_export
from playwright.sync_api import expect

SETTINGS = "[questions]\ntraining = 2\nanswers_per_reference = 2\n"
BUTTONS = {"left": "Left", "right": "Right", "tie": "Can’t tell"}
CHOICES = ["left", "right", "tie", "right", "left", "left", "right", "tie"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "study.toml").write_text(SETTINGS)
    return tmp_path


@pytest.fixture
def server(images, folder):
    running = Server(folder, images)
    yield running
    running.kill()


def practise(observer, server, *, pick_original):
    observer.wait_until_answerable()
    left, original = (server.frame(observer.trial, layer) for layer in ("left", "original"))
    undamaged, damaged = ("left", "right") if np.array_equal(left, original) else ("right", "left")
    observer.answer(undamaged if pick_original else damaged)
    expect(observer.heading("Correct" if pick_original else "Not quite")).to_be_visible()
    expect(observer.pane(undamaged).get_by_text("✓ Undamaged")).to_be_visible()
    expect(observer.pane(damaged).get_by_text("✗ Damaged")).to_be_visible()
    observer.button("Next").click()


def test_from_run_to_the_report(server, folder, visit, command):
    observer = visit(server)
    page = observer.page
    expect(page.locator("#categories li")).to_have_text(["shapes 2", "texture 2"])
    observer.begin()
    practise(observer, server, pick_original=True)
    practise(observer, server, pick_original=False)
    observer.button("Begin").click()

    clicked = {}
    for choice in CHOICES:
        observer.wait_until_answerable()
        clicked[observer.trial] = choice, observer.shown()
        observer.button(BUTTONS[choice]).click()
    expect(observer.heading("That was the last one")).to_be_visible()
    page.get_by_role("link", name="Open the report").click()
    expect(page.locator("body")).to_contain_text("SSIMULACRA 2")

    assert command("report", folder)[0] == 0
    responses = read_export(folder, "responses")
    paths = read_export(folder, "conditions").set_index(["reference", "condition"])["path"]
    assert list(responses["kind"][:2]) == ["training"] * 2
    assert list(responses["trial"][2:]) == list(clicked)
    for row in responses[2:].itertuples():
        choice, shown = clicked[row.trial]
        assert row.input == "mouse"
        if choice == "tie":
            assert row.better == "tie"
            continue
        # The pixels on the side that was clicked are those of the condition stored as better.
        better = decode((folder / "report" / paths[row.reference, getattr(row, row.better)]).read_bytes())
        assert np.array_equal(shown[choice], better)
