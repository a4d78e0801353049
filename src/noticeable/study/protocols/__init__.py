"""The kinds of trial. A new one is a module here, a line in `PROTOCOLS`, and a view on the page."""

from noticeable.study.protocols.base import Protocol
from noticeable.study.protocols.pair import Pair
from noticeable.study.protocols.rating import Rating
from noticeable.study.protocols.staircase import Staircases
from noticeable.study.protocols.triplets import Boosted, Plain

__all__ = ["PROTOCOLS", "Protocol"]

PROTOCOLS: dict[str, type[Protocol]] = {one.name: one for one in (Pair, Plain, Boosted, Rating, Staircases)}
