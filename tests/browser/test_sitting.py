"""Undo, pauses, breaks, viewing conditions and coming back."""

import pytest
from playwright.sync_api import expect


def test_undo_asks_again_and_keeps_both_answers(serve, visit):
    server = serve(questions={"answers_per_reference": 1})
    observer = visit(server)
    observer.begin()
    expect(observer.button("Undo")).to_be_disabled()
    observer.wait_for_trial_after(observer.answer("left"))
    interrupted = observer.trial
    observer.page.keyboard.press("z")
    observer.wait_for_trial_after(interrupted)
    observer.wait_for_trial_after(observer.answer("right"))
    assert observer.trial == interrupted
    for _ in range(3):
        observer.answer("tie")
    observer.button("Undo the last answer").click()
    observer.answer("left")
    expect(observer.heading("That was the last one")).to_be_visible()

    responses = server.responses()
    assert list(responses["better"]) == ["a", "b", "tie", "tie", "tie", "a"]
    assert list(responses["superseded"]) == [True, False, False, False, True, False]
    first, second = responses[["reference", "a", "b"]].to_numpy().tolist()[:2]
    assert first == second


def test_a_reload_resumes_and_another_day_remembers(serve, visit):
    server = serve()
    observer = visit(server, device_scale_factor=2)
    page = observer.page
    observer.button("Start").click()
    page.get_by_label("Your distance").fill("62.5")
    page.get_by_label("Light in the room").select_option("dim")
    page.get_by_label("Hold a bank card").fill("4")
    observer.go_on("viewing")
    observer.go_on("briefing")
    observer.wait_for_trial_after(observer.answer("left"))
    unanswered = observer.trial
    page.reload()
    assert observer.answer("right") == unanswered
    observer.expect_progress("2 of")
    page.close()

    observer = visit(server)
    expect(observer.page.locator("#so-far")).to_contain_text("2 of")
    observer.begin()
    observer.answer("tie")
    observer.expect_progress("3 of")

    observer.button("Pause").click()
    observer.button("Viewing conditions").click()
    observer.button("Skip").click()
    observer.answer("tie")
    observer.expect_progress("4 of")

    responses = server.responses()
    assert list(responses["session"].factorize()[0]) == [0, 0, 1, 2]
    viewing = responses[["distance_cm", "ambient_light", "mm_per_pixel"]]
    assert viewing[:3].to_numpy().tolist() == [[62.5, "dim", pytest.approx(1 / 8)]] * 3
    assert viewing.iloc[3].isna().all()


def test_breaks_come_after_judging_time_and_pauses_take_no_answers(serve, visit):
    server = serve(questions={"break_after_minutes": 6})
    observer = visit(server)
    page = observer.page
    observer.begin()
    observer.wait_until_answerable()
    start = page.evaluate("Date.now()")

    def answer_at(minutes):
        page.evaluate("(now) => { Date.now = () => now; }", start + 60_000 * minutes)
        return observer.answer("tie")

    # Ten minutes away are a break in themselves, so the six count from there.
    observer.wait_for_trial_after(answer_at(10))
    observer.wait_for_trial_after(answer_at(14))
    answer_at(18)
    expect(observer.heading("Time for a break")).to_be_visible()
    for key in ("Space", "ArrowLeft"):
        page.keyboard.press(key)
    expect(observer.heading("Time for a break")).to_be_visible()
    page.keyboard.press("Enter")

    observer.wait_until_answerable()
    page.keyboard.press("p")
    expect(observer.heading("Paused")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    observer.button("Resume").click()
    observer.wait_for_trial_after(answer_at(19))

    answer_at(600)
    observer.button("Resume").click()
    expect(observer.heading("Viewing conditions")).to_be_visible()
    observer.expect_progress("5 of")
    responses = server.responses()
    assert list(responses["better"]) == ["tie"] * 5
    assert list(responses["hidden_ms"] > 0) == [False, False, False, True, False]


def test_a_study_of_simulated_answers_turns_people_away(study, serve, visit, command):
    assert command("simulate", study, "--answers", 10)[0] == 0
    observer = visit(serve())
    expect(observer.page.locator("#failure")).to_contain_text("holds simulated answers")
