import json
import random
import time

import numpy as np
import pandas as pd
import pytest
from builders import edit_settings
from study.judging import arrive, backwards, by_level, judge

import noticeable as nt
from noticeable.scaling.comparisons import fitted_rows
from noticeable.study import catalogue
from noticeable.study.grading import graded_batches
from noticeable.study.guessing import GuessScreen
from noticeable.study.observations import Arrival, Reply
from noticeable.study.responses import responses_table
from noticeable.workflows.serve import open_service

LEVELS = "[levels.codecs]\njpeg = [90, 50, 10]\nwebp = [90, 50, 10]\n"
FINE_LEVELS = f"[levels.codecs]\njpeg = {list(range(95, 0, -5))}\n"
CROWD = f'protocol = "aic3"\nmode = "crowd"\n{LEVELS}[questions]\nbatch = 60\nquota = 2\ntraining = 1\n'


@pytest.fixture
def crowd(study_with):
    return study_with(CROWD)


def grades(service):
    return graded_batches(service.study, catalogue.conditions_table(service.study))


def in_main(reply):
    return lambda trial: reply(trial) if trial.stage == "main" else by_level(trial)


@pytest.mark.parametrize(
    ("wrong", "stages", "ending"),
    [({0, 1}, 8, "complete"), ({0, 1, 2}, 16, "complete"), ({0, 1, 2, 8, 9, 10}, 16, "unqualified")],
)
def test_the_qualifier_is_six_of_eight_with_one_retry(crowd, wrong, stages, ending):
    asked = []

    def reply(trial):
        asked.extend([trial] * (trial.stage == "qualifier"))
        return backwards(trial) if trial.stage == "qualifier" and len(asked) - 1 in wrong else by_level(trial)

    with open_service(crowd) as service:
        trials = judge(service, session := arrive(service, participant="P1"), reply)
        assert (len(asked), service.upcoming(session).ending) == (stages, ending)
        assert service.upcoming(arrive(service, participant=" p1 ")).ending == ending
    assert {trial.protocol for trial in trials if trial.stage == "main"} == (
        {"plain", "boosted"} if ending == "complete" else set()
    )


def test_the_second_failed_trap_ends_it_and_nothing_is_deleted(crowd):
    with open_service(crowd) as service:
        session = arrive(service)
        trials = judge(
            service, session, lambda trial: backwards(trial) if trial.kind == "trap" else by_level(trial)
        )
        assert service.upcoming(session).ending == "stopped"
        with pytest.raises(nt.InputError, match="cannot be undone"):
            service.undo(trials[-1].trial)
        table = responses_table(service.study)
    assert [trial.kind for trial in trials].count("trap") == 2
    assert trials[-1].kind == "trap"
    assert len(table) == len(trials)
    assert fitted_rows(table).empty


def test_grades_give_weights_of_mean_one(crowd):
    edit_settings(crowd, "crowd", batches_per_observer=1)
    edit_settings(crowd, "aic3", boosted=False)
    edit_settings(crowd, "questions", quota=9)
    ticks = iter(range(10**6))
    observers = {
        "A": lambda trial: by_level(trial, response_ms=3000, toggles=2),
        "B": lambda trial: by_level(trial, response_ms=3000 if next(ticks) % 9 else 300),
        "C": lambda trial: by_level(trial, toggles=0),
        "F": lambda trial: by_level(trial, response_ms=300),
        "unsure": lambda trial: by_level(trial) if trial.kind == "trap" else Reply(choice="tie"),
    }
    with open_service(crowd) as service:
        for reply in observers.values():
            judge(service, arrive(service), in_main(reply))
        graded, table = grades(service), responses_table(service.study)
    assert graded["grade"].tolist()[:4] == list("ABCF")
    assert graded["weight"].tolist() == [1.5, 1, 0.5, 0, 0]
    kept = fitted_rows(table)
    assert kept["weight"].mean() == pytest.approx(1)
    assert kept.groupby("grade")["weight"].first().tolist() == pytest.approx([1.5, 1, 0.5], rel=0.02)


def test_every_question_gets_its_quota_despite_drop_outs_and_guessers(crowd, monkeypatch):
    rng, now = random.Random(0), time.time()

    def guess(trial):
        return by_level(trial) if trial.kind == "trap" else Reply(choice=rng.choice(["left", "right"]))

    with open_service(crowd, rng=rng) as service:
        for _ in range(8):
            judge(service, arrive(service), most=30)
        with pytest.raises(nt.InputError, match="no place"):
            arrive(service)
        monkeypatch.setattr(time, "time", lambda: now + 3600)
        judge(service, arrive(service), in_main(guess))
        for _ in range(4):
            judge(service, arrive(service))
        with pytest.raises(nt.InputError, match="no place"):
            arrive(service)
        finished, table = grades(service).query("finished"), responses_table(service.study)
    assert (finished["weight"] > 0).tolist() == [False] * 2 + [True] * 8
    whole = table[
        table["batch"].isin(finished["batch"]) & (table["weight"] > 0) & (table["kind"] == "question")
    ]
    assert whole.groupby(["protocol", "reference", "a", "b"])["observer"].nunique().tolist() == [2] * 240


def test_a_personal_link_resumes_anywhere_and_cannot_be_forged(crowd):
    edit_settings(crowd, "crowd", open_link=False)
    mine, theirs = (
        link.partition("#link=")[2] for link in nt.invite(crowd, 2, laboratory="Konstanz")["link"]
    )
    with open_service(crowd) as service:
        judge(service, session := arrive(service, link=mine), most=25)
        left_at = service.upcoming(session).trials[0].item
        assert service.upcoming(elsewhere := arrive(service, link=mine)).trials[0].item == left_at
        assert service.progress(elsewhere).tally > 0 == service.progress(arrive(service, link=theirs)).tally
        for facts, complaint in [
            ({"consent": True, "link": theirs[:12] + mine[12:]}, "not valid"),
            ({"consent": True}, "by invitation"),
            ({"link": mine}, "consent"),
        ]:
            with pytest.raises(nt.InputError, match=complaint):
                service.start_session(Arrival(**facts))
        assert set(responses_table(service.study)["laboratory"]) == {"Konstanz"}


@pytest.mark.parametrize("first", ["laptop", "phone"])
def test_a_late_answer_is_stored_with_its_own_device_and_the_question_counts_once(crowd, first):
    with open_service(crowd) as service:
        laptop = arrive(service, participant="P", viewing={"display": "laptop"})
        judge(service, laptop, most=25)
        shown = {"laptop": service.upcoming(laptop).trials[0]}
        phone = arrive(service, participant="P", viewing={"display": "phone"})
        shown["phone"] = service.upcoming(phone).trials[0]
        order = sorted(shown, key=first.__ne__)
        for device in order * 2:
            service.answer(shown[device].trial, Reply(choice="left" if device == first else "right"))
        both = responses_table(service.study).set_index("trial").loc[[shown[one].trial for one in order]]
        judge(service, phone)
        table = responses_table(service.study).query("stage == 'main' and not superseded")
    assert both["display"].tolist() == order
    assert both["superseded"].tolist() == [False, True]
    assert both["fault"].iloc[1] == "answered elsewhere"
    assert table.groupby("protocol").size().to_dict() == {"plain": 75, "boosted": 70}


def test_without_flicker_an_observer_gets_plain_batches_alone(crowd):
    with open_service(crowd) as service:
        trials = judge(service, session := arrive(service, flicker=False))
        assert (service.upcoming(session).ending, {trial.protocol for trial in trials}) == (
            "complete",
            {"plain"},
        )


def test_anchors_are_asked_in_every_batch(crowd):
    edit_settings(
        crowd, "crowd", anchors=[{"reference": "shapes/one.png", "condition": "jpeg_2", "jnd": 1.2}]
    )
    with open_service(crowd) as service:
        judge(service, arrive(service))
        assert grades(service).set_index("protocol")["answers"].to_dict() == {"plain": 79, "boosted": 74}
    edit_settings(crowd, "crowd", anchors=[{"reference": "shapes/one.png", "condition": "jpg_2", "jnd": 1.2}])
    with pytest.raises(nt.InputError, match=r"the anchor jpg_2 of shapes/one\.png"):
        nt.write_report(crowd)


def test_no_platform_id_is_stored_and_one_command_erases_an_observer(crowd, command):
    def files():
        return b"".join(
            path.read_bytes() for path in crowd.rglob("*") if path.is_file() and path.suffix != ".png"
        )

    with open_service(crowd) as service:
        sessions = [arrive(service, participant=name) for name in ("A3WORKER1", "A3WORKER2")]
        first, second = (judge(service, session, most=40) for session in sessions)
        nt.write_report(crowd)
        (listed,) = json.loads(command("observers", crowd, "A3WORKER1", "--json")[1])
        assert b"A3WORKER" not in files().upper()
        assert json.loads(command("erase", crowd, "A3WORKER1", "--json")[1])[0]["answers_erased"] == 40
        assert not any(
            trace.encode() in files() for trace in (listed["observer"], sessions[0], first[0].trial)
        )
        with pytest.raises(nt.InputError, match="no such session"):
            service.upcoming(sessions[0])
        assert responses_table(service.study)["trial"].tolist() == [trial.trial for trial in second]
    assert "has no observer" in command("erase", crowd, "A3WORKER1")[2]


@pytest.mark.parametrize(
    ("ratings", "guessed"),
    [
        # The original, and then the levels from 1 to 6, twice over.
        ("5544321 5453211", False),
        ("4221111 4211111", False),  # strict
        ("5555544 5555554", False),  # lenient
        ("5555555 5555555", False),  # nothing to be seen
        ("4524231 5343121", False),  # noisy
        ("3151424 2534153", True),
        ("3234324 4332343", True),  # never the ends, which no trap catches
        ("3333333 3333333", True),
    ],
)
def test_ratings_that_ignore_the_level_are_guesses(ratings, guessed):
    names = ["original", *(f"jpeg_{level}" for level in range(1, 7))]
    ladder = pd.DataFrame(
        {"reference": "r", "condition": names, "codec": "jpeg", "level": [None, *range(1, 7)]}
    )
    rated = [("r", name, int(one)) for run in ratings.split() for name, one in zip(names, run, strict=True)]
    assert GuessScreen(ladder, 5).is_guessed(rated) == guessed


def test_codecs_with_one_encode_each_may_be_rated_far_apart():
    names = [f"codec{number}" for number in range(30)]
    encodes = pd.DataFrame({"reference": "r", "condition": names, "codec": names, "level": 1})
    conditions = pd.concat([encodes, pd.DataFrame({"reference": ["r"], "condition": "original"})])
    rated = [("r", "original", 5), *(("r", name, 1 + number % 5) for number, name in enumerate(names))]
    assert not GuessScreen(conditions.reset_index(drop=True), 5).is_guessed(rated)


def test_no_netflix_subject_is_taken_for_a_guesser_until_their_ratings_are_shuffled(data):
    table = pd.read_csv(data / "answers/netflix-ratings.csv").query("content <= 'Crowd~'")
    table = table.assign(
        reference=table["content"],
        condition=table["video_name"].mask(table["is_reference"] == 1, "original"),
        codec="h264",
        level=-table["video_name"].str.extract(r"_(\d+)\.yuv")[0].astype(float),
        rating=table["rating"].astype(int),
    )
    screen = GuessScreen(table.drop_duplicates("video_name"), 5)

    def guessed(ratings):
        subjects = table.assign(rating=ratings).groupby("subject")[["reference", "condition", "rating"]]
        return sum(screen.is_guessed([*map(tuple, rows.to_numpy())]) for _, rows in subjects)

    # 26 people, on 28 clips.
    assert guessed(table["rating"]) == 0
    assert guessed(table.groupby("subject")["rating"].transform(np.random.default_rng(0).permutation)) >= 22


@pytest.mark.parametrize("answer", [1, 4])
def test_a_threshold_off_the_ladder_is_no_sign_of_guessing(study_with, answer):
    with open_service(study_with(f'protocol = "staircase"\nmode = "crowd"\n{FINE_LEVELS}')) as service:
        reply = in_main(lambda trial: Reply(rating=1 if trial.a == "original" else answer))
        judge(service, arrive(service), reply)
        assert grades(service)["weight"].tolist() == [1.5, 1.5]


@pytest.mark.parametrize("protocol", ["pair", "aic3", "rating", "staircase"])
def test_a_simulated_crowds_careless_fifth_gets_little_weight(study_with, protocol):
    levels = FINE_LEVELS if protocol == "staircase" else LEVELS
    study = study_with(f'protocol = "{protocol}"\nmode = "crowd"\n{levels}')
    nt.simulate(study, answers=2500, careless=0.2)
    careless = nt.list_observers(study)["observer"][4::5]
    with open_service(study) as service:
        graded = grades(service).query("finished")
    guessed = graded["observer"].isin(careless)
    assert guessed.sum() >= 2
    assert graded.loc[guessed, "weight"].mean() < 0.1 * graded.loc[~guessed, "weight"].mean()
    assert (graded.loc[~guessed, "weight"] > 0).mean() >= 0.8
