"""Every acknowledged answer is stored once, whatever happens to the server or its disk.

No seed fixes the order of concurrent requests, so these tests assert only what holds in any order.
"""

import asyncio
import resource
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import load
from served import served

CROWD = load.SETTINGS.format(protocol="aic3") + "[levels.codecs]\njpeg = [90, 50, 10]\n"


def test_kills_under_load(study_with):
    crowd = load.under_kills(study := study_with(CROWD), kills=3, observers=20, rate=200)
    assert len(crowd.acknowledged) > 3
    assert sorted(load.stored_trials(study)) == sorted(crowd.acknowledged)


def answer_one(client, session):
    trial = client.get(f"/api/sessions/{session}/trial")
    if trial.status_code != 200:
        return None, trial.status_code
    return trial.json()["trial"], client.post(
        f"/api/trials/{trial.json()['trial']}/answer", json={"choice": "left"}
    ).status_code


def test_a_disk_that_fills_and_is_cleared(study_with):
    with (
        served(study := study_with(CROWD)) as server,
        httpx.Client(base_url=server.address, trust_env=False, timeout=None) as client,
    ):
        session = client.post("/api/sessions", json={"consent": True}).json()["session"]
        room = (study / "study.db-wal").stat().st_size + 400_000
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
        replies = [answer_one(client, session) for _ in range(40)]
        assert {status for _, status in replies} == {200, 503}
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        replies += [answer_one(client, session) for _ in range(5)]
        assert {status for _, status in replies[-5:]} == {200}
    assert load.stored_trials(study) == [trial for trial, status in replies if status == 200]


def test_two_servers_share_one_crowd(study_with):
    study = study_with(CROWD)
    with served(study) as one, served(study) as other:

        def observe(number):
            with httpx.Client(trust_env=False, base_url=one.address, timeout=None) as client:
                session, replies = client.post("/api/sessions", json={"consent": True}).json()["session"], []
                for turn in range(30):
                    client.base_url = (one, other)[(number + turn) % 2].address
                    replies.append(answer_one(client, session))
                return replies

        with ThreadPoolExecutor(4) as pool:
            replies = [reply for some in pool.map(observe, range(4)) for reply in some]
    assert {status for _, status in replies} == {200}
    assert sorted(load.stored_trials(study)) == sorted(trial for trial, _ in replies)


def test_a_backup_of_a_study_in_use_is_a_whole_study(study_with, tmp_path, command):
    study, copy = study_with(CROWD), tmp_path / "it's a copy"
    with served(study) as server:
        crowd = load.Crowd(server.address, observers=10, rate=200)

        def back_up():
            while len(crowd.acknowledged) < 50:
                time.sleep(0.05)
            before = set(crowd.acknowledged)
            assert command("backup", study, copy)[0] == 0
            return before

        before = asyncio.run(crowd.run(back_up))
    assert before <= set(load.stored_trials(copy)) <= set(load.stored_trials(study))
    assert (copy / "study.key").read_bytes() == (study / "study.key").read_bytes()
    with served(copy) as server:
        assert httpx.post(
            f"{server.address}/api/sessions", json={"consent": True}, trust_env=False, timeout=None
        ).is_success
    assert "it exists" in command("backup", study, copy)[2]
    assert "inside the study" in command("backup", study, study / "copy")[2]
