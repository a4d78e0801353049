import random
import shutil
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from builders import edit_settings, picture, save_picture
from scipy.special import ndtr, ndtri
from study.judging import arrive, by_level, judge, level_of

import noticeable as nt
from noticeable.sampling.staircase import BEFORE_MILDEST, BEYOND_WORST, UNFINISHED, Staircase
from noticeable.sampling.triplets import triplet_batches
from noticeable.study.observations import Reply, Telemetry
from noticeable.study.records import ChangingError
from noticeable.study.responses import responses_table, staircase_runs
from noticeable.workflows.serve import open_service

TWO_CODECS = "[levels.codecs]\njpeg = [90, 50, 10]\nwebp = [90, 50, 10]\n"
AIC3 = f'protocol = "aic3"\n{TWO_CODECS}[questions]\nbatch = 60\n'
STAIRCASE = f'protocol = "staircase"\n[levels.codecs]\njpeg = {list(range(95, 0, -5))}\n'
RATING = f'protocol = "rating"\n{TWO_CODECS}'


def test_the_fixed_design_is_that_of_aic_hdr2025():
    rows = [
        (f"s{s}", f"{c}_{k}", c, k, 1 / k + 0.01 * n)
        for s in range(5)
        for n, c in enumerate("wxyz")
        for k in range(1, 6)
    ]
    encodes = pd.DataFrame(rows, columns=["reference", "condition", "codec", "level", "bpp"])
    batches = triplet_batches(encodes, most_per_batch=120, cross_codec_share=1 / 6, rng=random.Random(0))
    assert [len(batch) for batch in batches] == [120] * 6
    assert len({question for batch in batches for question in batch}) == 720
    for batch in batches:
        assert {(reference, b, a) for reference, a, b in batch} == set(batch)
        across = [(a, b) for _, a, b in batch if a[0] != b[0] and "original" not in (a, b)]
        assert len(across) == 20
        assert all(level_of(a) == level_of(b) for a, b in across)
        assert all(20 <= count <= 28 for count in Counter(question.reference for question in batch).values())


def test_a_solo_observer_does_each_triplet_once_over_many_sittings(study_with):
    with open_service(study_with(AIC3)) as service:
        planned = service.progress(arrive(service)).total
        while judge(service, arrive(service), most=37):
            pass
        table = responses_table(service.study)
        assert service.progress(arrive(service)).answered == planned
    assert table["stage"].value_counts().to_dict() == {"main": planned, "training": 8}
    questions = table[table["kind"] == "question"]
    assert questions.groupby("protocol").size().tolist() == [120, 120]
    assert not questions.duplicated(["protocol", "reference", "a", "b"]).any()
    for (_, protocol), batch in table[table["stage"] == "main"].groupby(["batch", "protocol"]):
        traps = batch[batch["kind"] == "trap"]
        assert sorted(traps["a_level"] - traps["b_level"]) == [-3] * 5 + [3] * 5
        assert (batch["kind"] == "bias").sum() == (5 if protocol == "plain" else 0)
    # The observer named the more distorted side, and the table names the better.
    unequal = table[table["a_level"] != table["b_level"]]
    assert ((unequal["better"] == "a") == (unequal["a_level"] < unequal["b_level"])).all()


def first_boosted(service, session):
    while (trial := service.upcoming(session).trials[0]).protocol != "boosted" or trial.stage != "main":
        service.answer(trial.trial, by_level(trial))
    return trial


@pytest.mark.parametrize(
    ("telemetry", "fault"),
    [
        ({"phases_ms": [100.0] * 30, "refresh_hz": 60}, None),
        ({"phases_ms": [106.7] * 30, "refresh_hz": 75}, None),
        ({"phases_ms": [100.0] * 29 + [116.7], "refresh_hz": 60}, None),
        ({"phases_ms": [100.0] * 29 + [250.0], "refresh_hz": 60}, "timing"),
        ({"phases_ms": [100.0, 116.7] * 15, "refresh_hz": 60}, "timing"),
        ({"hidden_ms": 900}, "hidden tab"),
    ],
)
def test_a_badly_shown_trial_is_kept_marked_and_asked_again(study_with, telemetry, fault):
    with open_service(study_with(AIC3)) as service:
        trial = first_boosted(service, session := arrive(service))
        assert service.answer(trial.trial, by_level(trial, **telemetry))[1].fault == fault
        judge(service, session)
        table = responses_table(service.study).set_index("trial")
        assert service.progress(session).answered == service.progress(session).total
    assert table.loc[trial.trial, "superseded"] == bool(fault)
    again = table[table["redo_of"] == trial.trial]
    assert again[["a", "b", "superseded"]].to_numpy().tolist() == (
        [[trial.a, trial.b, False]] if fault else []
    )


def test_faults_use_up_no_question_and_a_run_of_them_ends_the_flicker_or_the_session(study_with):
    with open_service(study_with(AIC3)) as service:
        first_boosted(service, session := arrive(service))
        before, late = service.progress(session).answered, Telemetry(phases_ms=[300.0] * 5)
        judge(service, session, lambda trial: Reply(choice="left", telemetry=late), most=5)
        assert {trial.protocol for trial in judge(service, session, lambda trial: Reply(choice="skip"))} == {
            "plain"
        }
        assert (service.upcoming(session).ending, service.progress(session).answered) == ("paused", before)
        assert {trial.protocol for trial in judge(service, arrive(service))} == {"plain"}
        assert {trial.protocol for trial in judge(service, arrive(service, flicker=True))} == {"boosted"}
        assert service.progress(session).answered == service.progress(session).total


@pytest.mark.parametrize("settings", [AIC3, RATING, STAIRCASE], ids=["aic3", "rating", "staircase"])
def test_references_may_come_and_go_while_a_study_is_served(study_with, images, tmp_path, settings):
    source = shutil.copytree(images, tmp_path / "source")
    edit_settings(study := study_with(settings), "questions", training=0)
    with open_service(study) as service:
        (first,) = judge(service, session := arrive(service), most=1)
        gone, changed, same = sorted(
            {f"{a}/{b}.png" for a in ("shapes", "texture") for b in ("one", "two")} - {first.reference}
        )
        (source / gone).unlink()
        save_picture(source / changed, picture(30))
        save_picture(source / "new.png", picture(31))

        def ask_midway(stage, done, total):
            if stage == "Encoding":
                with pytest.raises(ChangingError):
                    service.upcoming(session)

        nt.prepare(source, study, on_progress=ask_midway)
        asked = Counter(
            trial.reference for trial in [first, *judge(service, session)] if trial.kind != "repeat"
        )
        assert service.progress(session).answered == service.progress(session).total
    assert asked.keys() == {first.reference, changed, same, "new.png"}
    assert min(asked.values()) > 0.5 * max(asked.values())


def test_a_server_takes_up_the_settings_that_its_images_were_made_with(study_with, images):
    with open_service(study := study_with(AIC3)) as service:
        edit_settings(study, "aic3", amplification=3)
        nt.prepare(images, study)
        judge(service, arrive(service), most=1)
    with open_service(study) as service:
        assert service.study.settings.aic3.amplification == 3


def test_a_lower_budget_holds_at_once(study):
    with open_service(study) as service:
        judge(service, arrive(service), most=10)
    edit_settings(study, "questions", answers_per_reference=5)
    with open_service(study) as service:
        assert len(judge(service, arrive(service))) == 20 - 6


def test_several_tabs_never_overfill_training_or_the_budget(study):
    edit_settings(study, "questions", training=4, answers_per_reference=2)
    with open_service(study) as service:
        tabs, given = [arrive(service) for _ in range(3)], []
        while shown := [trial for tab in tabs for trial in service.upcoming(tab).trials[:1]]:
            given += [service.answer(trial.trial, by_level(trial))[0].trial for trial in shown]
        table, progress = responses_table(service.study), service.progress(tabs[0])
    assert table["trial"].tolist() == given
    assert table[~table["superseded"]].groupby("stage").size().to_dict() == {"training": 4, "main": 8}
    assert table["fault"].dropna().tolist() == ["batch ended"] * 3
    assert (progress.answered, progress.total) == (8, 8)


def test_ratings_hide_the_original_among_the_encodes(study_with):
    with open_service(study_with(RATING)) as service:
        trial = service.upcoming(session := arrive(service)).trials[0]
        for wrong in (Reply(choice="left"), Reply(rating=6), Reply(rating=0)):
            with pytest.raises(nt.InputError, match="from 1 to 5"):
                service.answer(trial.trial, wrong)
        assert service.protocol_of(trial).layers(trial).keys() == {"image"}
        judge(service, session)
        table = responses_table(service.study).query("stage == 'main'")
    assert table.query("kind != 'repeat'").groupby(["reference", "condition"]).size().tolist() == [2] * 28
    assert table.groupby("condition")["rating"].mean()[["original", "jpeg_3"]].tolist() == [5, 2]


@pytest.mark.parametrize(("down", "short"), [(3, 0.794), (2, 0.707), (1, 0.5)])
def test_a_staircase_settles_at_levitts_point(down, short):
    rng, found = np.random.default_rng(down), []
    for _ in range(400):
        run = Staircase(rungs=40, down=down, step=4, reversals=8, averaged=6)
        while run.status == UNFINISHED:
            run.tell(reached=rng.random() < ndtr((run.rung - 20) / 2))
        assert len(run.turns) == 6
        found.append(np.mean(run.turns))
    assert np.mean(found) == pytest.approx(20 + 2 * ndtri(1 - short), abs=0.35)


@pytest.mark.parametrize(("reached", "status"), [(True, BEFORE_MILDEST), (False, BEYOND_WORST)])
def test_a_threshold_off_the_ladder_has_no_value(reached, status):
    run = Staircase(rungs=10, down=2, step=4, reversals=8, averaged=6)
    for _ in range(12):
        run.tell(reached)
    assert (run.status, run.turns) == (status, [])


def test_staircases_find_an_observers_thresholds_across_sittings(study_with):
    with open_service(study_with(STAIRCASE)) as service:
        while judge(service, arrive(service), most=50):
            pass
        runs, progress = staircase_runs(service.study), service.progress(arrive(service))
    assert progress.answered == progress.total
    assert len(runs) == 12
    # This observer's answer rises at the levels 5, 10 and 15, whose qualities are 75, 50 and 25.
    means = runs.groupby("threshold")[["level", "setting"]].mean().loc[["notice", "dislike", "hate"]]
    assert means.to_numpy() == pytest.approx(np.array([[4.5, 77.5], [9.5, 52.5], [14.5, 27.5]]), rel=0.04)


@pytest.mark.parametrize(
    ("settings", "section", "change"),
    [
        (AIC3, "aic3", {"zoom": 3}),
        (AIC3, "", {"mode": "crowd"}),
        (RATING, "rating", {"labels": ["Good", "Fair", "Bad"]}),
        (STAIRCASE, "staircase", {"down": [2, 2, 2]}),
    ],
)
def test_answers_keep_their_meaning(study_with, images, settings, section, change):
    nt.simulate(study := study_with(settings), answers=20)
    edit_settings(study, section, **change)
    for attempt in (lambda: nt.write_report(study), lambda: nt.prepare(images, study)):
        with pytest.raises(nt.InputError, match=f"answers were given with .*{next(iter(change))} ="):
            attempt()


def test_another_protocol_brings_its_own_defaults_until_there_are_answers(study, images):
    edit_settings(study, "questions", training=1)
    assert set(nt.prepare(images, study, protocol="aic3", mode="crowd").table["conditions"]) == {20}
    text = (study / "study.toml").read_text(encoding="utf-8")
    assert all(
        line in text for line in ("training = 1", "quota = 24", "flicker_ms = 100", "qualifier_pass = 6")
    )
