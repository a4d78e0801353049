import io

import imagecodecs
import numpy as np
import pytest
from builders import edit_settings

import noticeable as nt
from noticeable.study.display_check import digits_of
from noticeable.study.folder import Study

CROWD = 'mode = "crowd"\n[levels.codecs]\njpeg = [90, 10]\n[questions]\nbatch = 6\n'


def token_of(folder):
    with Study.open(folder) as study:
        return study.keys.researcher_token


@pytest.mark.parametrize("shared", [False, True])
def test_the_researchers_pages_need_the_token_unless_surely_local(study_with, serve, shared):
    study = study_with(CROWD if shared else "")
    client, token, proxied = serve(study), token_of(study), {"X-Forwarded-For": "192.0.2.1"}
    assert client.get("/dashboard").status_code == (403 if shared else 200)
    for path in ("/dashboard", "/report/", "/report/responses.tsv", "/researcher", "/researcher?token=wrong"):
        assert client.get(path, headers=proxied).status_code == 403
    assert client.post("/api/sessions", json={"simulated": True}, headers=proxied).status_code == 403
    assert client.get("/dashboard", headers=proxied | {"Authorization": f"Bearer {token}"}).status_code == 200
    assert (
        client.get(f"/researcher?token={token}", headers=proxied, follow_redirects=True).url.path
        == "/dashboard"
    )
    assert client.get("/dashboard", headers=proxied).status_code == 200
    assert token not in client.get("/api/study").text


def test_other_sites_large_bodies_and_floods_are_refused(study_with, serve):
    edit_settings(
        study := study_with(CROWD), "server", address="https://study.example:8443", sessions_per_minute=3
    )
    client = serve(study)

    def start(**headers):
        return client.post("/api/sessions", json={"consent": True}, headers=headers).status_code

    assert start(Origin="https://other.example") == start(Origin="null") == start(Host="other.example") == 403
    linked = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.get("/?PROLIFIC_PID=1", headers=linked).status_code == 200
    assert client.get("/api/study", headers=linked | {"Sec-Fetch-Dest": "image"}).status_code == 403
    for body in (b" " * 70_000, io.BytesIO(b" " * 70_000), iter([b" " * 1000] * 70)):
        assert client.post("/api/sessions", content=body).status_code == 413
    # As nginx passes them on.
    public = {"Host": "study.example", "Origin": "https://study.example:8443"}
    assert start(Host="study.example", Origin="https://study.example") == 403
    signed_in = public | {"Authorization": f"Bearer {token_of(study)}"}
    assert client.get("/report", headers=signed_in).headers["Location"] == "/report/"
    assert "Content-Type" in client.post("/api/sessions", data={"consent": True}).json()["detail"]
    assert [start(**public, **{"X-Forwarded-For": f"192.0.2.{n}, 192.0.2.99"}) for n in range(4)] == [
        200
    ] * 3 + [429]
    assert start(**public, **{"X-Forwarded-For": "192.0.2.7"}) == 200
    assert not any(b"192.0.2" in path.read_bytes() for path in study.glob("study.*"))


def test_mturk_frames_a_link_and_a_form_but_never_the_study(study_with, client_of):
    client = client_of(study_with(CROWD))
    client.headers.update({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"})

    def page(assignment, submit_to="https://www.mturk.com/"):
        given = {"assignmentId": assignment, "hitId": "H", "workerId": "W1", "turkSubmitTo": submit_to}
        return client.get("/", params=given)

    accepted, preview = page('A"1'), page("ASSIGNMENT_ID_NOT_AVAILABLE")
    assert accepted.headers["Content-Security-Policy"].endswith("frame-ancestors https://*.mturk.com")
    assert 'name="assignmentId" value="A&#34;1"' in accepted.text
    assert "workerId=W1" in accepted.text
    assert not any(part in preview.text for part in ("<a ", "<button"))
    for submit_to, site in [
        ("https://workersandbox.mturk.com", "workersandbox.mturk.com"),
        ("https://other.example", "www.mturk.com"),
    ]:
        assert f'action="https://{site}/mturk/externalSubmit"' in page("A", submit_to).text
    assert client.get("/").headers["Content-Security-Policy"].endswith("frame-ancestors 'self'")
    assert client.get("/api/study?assignmentId=A").status_code == 403


def test_a_crowd_member_ends_with_their_own_code(study_with, client_of):
    edit_settings(study := study_with(CROWD), "crowd", qualifier_trials=0, failed_traps=99)
    client, codes = client_of(study), []
    for worker in ("one", "two", "one"):
        session = client.post("/api/sessions", json={"consent": True, "participant": worker}).json()[
            "session"
        ]
        while "done" not in (trial := client.get(f"/api/sessions/{session}/trial").json()):
            assert client.post(f"/api/trials/{trial['trial']}/answer", json={"rating": 3}).status_code == 422
            client.post(f"/api/trials/{trial['trial']}/answer", json={"choice": "left"}).raise_for_status()
        assert (trial["ending"], trial["tally"]) == ("complete", 12)
        codes.append(trial["code"])
    assert codes[0] == codes[2] != codes[1]
    client.post("/api/sessions", json={"consent": True, "participant": "gone"}).raise_for_status()
    listed = nt.list_observers(study, ["one", "two", "gone"])[["ending", "completion_code"]].fillna("")
    assert listed.to_numpy().tolist() == [["complete", codes[0]], ["complete", codes[1]], ["", ""]]


def test_an_hdr_study_admits_only_hdr_displays_and_serves_tagged_pq(study_with, client_of):
    client = client_of(study := study_with('protocol = "aic3"\n[levels.codecs]\navif = [70, 20]\n', hdr=True))
    check = client.get("/api/display-check").json()["check"]
    with Study.open(study) as opened:
        proof = {"check": check, "digits": digits_of(opened, check)}
    for body, status in [
        ({"dynamic_range": "standard", "display": proof}, 403),
        ({"dynamic_range": "high"}, 403),
        ({"dynamic_range": "high", "display": proof | {"digits": "x"}}, 403),
        ({"dynamic_range": "high", "display": proof}, 200),
    ]:
        reply = client.post("/api/sessions", json=body)
        assert reply.status_code == status
    stored, protocols = {path.read_bytes() for path in (study / "stimuli").iterdir()}, set()
    while "done" not in (trial := client.get(f"/api/sessions/{reply.json()['session']}/trial").json()):
        frame = client.get(trial["images"]["left"]).content
        assert frame in stored
        assert b"cICP\x09\x10\x00\x01" in frame
        assert imagecodecs.png_decode(frame).dtype == np.uint16
        answer = {"choice": "left", "telemetry": {"dynamic_range": "high" if protocols else "standard"}}
        fault = client.post(f"/api/trials/{trial['trial']}/answer", json=answer).json()["fault"]
        assert fault == (None if protocols else "display")
        protocols.add(trial["protocol"])
    assert protocols == {"plain", "boosted"}
