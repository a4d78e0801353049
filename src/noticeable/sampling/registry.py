"""The ways of choosing questions, by name."""

import pkgutil
from typing import TYPE_CHECKING

from noticeable.support.errors import InputError, unknown_name

if TYPE_CHECKING:
    from noticeable.sampling.strategy import Strategy

# By "module:class", so that checking a study's settings does not import Numba and SciPy.
STRATEGIES = {
    "ladder": "information:InformationGain",
    "asap": "asap:Asap",
    "random": "random_pairs:RandomPairs",
    "fixed": "fixed:FixedDesign",
}


def checked_strategy(name: str) -> str:
    if name not in STRATEGIES:
        raise InputError(unknown_name("sampling strategy", str(name), STRATEGIES))
    return name


def get_strategy(name: str) -> "type[Strategy]":
    found: type[Strategy] = pkgutil.resolve_name(f"{__package__}.{STRATEGIES[checked_strategy(name)]}")
    return found
