"""Notice data that would give wrong scores without any error."""

import logging
from collections.abc import Mapping

from liftdb.purchases.calendar import FEWEST_EXPECTED
from liftdb.purchases.engine import Parts
from liftdb.purchases.guards import COLLAPSE
from liftdb.scores.backends.backend import Backend
from liftdb.sql import InputError
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period

log = logging.getLogger(__name__)
TOO_GOOD_AUC = 0.99


def stop_unless(force: bool, reason: str | None) -> None:
    if reason and not force:
        raise InputError(f"{reason} Load the right data, or go on anyway with --force.")
    if reason:
        log.warning(reason)


def collapse(score_set: ScoreSet, period: Period) -> str | None:
    """Catch ids or codes whose spelling changed, which leaves the volume as it was and no candidate buying."""
    tables, target = score_set.tables, score_set.target
    [(actual, expected)] = score_set.session.rows(
        "scores/checks/record.turnout", tables=tables, period=period, target=target
    )
    if expected and expected >= FEWEST_EXPECTED and actual < COLLAPSE * expected:
        return (
            f"The customers scored for {period} made {actual:,.0f} conversions, where about {expected:,.0f} were "
            "expected. Are the ids and category codes still spelled the same?"
        )
    return None


def warn_if_nothing_promised(score_set: ScoreSet, period: Period) -> None:
    bases = [
        basis for (basis,) in score_set.session.rows("scores/published.bases", tables=score_set.tables, period=period)
    ]
    if "ok" not in bases:
        log.warning(
            "No segment can promise a lift above 1 in %s (%s). So every LiftScore is about 1, and a filter such as "
            "LiftScore >= 2 finds nobody. The customers are still ranked from best to worst. The column CurveBasis "
            "in ScoreHealth gives the reason for each category and market.",
            period, ", ".join(bases)
        )  # fmt: skip


def warn_if_implausible(
    backend: Backend, scores: Parts, segments: Relation, promises: Relation, name: object, within: float
) -> None:
    """A LiftScore follows from a rank, so it holds only for rows like those behind the curve."""
    [signs] = backend.fetch("scores/scoring.plausible", scores=scores, segments=segments, promises=promises).to_pylist()
    all_tied, ratio = signs["all_tied"], signs["rate_ratio"]
    if all_tied:
        log.warning("Every row of %s has the same RawScore, so the scores say nothing. Are its features empty?", name)
    elif ratio and not 1 / within <= ratio <= within:
        log.warning(
            "The mean Probability in %s is %.2g times the base rate. These rows are unlike those on which the lifts "
            "were measured, so do not rely on their LiftScores. If you scored only some of your customers, score "
            "them all, and filter afterwards.", name, ratio
        )  # fmt: skip


def warn_if_too_good(auc: float | None, gains: Mapping[str, float]) -> None:
    if (auc or 0) > TOO_GOOD_AUC:
        best = max(gains, key=gains.__getitem__)
        log.warning(
            "An AUC of %.3f is almost perfect. If %r is known only afterwards, leave it out: the model relies "
            "most on that column.",
            auc,
            best,
        )
