"""Observers for the tests, who go through the trial service."""

from noticeable.study.observations import Arrival, Reply, Telemetry


def level_of(condition):
    return 0 if condition == "original" else int(condition.rpartition("_")[2])


def by_level(trial, **telemetry):
    """A faultless observer, to whom a higher level is always worse."""
    if trial.b is None:
        rating = (
            max(5 - level_of(trial.a), 1)
            if trial.protocol == "rating"
            else min(1 + level_of(trial.a) // 5, 4)
        )
        return Reply(rating=rating, telemetry=Telemetry(**telemetry))
    gap = level_of(trial.b) - level_of(trial.a)
    sides = ("left", "right") if trial.protocol == "pair" else ("right", "left")
    return Reply(choice="tie" if gap == 0 else sides[gap < 0], telemetry=Telemetry(**telemetry))


def backwards(trial):
    return Reply(choice={"left": "right", "right": "left", "tie": "tie"}[by_level(trial).choice])


def arrive(service, **facts):
    return service.start_session(Arrival(consent=True, **facts)).session


def judge(service, session, reply=by_level, most=10_000):
    """Answers until the study ends for this session, and gives the trials."""
    trials = []
    while len(trials) < most and (upcoming := service.upcoming(session).trials):
        trials.append(upcoming[0])
        service.answer(upcoming[0].trial, reply(upcoming[0]))
    return trials
