"""Ratings and staircases."""

import numpy as np
from browser.studies import RATING, STAIRCASE
from playwright.sync_api import expect

from noticeable.study.folder import Study
from noticeable.study.responses import staircase_runs


def test_each_rating_is_stored_with_the_image_that_was_on_screen(serve, small_study, visit):
    study = small_study(RATING)
    server = serve(study, {"training": 1, "quota": 1}, rating={"labels": ["Awful", "<b>Fine</b>", "Superb"]})
    observer = visit(server)
    observer.begin()
    expect(observer.page.locator("#scale button")).to_have_text(["Awful 1", "<b>Fine</b> 2", "Superb 3"])
    expect(observer.button("Hold for the original")).to_be_hidden()
    observer.press(2)
    expect(observer.heading("This is an undamaged picture")).to_be_visible()
    observer.press("continue")
    observer.go_on("briefing")

    observer.wait_for_trial_after(observer.press(1))
    interrupted = observer.trial
    observer.page.keyboard.press("z")
    observer.wait_for_trial_after(interrupted)
    original = server.frame(server.responses()["trial"][0], "image").astype(int)
    errors = {}
    while observer.next_screen() != "done":
        error = np.abs(observer.shown(["image"])["image"] - original).mean()
        errors[observer.press(3 - len(errors))] = error

    responses = server.responses()
    assert list(responses["superseded"]) == [False, True, False, False, False]
    assert list(responses["trial"][2:]) == list(errors)
    assert list(responses["rating"][2:]) == [3, 2, 1]
    assert list(responses["a_level"][2:]) == list(np.argsort(np.argsort(list(errors.values()))))


def test_staircases_find_the_thresholds_of_a_scripted_observer(serve, small_study, visit):
    study = small_study(STAIRCASE)
    server = serve(study, {"trap_every": 0})
    observer = visit(server)
    observer.begin()
    expect(observer.button("Undo")).to_be_hidden()
    observer.page.keyboard.down("Space")
    assert np.array_equal(observer.shown(["image"])["image"], server.frame(observer.trial, "original"))
    observer.page.keyboard.up("Space")

    with Study.open(study) as opened:
        while observer.next_screen() != "done":
            level = opened.database.value(
                "SELECT level FROM trials JOIN conditions ON condition = a WHERE trial = ?", observer.trial
            )
            observer.press(min(max(level - 1, 1), 4), how="key")
        found = staircase_runs(opened).set_index("threshold")["level"].to_dict()
    assert found == {"notice": 2.5, "dislike": 3.5, "hate": 4.5}
