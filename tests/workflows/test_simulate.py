from random import Random

import pandas as pd
import pytest
from builders import read_export

import noticeable as nt
from noticeable.study.observations import Arrival, Reply
from noticeable.workflows.serve import open_service


def responses_after(study, **options):
    nt.simulate(study, **options)
    nt.write_report(study)
    return read_export(study, "responses")


@pytest.mark.usefixtures("without_verdicts")
def test_one_seed_gives_one_study_with_the_planned_mix(study):
    first = responses_after(study, answers=600, seed=1)
    assert first.equals(responses_after(study, answers=600, seed=1))
    assert not first["better"].equals(responses_after(study, answers=600, seed=2)["better"])
    kinds = first["kind"].value_counts()
    assert kinds.sum() == 600
    assert kinds["trap"] == pytest.approx(50, abs=2)
    assert kinds["repeat"] == pytest.approx(48, abs=2)
    traps = first[first["kind"] == "trap"]
    assert ((traps["a_level"] - traps["b_level"]).abs() == 3).all()
    assert 0.25 < (traps["a"] == "original").mean() < 0.75
    assert (
        0.42
        < (first["a_level"] < first["b_level"]).sum() / (first["a_level"] != first["b_level"]).sum()
        < 0.58
    )


@pytest.mark.usefixtures("without_verdicts")
def test_the_scale_recovers_the_written_truth(study):
    nt.simulate(study, answers=4000, seed=3)
    truth = pd.read_csv(study / "simulated-truth.tsv", sep="\t")
    both = nt.write_report(study).scale.merge(truth, on=["reference", "condition"], suffixes=("", "_true"))
    assert len(both) == 52
    assert ((both["jnd"] - both["jnd_true"]) ** 2).mean() ** 0.5 < 0.3


def test_simulated_answers_are_marked_on_every_output(study, command):
    assert "True" in command("simulate", study, "--answers", 100)[1]
    _, out, err = command("report", study)
    assert "simulated" in out
    assert "Simulated: " in err
    tables = [*study.glob("*.tsv"), *study.glob("report/*.tsv")]
    assert len(tables) >= 5
    assert all(pd.read_csv(table, sep="\t")["simulated"].all() for table in tables)
    assert "Simulated answers." in (study / "report/index.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("without_verdicts")
def test_simulated_answers_never_mix_with_a_persons(study, command):
    with open_service(study, rng=Random("a person")) as service:
        session = service.start_session(Arrival()).session
        waiting = service.upcoming(session).trials[0].trial
        nt.simulate(study, answers=5)
        with pytest.raises(nt.InputError, match="holds simulated answers"):
            service.answer(waiting, Reply(choice="left"))
        with pytest.raises(nt.InputError, match="--clear"):
            service.start_session(Arrival())
        assert command("simulate", study, "--clear")[0] == 0
        service.answer(waiting, Reply(choice="left"))
    code, _, err = command("simulate", study, "--answers", 5)
    assert code == 2
    assert "holds a person's answers" in err
    command("simulate", study, "--clear")
    nt.write_report(study)
    assert read_export(study, "responses")[["trial", "simulated"]].to_numpy().tolist() == [[waiting, False]]


@pytest.mark.usefixtures("without_verdicts")
def test_an_incomplete_truth_is_refused_and_nothing_is_lost(study):
    truth = nt.simulate(study, answers=7)
    with pytest.raises(nt.InputError, match="no jnd for 1 of the study's conditions, first webp_3"):
        nt.simulate(study, answers=9, truth=truth.iloc[:-1])
    nt.write_report(study)
    assert len(read_export(study, "responses")) == 7
