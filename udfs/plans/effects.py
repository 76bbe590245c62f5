"""What a contact does: the one model behind plans, OfferEffects and the scores' allowance for the mail.

A contact multiplies a customer's rate of buying by 1 + Increase. The log of that factor, the log ratio, is the offer's
first guess plus several parts, each with a normal prior. Offers and kinds of customer learn from each other through the
parts that they share. Each mailing is compared only with its own holdout. docs/methods.md has the reasons.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

USUAL_INCREASE = 0.2  # The first guess where no offer has one.
LEAST_INCREASE = -0.95  # A guess of -1 has no log.
# The prior standard deviation of each part of a log ratio.
SHARED_SPREAD = 0.15  # All of the first guesses may be too high, or too low.
OFFER_SPREAD = 0.25
CATEGORY_SPREAD = 0.1  # One offer in different categories.
KIND_SPREAD = 0.15  # A kind of customer, for all offers.
REMAINDER_SPREAD = 0.15  # One offer for one kind.
MONTHLY_DRIFT = 0.05  # An offer's effect takes a random walk, and that is how its old results fade.
BREAK_SPREAD, BREAK_CHANCE = 0.5, 0.02  # With this chance a month, it jumps instead, as when a code stops working.
MOST_DRIFT_MONTHS = 12  # A longer pause adds no more uncertainty.
MOST_DRIFT_STEPS = 24  # An offer's results from before its latest so many months count as of one time.
OPTIMISM = 0.5  # A plan that can learn chooses as if each log ratio were so many standard deviations higher.
MOST_ITERATIONS, TOLERANCE = 50, 1e-7


class Cell(NamedTuple):
    """What has one log ratio. Months are numbered from any start."""

    offer: str
    category: str | None
    kind: str | None
    month: int


@dataclass(frozen=True)
class Evidence:
    """Members and buyers, tallied by arm and by the rate of buying that their scores foretold.

    A stratum is a group whose members were drawn at random into a holdout and one or more contacted arms. Each must
    have both, and both buyers and others. Arms and strata are numbered from 0.
    """

    cells: Sequence[Cell | None]  # By arm. None for a holdout.
    strata: np.ndarray  # By arm.
    arms: np.ndarray  # By tally, as are the rest.
    rates: np.ndarray
    people: np.ndarray
    buyers: np.ndarray

    def by_arm(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.arms, values, len(self.cells))


class Effects:
    """The posterior of every log ratio, as a normal distribution around its mode."""

    def __init__(self, evidence: Evidence, guesses: Mapping[tuple[str, str | None], float]) -> None:
        """`guesses` has the Increase that the user expects, for some pairs of an offer and a category."""
        self._guesses = {key: math.log1p(max(increase, LEAST_INCREASE)) for key, increase in guesses.items()}
        self._usual = float(np.mean(sorted(self._guesses.values()) or [math.log1p(USUAL_INCREASE)]))
        tested = [cell for cell in evidence.cells if cell]
        self._months: dict[str, list[int]] = {}
        for offer, month in sorted({(cell.offer, cell.month) for cell in tested}):
            self._months.setdefault(offer, []).append(month)
        spreads = {part: spread for cell in tested for part, spread in self._parts(cell)}
        self._columns = {part: column for column, part in enumerate(spreads)}
        self._mean, self._covariance = np.zeros(0), np.zeros((0, 0))
        if tested:
            centres = np.array([self._centre(cell) if cell else 0 for cell in evidence.cells])
            design, variances = self._design(evidence.cells), np.array(list(spreads.values())) ** 2
            may_break = np.array([part[0] == "drift" for part in spreads])
            while True:
                self._mean, self._covariance = _fit(evidence, design, centres, sparse.diags_array(1 / variances))
                odds = np.where(may_break, _log_odds_of_break(self._mean, np.diag(self._covariance), variances), 0)
                if odds.max() <= 0:
                    break
                variances[odds.argmax()], may_break[odds.argmax()] = BREAK_SPREAD**2, False

    def is_tested(self, offer: str) -> bool:
        """Return whether any mailing with a holdout has given evidence of the offer."""
        return offer in self._months

    def estimate(self, cells: Sequence[Cell], weights: Sequence[float] | None = None) -> tuple[float, float]:
        """Return the posterior mean and standard deviation of the cells' weighted average."""
        shares = np.ones(len(cells)) if weights is None else np.array(weights, float)
        mean = 0.0
        loads: dict[tuple, float] = {}
        spreads: dict[tuple, float] = {}
        for cell, share in zip(cells, shares / shares.sum(), strict=True):
            mean += share * self._centre(cell)
            for part, spread in self._parts(cell):
                loads[part], spreads[part] = loads.get(part, 0) + share, spread
        seen = [part for part in loads if part in self._columns]
        columns, load = np.array([self._columns[part] for part in seen], int), np.array([loads[part] for part in seen])
        variance = load @ self._covariance[np.ix_(columns, columns)] @ load
        variance += sum((loads[part] * spreads[part]) ** 2 for part in loads if part not in self._columns)
        return float(mean + load @ self._mean[columns]), math.sqrt(variance)

    def _centre(self, cell: Cell) -> float:
        return self._guesses.get((cell.offer, cell.category), self._usual)

    def _parts(self, cell: Cell) -> Iterator[tuple[tuple, float]]:
        """Yield the name and the prior standard deviation of each part of a cell's log ratio."""
        yield ("shared",), SHARED_SPREAD
        yield ("offer", cell.offer), OFFER_SPREAD
        yield ("category", cell.offer, cell.category), CATEGORY_SPREAD
        yield ("kind", cell.kind), KIND_SPREAD
        yield ("remainder", cell.offer, cell.kind), REMAINDER_SPREAD
        months = [month for month in self._months.get(cell.offer, [])[-MOST_DRIFT_STEPS:] if month < cell.month]
        for earlier, later in itertools.pairwise([*months, cell.month]):
            yield ("drift", cell.offer, later), MONTHLY_DRIFT * math.sqrt(min(later - earlier, MOST_DRIFT_MONTHS))

    def _design(self, cells: Sequence[Cell | None]) -> sparse.csr_array:
        """Return a matrix with a row for each arm, and a 1 in the column of each of its parts."""
        ones = [(row, self._columns[part]) for row, cell in enumerate(cells) if cell for part, _ in self._parts(cell)]
        return sparse.csr_array((np.ones(len(ones)), tuple(np.transpose(ones))), (len(cells), len(self._columns)))


def _log_odds_of_break(mean: np.ndarray, posterior: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Return, for each part, the log of the odds that its prior spread is BREAK_SPREAD and not the one that it has.

    The Bayes factor follows from the part's posterior mean and variance, and its prior variance.
    """
    wider = 1 / (1 / posterior - 1 / prior + BREAK_SPREAD**-2)  # The posterior variance after a break.
    fit = (mean / posterior) ** 2 * (wider - posterior) / 2
    width = np.log(wider / BREAK_SPREAD**2 * prior / posterior) / 2
    return fit + width + math.log(BREAK_CHANCE / (1 - BREAK_CHANCE))


def _fit(
    evidence: Evidence, design: sparse.csr_array, centres: np.ndarray, prior: sparse.dia_array
) -> tuple[np.ndarray, np.ndarray]:
    """Return the parts' posterior mode and covariance, by Fisher scoring on each arm's number of buyers.

    A member buys with the chance 1 - exp(-rate * exp(level + log ratio)). Each stratum has a level of its own, with no
    prior, so that an error of the scores is never taken for an effect. The levels are solved out of each step.
    """
    arms, buyers = np.arange(len(evidence.cells)), evidence.by_arm(evidence.buyers)
    in_stratum = sparse.csr_array((np.ones(len(arms)), (evidence.strata, arms)))
    foretold = evidence.by_arm(evidence.people * evidence.rates) * np.exp(centres)
    levels, parts = np.log((in_stratum @ buyers) / (in_stratum @ foretold)), np.zeros(design.shape[1])
    for _ in range(MOST_ITERATIONS):
        rates = evidence.rates * np.exp(levels[evidence.strata] + centres + design @ parts)[evidence.arms]
        chances, abstaining = -np.expm1(-rates), evidence.people * np.exp(-rates)
        slope = evidence.by_arm(abstaining * rates) + TOLERANCE
        variance = evidence.by_arm(abstaining * chances) + TOLERANCE
        score = slope / variance * (buyers - evidence.by_arm(evidence.people * chances))
        information = slope**2 / variance

        weighted = sparse.diags_array(information) @ design
        shared, level_variance = in_stratum @ weighted, sparse.diags_array(1 / (in_stratum @ information))
        precision = design.T @ weighted - shared.T @ level_variance @ shared + prior
        gradient = design.T @ score - shared.T @ (level_variance @ (in_stratum @ score)) - prior @ parts
        step = spsolve(precision.tocsc(), gradient)
        level_step = level_variance @ (in_stratum @ score - shared @ step)
        parts += step / max(abs(step).max(), 1)  # A step far from the mode may overshoot it.
        levels += level_step.clip(-1, 1)
        if max(abs(step).max(), abs(level_step).max()) < TOLERANCE:
            break
    return parts, np.linalg.inv(precision.toarray())
