"""How a model ranked periods that it never trained on. Curves and calibrations are fitted to this."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.periods import Period
from liftdb.terms.setup import Setup, has_purchases

# Earlier periods are pooled until a segment has this many times --min-conversions, so that the smallest
# trusted group can be a small part of it.
POOL_FACTOR = 4


@dataclass(frozen=True)
class Steps:
    """One segment in one period, from the highest score down."""

    customers: np.ndarray
    conversions: np.ndarray
    total: np.ndarray  # The sum of the outcomes.
    squares: np.ndarray  # The sum of their squares.
    scores: np.ndarray


Evidence = dict[tuple[str, str], list[Steps]]  # By market and category, newest period first.


def save_evidence(score_set: ScoreSet, steps: Relation, version: int, period: Period) -> None:
    score_set.session.run("scores/evidence.save", tables=score_set.tables, steps=steps, version=version, period=period)


def stored_evidence(score_set: ScoreSet, version: int, periods: Sequence[Period]) -> Relation:
    """Return the evidence under the codes that the purchases have today."""
    session = score_set.session
    is_recoded = session.setting("has_merged_categories") and has_purchases(score_set)
    return session.view(
        "scores/evidence.stored", tables=score_set.tables, version=version, periods=periods, is_recoded=is_recoded
    )


def read_evidence(session: Session, steps: Relation) -> Evidence:
    """Group steps by segment. They may be stored evidence, or one period's that was just tallied."""
    rows = session.arrow("scores/evidence.by_segment", steps=steps, has_periods="period" in session.columns(steps))
    evidence: Evidence = defaultdict(list)
    for market, category, *lists in zip(*rows.columns, strict=True):
        evidence[market.as_py(), category.as_py()].append(Steps(*(each.values.to_numpy() for each in lists)))
    return evidence


def pooled(periods: Sequence[Steps], setup: Setup) -> Sequence[Steps]:
    """Return as few of the newest periods as hold enough conversions, or all of them."""
    conversions = np.cumsum([period.conversions.sum() for period in periods])
    is_enough = conversions >= max(POOL_FACTOR * setup.min_conversions, 1)
    return periods[: 1 + int(is_enough.argmax())] if is_enough.any() else periods
