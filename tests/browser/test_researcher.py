"""The contact sheet and the dashboard."""

import time
from types import SimpleNamespace

import httpx
import numpy as np
import pandas as pd
import pytest
from browser.driver import decode
from browser.serving import Server
from builders import picture, save_picture
from playwright.sync_api import expect

import noticeable as nt
from noticeable.study import catalogue
from noticeable.study.folder import Study

ODD_NAME = "b/<i>&' #1.png"


@pytest.fixture
def open_page(visit):
    """Serves a study, and signs in to one of the researcher's pages."""
    servers = []

    def start(study, path):
        servers.append(server := Server(study))
        with Study.open(study) as opened:
            token = opened.keys.researcher_token
        page = visit(SimpleNamespace(url=f"{server.url}openapi.json")).page
        # The report would be made in a process that outlives the test.
        page.route("**/report/", lambda route: route.fulfill(body=""))
        # The dashboard is refreshed only when a test lets time pass.
        page.clock.pause_at(time.time() + 3600)
        page.goto(f"{server.url}researcher?token={token}")
        page.goto(f"{server.url}{path}")
        return page, server

    yield start
    for server in servers:
        server.kill()


def listed(study):
    with Study.open(study) as opened:
        return catalogue.conditions_table(opened).groupby("reference").first()


def test_a_researcher_chooses_and_crops_references_until_the_first_answer(tmp_path, open_page):
    source, study = picture(0, 200, 160), tmp_path / "study"
    for seed, name in enumerate(["a/wide.png", "a/two.png", ODD_NAME]):
        save_picture(tmp_path / "images" / name, picture(seed, 200, 160))
    nt.prepare(tmp_path / "images", study, crop=(64, 48))
    page, server = open_page(study, "references")
    counts, cards = page.locator("#counts .tiles div"), page.locator(".card")

    cards.filter(has_text="a/two.png").get_by_label("Accepted").uncheck()
    expect(counts).to_have_text(["a150% of the study, 1 rejected", "b150% of the study"])
    page.get_by_label(f"Category of {ODD_NAME}").fill("<b>text</b>")
    page.keyboard.press("Enter")
    expect(counts.first).to_contain_text("<b>text</b>")
    assert listed(study)["category"].to_dict() == {"a/wide.png": "a", ODD_NAME: "<b>text</b>"}
    cards.filter(has_text=ODD_NAME).get_by_label("Accepted").uncheck()
    last = cards.filter(has_text="a/wide.png").get_by_label("Accepted")
    last.click()
    expect(page.get_by_role("alert")).to_contain_text("needs at least one reference")
    expect(last).to_be_checked()

    page.get_by_role("link", name=ODD_NAME).click()
    expect(page.locator("h1")).to_contain_text(ODD_NAME)
    page.go_back()
    page.get_by_role("link", name="a/wide.png").click()
    expect(page.locator(".ladder img")).to_have_count(12)
    page.wait_for_load_state()
    page.locator("#source").click(position={"x": 132, "y": 44})
    left, top = (int(page.get_by_label(name).input_value()) for name in ("Left", "Top"))
    assert (left, top) == pytest.approx((100, 20), abs=1)
    with page.expect_navigation():
        page.get_by_role("button", name="Crop here").click()

    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        preview = client.get(page.locator("#original img").get_attribute("src")).content
        session = client.post("/api/sessions", json={}).json()["session"]
        trial = client.get(f"/api/sessions/{session}/trial").json()["trial"]
        for shown in (decode(preview), server.frame(trial, "original")):
            assert np.array_equal(shown, source[top : top + 48, left : left + 64])
        client.post(f"/api/trials/{trial}/answer", json={"choice": "tie"}).raise_for_status()
        assert (
            client.post("/references/crop", json={"reference": "a/wide.png", "left": 0, "top": 0}).status_code
            == 409
        )
        assert client.get("/references/one", params={"reference": "absent"}).status_code == 404
        assert client.get("/references/frames/study.db").status_code == 422
    page.reload()
    expect(page.get_by_role("button", name="Crop here")).to_be_disabled()


def test_a_crowds_dashboard_counts_what_the_study_holds_and_offers_the_exports(study_with, open_page):
    study = study_with(
        'protocol = "rating"\nmode = "crowd"\nmetrics = ["ssimulacra2"]\n[questions]\nquota = 30'
    )
    nt.simulate(study, answers=800, careless=0.3)
    page, server = open_page(study, "dashboard")
    for path in ("dashboard", "references", "report/responses.tsv"):
        assert httpx.get(f"{server.url}{path}", trust_env=False).status_code == 403

    def cells(table):
        return [row.locator("th, td").all_inner_texts() for row in page.locator(f"{table} tbody tr").all()]

    everything, shapes, texture = (
        [int(one.replace(",", "")) for one in row[3].split(" of ")] for row in cells("#categories")
    )
    assert everything == [shapes[0] + texture[0], shapes[1] + texture[1]]
    with page.expect_download() as download:
        page.get_by_role("link", name="batches.tsv").click()
    batches = pd.read_csv(download.value.path(), sep="\t").query("finished")
    kept, dropped = (batches["weight"] > 0).sum(), (batches["weight"] == 0).sum()
    assert min(kept, dropped) > 0
    ((*_, of_quota, _, lost),) = cells("#designs")
    assert (of_quota, lost) == (f"{kept} of 30", str(dropped))
    assert {row[0]: int(row[3]) for row in cells("#grades") if int(row[3])} == batches[
        "grade"
    ].value_counts().to_dict()
    grades = {row[0]: row[3] for row in cells("#observers") if row[3]}
    assert grades == dict(zip(batches["observer"], batches["grade"], strict=True))

    page.locator("#designs summary").click()
    page.clock.resume()
    page.clock.run_for(5000)
    expect(page.locator("#categories")).not_to_contain_text("waiting for the report")
    expect(page.locator("#designs table")).to_be_hidden()
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
