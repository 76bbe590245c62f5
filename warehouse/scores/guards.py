"""Notice data that would give wrong scores without any error."""

import logging
from collections.abc import Mapping

from liftdb.scores.months import Feed, Month, shift
from liftdb.sql import InputError
from liftdb.store.session import Session

log = logging.getLogger(__name__)
VOLUME_RANGE = (2 / 3, 1.5)  # Times the lowest and the highest of the months compared with.
COLLAPSE, FEWEST_EXPECTED = 0.2, 50


def stop_unless(force: bool, reason: str | None) -> None:
    if reason and not force:
        raise InputError(f"{reason} Load the right data, or go on anyway with --force.")
    if reason:
        log.warning(reason)


def missing_purchases(feeds: Mapping[Month, Feed], month: Month) -> str | None:
    if month not in feeds:
        return f"There are no purchases in {month:%Y-%m}. The data runs through {feeds[max(feeds)].last_day}."
    if not feeds[month].is_complete:
        return f"{month:%Y-%m} looks partial: its purchases stop on {feeds[month].last_day}."
    return None


def odd_volume(volumes: Mapping[Month, int], month: Month) -> str | None:
    """Compare a month with the six before it, and with the same month last year."""
    usual = [volumes[other] for back in (1, 2, 3, 4, 5, 6, 12) if (other := shift(month, -back)) in volumes]
    if (
        month in volumes
        and usual
        and not VOLUME_RANGE[0] * min(usual) <= volumes[month] <= VOLUME_RANGE[1] * max(usual)
    ):
        return f"{month:%Y-%m} has {volumes[month]:,} rows, where recent months had {min(usual):,} to {max(usual):,}."
    return None


def collapse(session: Session, month: Month) -> str | None:
    """Catch ids or codes whose spelling changed, which leaves the volume as it was and every outcome 0."""
    [(actual, expected)] = session.rows("scores/turnout", month=month)
    if expected and expected >= FEWEST_EXPECTED and actual < COLLAPSE * expected:
        return (
            f"The customers scored for {month:%Y-%m} made {actual:,} conversions, where about {expected:,.0f} were "
            "expected. Are the ids and category codes still spelled the same?"
        )
    return None


def warn_if_implausible(session: Session, scores: str, name: str, *, within: float) -> None:
    """A LiftScore follows from a rank, so it holds only for rows like those behind the curve."""
    [(all_tied, ratio)] = session.rows("scores/plausible", rows=scores)
    if all_tied:
        log.warning("Every row of %s has the same RawScore, so the scores say nothing. Are its features empty?", name)
    elif ratio and not 1 / within <= ratio <= within:
        log.warning(
            "The mean Probability in %s is %.2g times the base rate. These rows are unlike those behind the curve, "
            "so do not rely on their LiftScores.", name, ratio
        )  # fmt: skip


def warn_if_too_good(auc: float | None, gains: Mapping[str, float]) -> None:
    if (auc or 0) > 0.99:
        best = max(gains, key=gains.__getitem__)
        log.warning("An AUC of %.3f is almost perfect. If %r is known only afterwards, leave it out.", auc, best)
