"""The smallest file that meets a target: each codec's search and lossless mode, against the best so far."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from noticeable.corpus.guess import Guesser
from noticeable.corpus.search import SettingSearch
from noticeable.imaging.codecs import FILE_CODECS, Codec
from noticeable.imaging.writable import Writable
from noticeable.metrics.metric import Metric
from noticeable.support.errors import InputError
from noticeable.support.parallel import run_tasks

LOSSLESS = "lossless"

# A higher quality can give a slightly smaller file, so a search ends only on a miss this much too large.
_HOPELESS = 1.2
# At the very bottom of its dial, JPEG XL's files grow again.
_ERRATIC_SETTINGS = 12
# These lossless modes take a fraction of a lossy encode's time, and tell whether the others are worth it.
_QUICK_LOSSLESS = ("png", "webp")
# On photographs and noise, no lossless mode shrinks a quick one's file threefold. On flat content it can.
_DENSE_BITS_PER_PIXEL, _MOST_GAIN_IF_DENSE = 4, 3
_MOST_GAIN_FROM_EFFORT = 1.3


@dataclass(frozen=True)
class Target:
    metric: Metric
    score: float
    window: float
    """A search may stop at a score that is better than `score` by less than this."""

    def signed(self, score: float) -> float:
        """Higher is better."""
        return score if self.metric.higher_is_better else -score

    def is_met(self, score: float) -> bool:
        return self.signed(score) >= self.signed(self.score)


@dataclass(frozen=True)
class Candidate:
    codec: Codec
    setting: int | str
    data: bytes
    score: float


@dataclass
class Entrant:
    """One codec's attempts on one image. Only one thread works on it at a time."""

    codec: Codec
    source: Writable
    target: Target
    score_file: Callable[[bytes], float]
    best: Candidate | None = None
    """Its smallest file that meets the target."""
    sizes: dict[int, int] = field(default_factory=dict)
    """The bytes at each quality tried."""
    lossless_size: int | None = None
    scores: list[float] = field(default_factory=list)
    failure: str | None = None

    def try_quality(self, quality: int) -> float:
        data = self.codec.encode(self.source.image, quality, bits=self.source.bits)
        self.sizes[quality] = len(data)
        return self.target.signed(self.offer(quality, data))

    def try_lossless(self, effort: int, bound: float) -> None:
        data = self.codec.encode_lossless(self.source.image, effort, bits=self.source.bits)
        self.lossless_size = min(len(data), self.lossless_size or len(data))
        if len(data) < bound:
            self.offer(LOSSLESS, data)

    def offer(self, setting: int | str, data: bytes) -> float:
        self.scores.append(score := self.score_file(data))
        if self.target.is_met(score) and (self.best is None or len(data) < len(self.best.data)):
            self.best = Candidate(self.codec, setting, data, score)
        return score


class Contest:
    """Codecs take turns, so the result does not depend on the number of threads or on which is faster."""

    def __init__(
        self,
        source: Writable,
        codecs: Sequence[Codec],
        target: Target,
        score_file: Callable[[bytes], float],
        threads: int,
    ) -> None:
        self.entrants = {codec.name: Entrant(codec, source, target, score_file) for codec in codecs}
        self._source, self._target, self._threads = source, target, threads
        self._goal = target.signed(target.score)

    @property
    def best(self) -> Candidate | None:
        found = (entrant.best for entrant in self.entrants.values() if entrant.best)
        return min(found, key=lambda candidate: len(candidate.data), default=None)

    def search(self, guesser: Guesser) -> None:
        lossless = [entrant for entrant in self.entrants.values() if entrant.codec.lossless_efforts]
        self._try_lossless([one for one in lossless if one.codec.name in _QUICK_LOSSLESS], 0)
        self._search_lossy(guesser)
        if (untried := [one for one in lossless if one.lossless_size is None]) and self._lossless_may_win():
            self._try_lossless(untried, 0)
        bound = self._bound * _MOST_GAIN_FROM_EFFORT
        close = [one for one in lossless if one.lossless_size and one.lossless_size < bound]
        self._try_lossless([one for one in close if len(one.codec.lossless_efforts) > 1], -1)
        if self.best is None:
            # The best score need not be at the top. A lossless miss has shown that no quality would do.
            self._try_every_quality([one for one in self.entrants.values() if not one.codec.lossless_efforts])

    def exhaust(self) -> None:
        entrants = list(self.entrants.values())
        for turn in range(max(len(one.codec.lossless_efforts) for one in entrants)):
            self._try_lossless([one for one in entrants if turn < len(one.codec.lossless_efforts)], turn)
        self._try_every_quality(entrants)

    @property
    def _bound(self) -> float:
        return len(best.data) if (best := self.best) else math.inf

    def _search_lossy(self, guesser: Guesser) -> None:
        goal, window = self._goal, self._target.window
        searches = {
            name: SettingSearch(
                one.try_quality,
                one.codec.distinct_qualities,
                guesser.guess(one.codec, self._target.metric.name),
            )
            for name, one in self.entrants.items()
        }

        def may_win(entrant: Entrant) -> bool:
            miss = searches[entrant.codec.name].last_miss(goal)
            if miss is None or miss in entrant.codec.qualities[:_ERRATIC_SETTINGS]:
                return True
            return entrant.sizes[miss] < _HOPELESS * self._bound

        def unsettled() -> list[Entrant]:
            working = (one for one in self.entrants.values() if not one.failure)
            return [one for one in working if not searches[one.codec.name].is_settled(goal, window)]

        while racing := list(filter(may_win, unsettled())):
            self._each(racing, lambda one: searches[one.codec.name].step(goal, window))
        # An encode that was saved on a hopeless codec goes to bring the winner closer to the target.
        if unsettled() and (best := self.best) and isinstance(best.setting, int):
            self._each(
                [self.entrants[best.codec.name]], lambda one: searches[one.codec.name].step(goal, window / 3)
            )

    def _lossless_may_win(self) -> bool:
        image, png = self._source.image, FILE_CODECS["png"]
        sizes = [one.lossless_size for one in self.entrants.values() if one.lossless_size]
        quick = min(
            sizes or [len(png.encode_lossless(image, png.lossless_efforts[0], bits=self._source.bits))]
        )
        is_dense = 8 * quick > _DENSE_BITS_PER_PIXEL * image.width * image.height * self._source.bits / 8
        return not is_dense or quick < _MOST_GAIN_IF_DENSE * self._bound

    def _try_lossless(self, entrants: list[Entrant], turn: int) -> None:
        bound = self._bound
        self._each(entrants, lambda one: one.try_lossless(one.codec.lossless_efforts[turn], bound))

    def _try_every_quality(self, entrants: list[Entrant]) -> None:
        self._each(
            entrants, lambda one: [one.try_quality(q) for q in one.codec.qualities if q not in one.sizes]
        )

    def _each(self, entrants: list[Entrant], task: Callable[[Entrant], object]) -> None:
        def attempt(entrant: Entrant) -> None:
            try:
                task(entrant)
            # The libraries have limits that only show in the attempt, such as that on a WebP's partitions.
            except (RuntimeError, InputError) as error:
                entrant.failure = str(error)

        list(run_tasks(attempt, entrants, threads=self._threads))
