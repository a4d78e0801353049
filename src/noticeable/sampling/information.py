"""The question that teaches most under the `ladder` model's posterior, across all references."""

from itertools import islice

import numpy as np

from noticeable.sampling.gain import after_waiting, expected_gains, stakes
from noticeable.sampling.goals import Goal
from noticeable.sampling.ledger import Ledger, Pair
from noticeable.sampling.strategy import Strategy, best_pair
from noticeable.scaling.ladder_posterior import Counted, LadderPosterior
from noticeable.scaling.ladder_prior import ladder_prior
from noticeable.scaling.problem import Cells
from noticeable.support.arrays import Floats

_REFITS_PER_QUESTION = 2
# More conditions than this in one question's refits would keep an observer waiting.
_CONDITIONS_PER_QUESTION = 50
_CATCH_UP_SWEEPS = 8
_LOAD_TO_LINK = 2
_ORIGINAL_AT_ZERO = np.zeros(1)


class InformationGain(Strategy):
    """Each question pays for a bounded share of the refitting, so none waits for the whole of it."""

    def __init__(self, ledger: Ledger, goal: Goal, rng: np.random.Generator) -> None:
        super().__init__(ledger, goal, rng)
        self._posterior = LadderPosterior(ladder_prior(ledger.conditions, doubt=goal.doubt))
        self._interest = [goal.interest(record.same_codec) for record in ledger.records]
        references = len(ledger.records)
        self._best_gain, self._refitted_at = np.zeros(references), np.zeros(references)
        self._refits = 0
        # What knowing the shared values is worth: the sum of each reference's own stakes, carried over.
        self._shared_stakes = np.zeros_like(self._posterior.shared_covariance)
        self._stakes: dict[int, tuple[Floats, Floats]] = {}
        self._refits_per_lesson = max(references // 2, 4)
        self.catch_up()

    def choose(self) -> Pair:
        self._refit_some()
        reference = self._best_reference()
        if reference in self.ledger.changed:
            self._refit(reference)
        gains = self._gains(reference)
        # The jitter only breaks ties, as between codecs of which nothing is known yet.
        gains *= 1 + 1e-3 * self.rng.random(gains.shape)
        return best_pair(reference, gains, self.ledger.records[reference].connected_choices())

    def catch_up(self) -> None:
        answers = [self._answers(reference) for reference in range(len(self.ledger.records))]
        for _ in range(_CATCH_UP_SWEEPS if self.ledger.answered.any() else 1):
            self._posterior.sweep(answers)
        for reference in range(len(answers)):
            self._note_refit(reference)

    def _refit_some(self) -> None:
        """References with new answers, and then one that has long missed what the others have taught."""
        due = list(islice(self.ledger.changed, _REFITS_PER_QUESTION))
        stalest = int(self._refitted_at.argmin())
        if self._refits - self._refitted_at[stalest] > 3 * len(self._refitted_at) and stalest not in due:
            due.append(stalest)
        conditions = 0
        for reference in due:
            if conditions > _CONDITIONS_PER_QUESTION:
                return
            conditions += self.ledger.records[reference].size
            self._refit(reference)

    def _refit(self, reference: int) -> None:
        self._posterior.refit(reference, self._answers(reference))
        self._refits += 1
        if self._refits % self._refits_per_lesson == 0:
            self._posterior.learn()
        self._note_refit(reference)

    def _note_refit(self, reference: int) -> None:
        self.ledger.changed.pop(reference, None)
        self._refitted_at[reference] = self._refits
        if reference in self._stakes:
            self._shared_stakes -= _carried(*self._stakes[reference])
        own = stakes(self._posterior.covariance(reference), self._interest[reference])
        self._stakes[reference] = own, self._posterior.fits[reference].follows
        self._shared_stakes += _carried(*self._stakes[reference])
        self._best_gain[reference] = self._gains(reference)[self.ledger.records[reference].allowed].max(
            initial=0
        )

    def _best_reference(self) -> int:
        ledger = self.ledger
        candidates, load = ledger.available(), ledger.load
        # Exclusions can leave a condition that no question reaches, so linking does not come first for ever.
        unlinked = (ledger.unlinked > ledger.waiting) & (load < _LOAD_TO_LINK)
        for urgent in (unlinked, load < self.goal.least_share * load.mean()):
            if (narrowed := candidates & urgent).any():
                candidates = narrowed
        # An answer that is still to come is taken to teach as much as the best one would.
        gain = self._best_gain / (1 + ledger.waiting) * (1 + 1e-3 * self.rng.random(len(load)))
        return int(np.where(candidates, gain, -1).argmax())

    def _gains(self, reference: int) -> Floats:
        mean, covariance = self._posterior.mean(reference), self._posterior.covariance(reference)
        covariance = after_waiting(mean, covariance, self.ledger.records[reference].waiting)
        own, follows = self._stakes[reference]
        with_shared = follows @ self._posterior.shared_covariance
        elsewhere = with_shared @ (self._shared_stakes - _carried(own, follows)) @ with_shared.T
        return expected_gains(mean, covariance, own, elsewhere)

    def _answers(self, reference: int) -> Counted:
        wins = self.ledger.records[reference].wins
        chosen, other = np.nonzero(wins)
        return Counted(Cells(chosen, other, np.zeros_like(chosen)), wins[chosen, other], _ORIGINAL_AT_ZERO)


def _carried(own_stakes: Floats, follows: Floats) -> Floats:
    return follows.T @ own_stakes @ follows
