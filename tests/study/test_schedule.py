import random

import pytest
from builders import edit_settings

import noticeable as nt
from noticeable.sampling.sampler import Sampler
from noticeable.study import catalogue
from noticeable.study.observations import Arrival, Reply
from noticeable.workflows.serve import open_service


@pytest.fixture
def samplers(monkeypatch):
    """Every sampler that a schedule builds."""
    built = []

    def build(*arguments, **options):
        built.append(Sampler(*arguments, **options))
        return built[-1]

    monkeypatch.setattr("noticeable.sampling.sampler.Sampler", build)
    return built


def judge(service, session, count):
    trials = []
    for index in range(count):
        trials.append(service.upcoming(session).trials[0])
        service.answer(trials[-1].trial, Reply(choice=("left", "right", "tie")[index % 3]))
    return trials


def standing(service):
    """The scale of the stored answers that enter a fit."""
    sampler = Sampler(catalogue.conditions_table(service.study))
    for *question, better in service.study.database.rows(
        "SELECT reference, a, b, better FROM responses WHERE kind != 'training' AND NOT superseded"
    ):
        sampler.tell(question, better)
    return sampler.estimate()


def test_the_sampler_knows_just_the_answers_that_stand_and_is_never_rebuilt(study, samplers):
    with open_service(study, rng=random.Random(0)) as one, open_service(study, rng=random.Random(1)) as other:
        assert len(samplers) == 2
        session, elsewhere = one.start_session(Arrival()).session, other.start_session(Arrival()).session
        trials = judge(one, session, 70)
        assert {trial.kind for trial in trials} == {"training", "question", "trap", "repeat"}
        one.answer(trials[-1].trial, Reply(choice="left"))
        for undone in {trial.kind: trial for trial in trials}.values():
            one.undo(undone.trial)
            one.undo(undone.trial)
        assert samplers[0].estimate().equals(standing(one))
        judge(one, session, 3)
        judge(other, elsewhere, 10)
        other.undo(trials[10].trial)
        judge(one, session, 5)
        assert samplers[0].estimate().equals(standing(one))
        assert len(samplers) == 2
    with open_service(study) as restarted:
        assert samplers[2].estimate().equals(standing(restarted))


def test_a_cleared_simulation_leaves_nothing_in_the_sampler(study, samplers, command):
    nt.simulate(study, answers=30)
    with open_service(study) as service:
        command("simulate", study, "--clear")
        samplers.clear()
        service.upcoming(service.start_session(Arrival()).session)
        assert samplers[0].estimate()["jnd"].count() == 4


def test_the_settings_choose_the_sampler(study):
    def asked(**settings):
        edit_settings(study, "questions", **settings)
        nt.simulate(study, answers=40)
        with open_service(study) as service:
            return tuple(map(tuple, service.study.database.rows("SELECT reference, a, b FROM responses")))

    default = asked()
    assert default == asked(sampler="ladder", goal="validation")
    assert len({default, asked(goal="scale"), asked(sampler="random")}) == 3
    with pytest.raises(nt.InputError, match=r"questions\.sampler: .*Did you mean 'asap'"):
        asked(sampler="asp")
    with pytest.raises(nt.InputError, match=r"questions\.goal: unknown goal"):
        asked(sampler="ladder", goal="speed")
