"""Check an experiment's model against a later randomized campaign."""

import datetime
import logging
from collections.abc import Sequence

from liftdb.sql import InputError, listing
from liftdb.store.clock import today
from liftdb.store.session import Session
from liftdb.terms.periods import Period
from liftdb.udfs.inputs.features import Feature
from liftdb.uplift.arms import find_label
from liftdb.uplift.campaign import Campaign
from liftdb.uplift.doubts import doubt_of
from liftdb.uplift.experiment import Experiment
from liftdb.uplift.sample import draw
from liftdb.uplift.score import features_of, open_models, require_features
from liftdb.uplift.vetting import vet

log = logging.getLogger(__name__)


def check(
    session: Session,
    experiment: Experiment,
    later: Campaign,
    month: str | None,
    date: str | None,
    exclude: Sequence[str],
) -> list[datetime.date]:
    """Replace the checks of the campaign's months, and return those months."""
    if month and date:
        raise InputError("Give --month or --date, not both.")
    period = Period.holding(today()) if month is None else Period.parse(month, "--month")
    date = date and later.source.column(date)
    features = _features_to_predict_from(session, experiment, later)
    _warn_of_differences(experiment, later)
    doubts = _doubts(session, experiment, later, exclude)
    months = []
    for label in later.arms:
        arm = find_label(session, label, experiment.arms)
        if arm is None:
            raise InputError(
                f"{experiment.name!r} has no arm {label!r}. Its arms: {listing(experiment.arms)}. Name those to check "
                "with --arm."
            )
        key = {"name": experiment.name, "arm": arm}
        rows = session.keep(
            "uplift/check.predicted", **key, campaign=later, label=label, features=features, period=period, date=date
        )
        design = {"doubt": doubts[label], "is_clustered": later.assignment.cluster is not None}
        [(used, skipped, found)] = session.rows("uplift/check.replace", **key, **design, rows=rows)
        lack = "no date" if features else "no date or no stored score" if date else "no stored score"
        if used == 0:
            raise InputError(
                f"The rows of {later.source.name} have {lack}. A check needs either the columns that the model was "
                "trained on, or the ids of customers who were scored."
            )
        if skipped:
            log.warning("Left %s rows out of %r's check: they have %s.", f"{skipped:,}", arm, lack)
        if doubts[label]:
            log.warning("The check of %r cannot be trusted. %s", arm, doubts[label])
        months += found
    return months


def _features_to_predict_from(session: Session, experiment: Experiment, later: Campaign) -> dict[str, Feature]:
    """Return the model's features, or none if the stored scores must stand in for them."""
    features = features_of(open_models(session, experiment))
    if later.id and not all(later.source.find(name) for name in features):
        log.info(
            "%s lacks some of the columns that the model needs, so the check uses each customer's stored prediction "
            "from UpliftScores.",
            later.source.name,
        )
        return {}
    require_features(session, later.source, features)
    return features


def _doubts(session: Session, experiment: Experiment, later: Campaign, exclude: Sequence[str]) -> dict[str, str | None]:
    """Look at the later campaign's design as a fit would. What the fit excluded stays excluded."""
    excluded = {*map(later.source.column, exclude), *map(later.source.find, experiment.excluded)}
    columns = {name: kind for name, kind in later.others.items() if name not in excluded}
    sample = draw(session, later, columns, holdout=0, seed=0)
    vetted = vet(session, sample)
    doubts = {label: doubt_of(session, sample, vetted, label) for label in later.arms}
    vetted.remarks.warn()
    return doubts


def _warn_of_differences(experiment: Experiment, later: Campaign) -> None:
    source = later.source
    if source.table and source.table == experiment.table:
        log.warning("The model was trained on %s, so this check will make it look better than it is.", source.name)
    fitted, now = experiment.assignment, later.assignment
    if (lacking := fitted.propensity or fitted.strata) and not now.has_uneven_chances:
        log.warning(
            "%s has no column %r, so the check assumes that everyone had the same chance of being contacted.",
            source.name,
            lacking,
        )
    if fitted.cluster and not now.cluster:
        log.warning(
            "%s has no column %r, so the check assumes that customers were put into arms one by one, and not in "
            "groups.",
            source.name,
            fitted.cluster,
        )
