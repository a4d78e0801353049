"""A crowd's way through a study: who they are, the qualifier, and the endings."""

import pytest
from playwright.sync_api import expect

from noticeable.study import observers
from noticeable.study.folder import Study

CROWD = """mode = "crowd"
[levels.codecs]
jpeg = [90, 40]
[questions]
batch = 2
trap_every = 0
[crowd]
qualifier_trials = 2
qualifier_pass = 2
too_fast_ms = 0
"""
INSTRUCTIONS = "Sit <b>still</b>.\n\n<img src=x onerror=alert(1)>"


@pytest.fixture
def study(small_study):
    return small_study(CROWD)


def count_observers(study):
    with Study.open(study) as opened:
        return opened.database.value("SELECT count(*) FROM observers")


def answer_all(observer, server, *, rightly=True):
    """To the ending. Gives the briefings' titles."""
    seen = []
    while (screen := observer.next_screen()) != "ending":
        if screen == "briefing":
            seen.append(observer.page.locator("#briefing h1").inner_text())
            observer.go_on("briefing")
        else:
            observer.press(server.sides_by_error(observer.trial)[not rightly])
    return seen


def test_from_prolifics_link_to_the_completion_code(study, serve, visit):
    server = serve(study, texts={"instructions": INSTRUCTIONS}, crowd={"completion_code": "C0DE1234"})
    query = "?PROLIFIC_PID=5f3a9b77&STUDY_ID=1&laboratory=Lisbon&display=EIZO"
    observer = visit(server, at=query, permissions=["clipboard-read"])
    page = observer.page
    expect(page.locator("#instructions")).to_be_visible()
    assert page.locator("#instructions").inner_text() == INSTRUCTIONS
    assert page.locator("#viewing input:not([type]), a[href='/dashboard']").count() == 0
    observer.join()
    observer.expect_progress("Check: 0 of 2")
    rest = "Time for a short rest"
    assert answer_all(observer, server) == ["A short check", "Now your answers count", rest]
    expect(page.locator("#ending")).to_contain_text("You gave 4 answers")
    observer.button("Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == "C0DE1234"
    page.reload()
    expect(page.get_by_label("completion code")).to_have_value("C0DE1234")

    responses = server.responses()
    assert list(responses["stage"]) == ["qualifier"] * 2 + ["main"] * 4
    assert list(responses["better"] == "a") == list(responses["a_level"] < responses["b_level"])
    seating = responses[["laboratory", "display", "distance_cm", "ambient_light", "mm_per_pixel"]]
    assert seating.drop_duplicates().to_numpy().tolist() == [["Lisbon", "EIZO", 55, "dim", 0.2]]
    with Study.open(study) as opened:
        assert observers.find(opened, "5f3a9b77") == responses["observer"][0]


def test_two_failed_qualifiers_and_the_other_early_endings(study, serve, visit):
    server = serve(study, crowd={"early_exit_code": "EARLY"})
    observer = visit(server, at="?workerId=A1B2&assignmentId=3XYZ")
    observer.join()
    assert answer_all(observer, server, rightly=False) == ["A short check", "One more try"]
    expect(observer.heading("Thank you for trying")).to_be_visible()
    expect(observer.page.get_by_label("completion code")).to_have_value("EARLY")

    for ending, title in (("stopped", "Your part ends here"), ("full", "nothing for you at the moment")):
        reply = {"done": True, "ending": ending, "tally": 0}
        observer.page.route("**/trial", lambda route, _, reply=reply: route.fulfill(json=reply))
        observer.page.reload()
        expect(observer.heading(title)).to_be_visible()
        expect(observer.page.get_by_label("completion code")).to_be_hidden()


def test_a_link_resumes_anywhere_and_a_shared_machine_asks_who_is_there(study, serve, visit):
    server = serve(study, crowd={"qualifier_trials": 0})
    # Taken for an id, this would make one observer of everybody.
    first = visit(server, at="?PROLIFIC_PID={{%PROLIFIC_PID%}}")
    first.join()
    first.go_on("briefing")
    first.answer("tie")
    first.expect_progress("1 of 2 in this part · 1 in all")
    expect(first.button("Undo")).to_be_hidden()
    first.button("Pause").click()
    link = first.page.locator("#pause").get_by_label("Your own link").input_value()

    first.page.reload()
    first.button("Yes, go on").click()
    first.wait_until_answerable()
    first.expect_progress("1 in all")
    first.page.reload()
    first.button("someone else").click()
    first.join()
    first.expect_progress("0 in all")
    assert count_observers(study) == 2

    # The same tab, and then another device.
    first.page.goto(server.url + "?PROLIFIC_PID={{%PROLIFIC_PID%}}" + link.removeprefix(server.url))
    for observer in (first, visit(server, at=link.removeprefix(server.url))):
        observer.join()
        observer.expect_progress("1 in all")
    assert count_observers(study) == 2


def test_nobody_is_admitted_by_a_preview_a_refusal_or_a_wrong_link(study, serve, visit):
    server = serve(study, server={"sessions_per_minute": 1})
    observer = visit(server, at="?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE")
    page = observer.page
    assert observer.next_screen() == "preview"

    page.goto(f"{server.url}#link=0123.4567")
    observer.go_on("welcome")
    page.keyboard.press("Enter")
    observer.button("I do not agree").click()
    observer.button("Go back").click()
    observer.button("I agree").click()
    page.get_by_label("Your distance").fill("55")
    page.get_by_label("Light in the room").select_option("dim")
    observer.button("Save and go on").click()
    assert observer.next_screen() == "viewing"
    page.get_by_label("I have no bank card").check()
    observer.go_on("viewing")
    expect(page.locator("#failure")).to_contain_text("This link is not valid")

    page.goto(server.url)
    observer.go_on("welcome")
    observer.button("I agree").click()
    page.get_by_label("I have no bank card").check()
    observer.button("Save and go on").click()
    expect(observer.warning).to_contain_text("Too many sessions")
    assert count_observers(study) == 0
