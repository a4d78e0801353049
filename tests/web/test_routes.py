from concurrent.futures import ThreadPoolExecutor

import pytest
from builders import edit_settings, read_export

import noticeable as nt

pytestmark = pytest.mark.usefixtures("without_verdicts")


def start_session(client, **body):
    return client.post("/api/sessions", json=body).json()["session"]


def current(client, session):
    return client.get(f"/api/sessions/{session}/trial").raise_for_status().json()


def answer(client, trial, choice="left", **more):
    return client.post(f"/api/trials/{trial['trial']}/answer", json={"choice": choice, **more})


def responses(study):
    nt.write_report(study)
    return read_export(study, "responses")


def test_a_whole_study_stores_what_was_shown_and_reveals_nothing(study, client_of):
    edit_settings(study, "questions", answers_per_reference=15, training=2)
    client = client_of(study)
    session = start_session(client, viewing={"distance_cm": 60})
    shown, addresses, shapes, headers = {}, [], set(), set()
    while "done" not in (trial := current(client, session)):
        assert current(client, session) == trial
        frames = {layer: client.get(address) for layer, address in trial["images"].items()}
        addresses += trial["images"].values()
        headers.update(name for frame in frames.values() for name in frame.headers)
        shapes.add(tuple(trial))
        assert not any(word in str(trial) for word in ("jpeg", "avif", "trap", "repeat", "level", "shapes"))
        choice = ["left", "right", "tie"][len(shown) % 3]
        reply = answer(client, trial, choice, telemetry={"toggles": len(shown)}).json()
        assert (reply["feedback"] is not None) == trial["training"]
        if trial["training"]:
            assert frames[reply["feedback"]["closer"]].content == frames["original"].content
        if trial["next"]:
            assert current(client, session)["trial"] == trial["next"]["trial"]
        shown[trial["trial"]] = choice, frames
    assert len(set(addresses)) == len(addresses)
    assert len(shapes) == 1
    assert not headers & {"etag", "last-modified", "content-disposition"}

    stored = responses(study)
    assert stored["trial"].tolist() == list(shown)
    assert stored["toggles"].tolist() == list(range(62))
    assert set(stored["distance_cm"]) == {60}
    assert set(stored["kind"][:2]) == {"training"}
    assert set(stored["kind"][2:]) == {"question", "trap", "repeat"}
    paths = read_export(study, "conditions").set_index(["reference", "condition"])["path"]
    for row in stored.itertuples():
        choice, frames = shown[row.trial]
        assert row.better == {"left": "a", "right": "b", "tie": "tie"}[choice]
        for layer, condition in (("left", row.a), ("right", row.b), ("original", "original")):
            assert frames[layer].content == (study / "report" / paths[row.reference, condition]).read_bytes()


def test_an_answer_sent_many_times_to_two_servers_is_stored_once(study, serve):
    clients = [serve(), serve()]
    trial = current(clients[0], start_session(clients[1]))
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda client: answer(client, trial), clients * 6))
    assert {reply.status_code for reply in replies} == {200}
    assert answer(clients[0], trial, "right").status_code == 409
    assert responses(study)["better"].tolist() == ["a"]


def test_an_acknowledged_answer_survives_a_kill_and_the_session_resumes(study, serve):
    client = serve()
    session = start_session(client)
    for _ in range(6):
        trial = current(client, session)
        answer(client, trial).raise_for_status()
    client.server.kill()
    client = serve()
    assert current(client, session)["trial"] == trial["next"]["trial"]
    another_day = current(client, start_session(client))
    assert not another_day["training"]
    assert another_day["progress"]["answered"] == 2
    assert len(responses(study)) == 6


def test_undo_keeps_both_answers(study, client_of):
    edit_settings(study, "questions", training=0)
    client = client_of(study)
    session = start_session(client)
    first = current(client, session)
    undo = f"/api/trials/{first['trial']}/undo"
    assert client.post(undo).status_code == 409
    answer(client, first, "left")
    assert client.post(undo).json() == client.post(undo).json()
    # A retry that arrives late must not bring the undone answer back.
    assert answer(client, first, "left").json()["progress"]["answered"] == 0
    again = current(client, session)
    assert again["next"]["trial"] == first["next"]["trial"]
    assert answer(client, again, "right").json()["progress"]["answered"] == 1
    stored = responses(study)
    assert stored[["better", "superseded"]].to_numpy().tolist() == [["a", True], ["b", False]]
    assert len(stored.drop_duplicates(["reference", "a", "b"])) == 1
    jnd = read_export(study, "scale").set_index(["reference", "condition"])["jnd"]
    reference, a, b = stored.loc[1, ["reference", "a", "b"]]
    assert jnd[reference, b] < jnd[reference, a]


def test_bad_requests_are_refused_and_store_nothing(study, serve):
    client = serve()
    assert client.base_url.host == "127.0.0.1"
    trial = current(client, start_session(client))
    assert client.get("/api/sessions/unknown/trial").status_code == 404
    assert answer(client, {"trial": "unknown"}).status_code == 404
    assert answer(client, trial, "up").status_code == 422
    assert "Did you mean 'toggles'" in answer(client, trial, telemetry={"togles": 1}).json()["detail"]
    assert client.post("/api/sessions", json={"simulate": True}).status_code == 422
    assert (
        client.post("/api/sessions", json={}, headers={"Origin": "http://other.example"}).status_code == 403
    )
    assert client.get("/api/study", headers={"Host": "other.example"}).status_code == 403
    assert client.get("/report/", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 403
    assert responses(study).empty
    assert "/api/trials/{trial}/answer" in client.get("/openapi.json").json()["paths"]


def test_the_dashboard_and_report_follow_the_answers(study, client_of):
    edit_settings(study, "questions", training=0)
    client = client_of(study)
    assert "No pairs have been judged yet" in client.get("/report", follow_redirects=True).text
    session = start_session(client)
    # Too few for a correlation, whichever pairs are drawn.
    for _ in range(2):
        answer(client, current(client, session))
    assert "Answers<strong>2</strong>" in client.get("/dashboard").text
    assert "2 of 192 planned answers" in client.get("/report/").text
    assert "needs 3 scored conditions" in client.get("/dashboard").text
    assert client.get("/report/responses.tsv").text.count("\n") == 3
    assert client.get("/report/absent.tsv").status_code == 404


@pytest.mark.parametrize("fault", ["port", "frame"])
def test_serve_names_what_keeps_it_from_starting(study, client_of, command, fault):
    port = client_of(study).base_url.port
    if fault == "frame":
        next((study / "stimuli").iterdir()).unlink()
    code, _, err = command("serve", study, "--port", port)
    assert code == 2
    assert {"port": "Choose another --host or --port", "frame": ".png: missing"}[fault] in err
