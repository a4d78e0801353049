"""The ways of choosing questions, by name."""

from noticeable.sampling.asap import Asap
from noticeable.sampling.fixed import FixedDesign
from noticeable.sampling.information import InformationGain
from noticeable.sampling.random_pairs import RandomPairs
from noticeable.sampling.strategy import Strategy
from noticeable.support.errors import InputError, unknown_name

STRATEGIES: dict[str, type[Strategy]] = {
    "ladder": InformationGain,
    "asap": Asap,
    "random": RandomPairs,
    "fixed": FixedDesign,
}


def get_strategy(name: str) -> type[Strategy]:
    if name not in STRATEGIES:
        raise InputError(unknown_name("sampling strategy", str(name), STRATEGIES))
    return STRATEGIES[name]
