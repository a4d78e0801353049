"""The AIC-3 model and its looser variants, as problems for the solver."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

import numpy as np

from noticeable.scaling.aic3.design import Design, Ladder
from noticeable.scaling.likelihoods import Likelihood, Thurstone
from noticeable.scaling.problem import ZERO, Pin, Problem, Stimuli, Stimulus, pack_pins, pack_stimuli
from noticeable.scaling.solver import Peak, find_peaks
from noticeable.support.arrays import Floats

THURSTONE = Thurstone()

# Weak priors, as mean and standard deviation.
_OFFSET = (0.0, 1.0)
_FREE_VALUE = (1.0, 10.0)
# Without the prior, one this many times as wide keeps unanimous answers finite, and moves nothing else.
_NO_PRIOR_WIDENING = 100
# Floors, as the least value and the stiffness per answer. A soft one under a curved slope is much quicker.
_HARD_FLOOR, _SOFT_FLOOR = (2e-3, 100.0), (0.05, 3.0)
_ANCHOR_PRECISION = 1e8
# Starts, as the JND of the mildest and the worst condition, γ₁ and γ₂. The peaks differ in the mildest.
_STARTS = [
    (0.1, 2.5, 2.0, 0.0),
    (0.6, 2.5, 0.05, 0.6),
    (0.3, 1.5, 1.0, 0.5),
    (0.03, 1.0, 4.0, 0.0),
    (1.2, 5.0, 0.3, 0.2),
]
_OFFSET_STARTS = (0.2, 0.9)


class Normal(NamedTuple):
    mean: float
    sd: float


class CurvePrior(NamedTuple):
    """Weak, unless it is learned."""

    log_jnd_at_centre: Normal = Normal(0.0, 2.0)
    log_ratio_of_ends: Normal = Normal(2.0, 3.0)
    gamma_1: Normal = Normal(2.0, 2.0)
    gamma_2: Normal = Normal(0.0, 1.0)


WEAK_PRIOR = CurvePrior()


class Form(Enum):
    CURVE = auto()
    # Plain answers see one more step between the original and any encode.
    OFFSET = auto()
    # A value per condition, still boosted by the quadratic.
    FREE = auto()
    # A value per condition and protocol.
    APART = auto()


@dataclass
class Model:
    """Stimuli are numbered as a `Tally` does: each condition seen plain, and then each seen boosted."""

    design: Design
    form: Form = Form.CURVE
    prior: bool = True
    likelihood: Likelihood = THURSTONE
    curve_prior: CurvePrior = WEAK_PRIOR
    # By codec, the numbers of the parameters: base, rate, γ₁ and γ₂.
    terms: dict[str, list[int]] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self._priors = [(0.0, np.inf), (1.0, np.inf)]
        self.size = len(self.design.comparisons.conditions)
        self._widening = 1 if self.prior else _NO_PRIOR_WIDENING
        self.offset = self._parameter(_OFFSET) if self.form is Form.OFFSET else ZERO
        self._stimuli = [Stimulus()] * (2 * self.size)
        self._pins = [Pin(index, value, _ANCHOR_PRECISION) for index, value in self.design.anchors.items()]
        if self.form is Form.OFFSET:
            self._keep_positive(Stimulus(self.offset), _HARD_FLOOR, self.design.tally.counts.sum())
        for ladder in self.design.ladders:
            self._add(ladder)
        mean, sd = np.array(self._priors).T
        precision = np.diag(1 / sd**2)
        stimuli, pins, cells = pack_stimuli(self._stimuli), pack_pins(self._pins), self.design.tally.cells
        self.problem = Problem(stimuli, cells, pins, self.likelihood.spline, mean.copy(), precision, 2)

    def peaks(self, starts: Sequence[Floats] = (), counts: Floats | None = None) -> list[Peak]:
        counts = self.design.tally.counts if counts is None else counts
        return find_peaks(self.problem, counts, starts or list(self._usual_starts()))

    def loglik(self, peak: Peak) -> float:
        return self.likelihood.loglik(self.design.tally.cells, self.design.tally.counts, peak.values())

    def start_like(self, other: "Model", peak: Peak) -> Floats:
        """The start that comes nearest to a peak of another form."""
        start, values = self.problem.prior_mean.copy(), peak.values()
        for codec, terms in self.terms.items():
            for ours, theirs in zip(terms, other.terms[codec], strict=True):
                if ZERO not in (ours, theirs):
                    start[ours] = peak.parameters[theirs]
        # Plain last: where one parameter serves both, it is the plain value.
        for index in reversed(range(2 * self.size)):
            if (stimulus := self._stimuli[index]).base != ZERO and np.isnan(stimulus.position):
                start[stimulus.base] = values[index]
        return start

    def along(self, ladder: Ladder, rates: Floats) -> list[Stimulus]:
        """Points of a codec's plain curve."""
        base, rate, _, _ = self.terms[ladder.codec]
        return [Stimulus(base, rate, self.offset, position=position) for position in ladder.positions(rates)]

    def plain(self, more: Sequence[Stimulus] = ()) -> Stimuli:
        return pack_stimuli([*self._stimuli[: self.size], *more])

    def _parameter(self, prior: tuple[float, float]) -> int:
        self._priors.append((prior[0], prior[1] * self._widening))
        return len(self._priors) - 1

    def _keep_positive(self, stimulus: Stimulus, floor: tuple[float, float], answers: float) -> None:
        self._pins.append(Pin(len(self._stimuli), floor[0], floor[1] * max(answers, 500), floor=True))
        self._stimuli.append(stimulus)

    def _add(self, ladder: Ladder) -> None:
        # A thin ladder has no single maximum of the likelihood, so it keeps the weak prior.
        thin = ladder.codec in self.design.thin
        self._widening = 1 if self.prior or thin else _NO_PRIOR_WIDENING
        prior = WEAK_PRIOR if thin else self.curve_prior
        base = rate = gain = square = ZERO
        if self.form in (Form.CURVE, Form.OFFSET):
            base, rate = self._parameter(prior.log_jnd_at_centre), self._parameter(prior.log_ratio_of_ends)
            plain = [Stimulus(base, rate, position=position) for position in ladder.positions()]
        else:
            plain = [Stimulus(self._parameter(_FREE_VALUE)) for _ in ladder.conditions]
        boosted = plain
        if self.form is Form.APART:
            boosted = [Stimulus(self._parameter(_FREE_VALUE)) for _ in ladder.conditions]
        elif answers := self.design.boosted_answers[ladder.conditions].sum():
            gain, square = self._parameter(prior.gamma_1), self._parameter(prior.gamma_2)
            boosted = [stimulus._replace(gain=gain, square=square) for stimulus in plain]
            # The slope γ₁ + 2γ₂d must be positive at both ends of the range, and so throughout it.
            self._keep_positive(Stimulus(gain), _HARD_FLOOR, answers)
            for end in (plain[0], plain[-1]):
                self._keep_positive(end._replace(offset=gain, gain=square, stretch=2.0), _SOFT_FLOOR, answers)
        self.terms[ladder.codec] = [base, rate, gain, square]
        for index, seen_plain, seen_boosted in zip(ladder.conditions, plain, boosted, strict=True):
            self._stimuli[index] = seen_plain._replace(offset=self.offset)
            self._stimuli[self.size + index] = seen_boosted

    def _usual_starts(self) -> Iterator[Floats]:
        """Each start for all codecs alike, and then for codecs that differ. None is random."""
        strides = (0, 1) if len(self.terms) > 1 else (0,)
        offsets = _OFFSET_STARTS if self.form is Form.OFFSET else (0.0,)
        for stride, first, offset in product(strides, range(len(_STARTS)), offsets):
            start = self.problem.prior_mean.copy()
            for number, terms in enumerate(self.terms.values()):
                mildest, worst, *gammas = _STARTS[(first + stride * number) % len(_STARTS)]
                start[terms] = np.log(mildest * worst) / 2, np.log(worst / mildest), *gammas
            start[self.offset], start[ZERO] = offset, 0
            yield start
