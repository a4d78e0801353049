"""No answer is lost or doubled when the server cannot be reached."""

import httpx
import pytest
from browser.serving import Server
from playwright.sync_api import expect

UNTIL_TWO_TRIALS_ARE_FETCHED = """() => new Promise((resolve, reject) => {
  const images = new Set();
  new PerformanceObserver((list) => {
    for (const { name } of list.getEntries()) if (name.includes("/images/")) images.add(name);
    if (images.size === 6) resolve();
  }).observe({ type: "resource", buffered: true });
  setTimeout(() => reject(new Error("the next pair was not preloaded")), 30000);
})"""


@pytest.fixture
def server(serve):
    return serve()


def test_answers_outlast_a_killed_server(serve, visit):
    server = serve(kind=Server)
    observer = visit(server)
    observer.begin()
    observer.page.evaluate(UNTIL_TWO_TRIALS_ARE_FETCHED)
    server.kill()
    # The second pair is preloaded, so it can be answered too.
    answered = [observer.answer("left"), observer.answer("right")]
    expect(observer.warning).to_contain_text("2 answers not saved yet")

    server.start()
    answered.append(observer.answer("tie"))
    observer.expect_progress("3 of")
    expect(observer.warning).to_be_empty()
    responses = server.responses()
    assert list(responses["trial"]) == answered
    assert list(responses["better"]) == ["a", "b", "tie"]


def test_an_unsent_answer_outlasts_the_tab(server, visit):
    observer = visit(server)
    observer.begin()
    context = observer.page.context
    context.set_offline(True)
    answered = observer.answer("right")
    expect(observer.warning).to_contain_text("1 answer not saved yet")
    observer.page.close()

    context.set_offline(False)
    page = context.new_page()
    page.goto(server.url)
    expect(page.locator("#so-far")).to_contain_text("1 of")
    assert server.responses()[["trial", "better"]].to_numpy().tolist() == [[answered, "b"]]


def test_a_pair_waits_for_its_images(server, visit):
    observer = visit(server)
    observer.page.route("**/images/right", lambda route: route.abort())
    observer.button("Start").click()
    observer.button("Skip").click()
    expect(observer.warning).to_contain_text("Still trying")
    observer.page.keyboard.press("ArrowLeft")
    assert observer.trial is None

    observer.page.unroute("**/images/right")
    observer.go_on("briefing")
    observer.answer("tie")
    observer.expect_progress("1 of")
    assert list(server.responses()["better"]) == ["tie"]


def test_an_answer_is_sent_again_after_a_full_disk_and_a_reload(server, visit):
    observer = visit(server)
    observer.begin()
    full = {"detail": "The server cannot store anything at the moment."}
    observer.page.route("**/answer", lambda route: route.fulfill(status=503, json=full))
    answered = observer.answer("left")
    expect(observer.warning).to_contain_text(f"1 answer not saved yet. {full['detail']}")
    observer.page.reload()
    expect(observer.warning).to_contain_text("1 answer not saved yet")

    observer.page.unroute("**/answer")
    observer.expect_progress("1 of")
    assert server.responses()[["trial", "better"]].to_numpy().tolist() == [[answered, "a"]]


def test_the_observer_hears_of_a_refused_answer(server, visit):
    observer = visit(server)
    observer.begin()
    route = f"{server.url}api/trials/{observer.trial}/answer"
    httpx.post(route, json={"choice": "left"}, trust_env=False).raise_for_status()
    observer.answer("right")
    expect(observer.warning).to_contain_text("was not saved. This trial already has another answer")
    observer.answer("tie")
    expect(observer.warning).to_be_empty()
