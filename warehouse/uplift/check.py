"""Check an experiment's model against a later randomized campaign."""

import datetime
import logging

from liftdb.sql import InputError, listing
from liftdb.store.periods import Period, today
from liftdb.store.session import Session
from liftdb.udfs.features import Feature
from liftdb.uplift.campaign import Campaign, find_label
from liftdb.uplift.experiment import Experiment
from liftdb.uplift.score import features_of, open_models, require_features

log = logging.getLogger(__name__)


def check(
    session: Session, experiment: Experiment, later: Campaign, month: str | None, date: str | None
) -> list[datetime.date]:
    """Replace the checks of the campaign's months, and return those months."""
    if month and date:
        raise InputError("Give --month or --date, not both.")
    period = Period.holding(today()) if month is None else Period.parse(month, "--month")
    date = date and later.source.column(date)
    features = _features_to_predict_from(session, experiment, later)
    _warn_of_differences(experiment, later)
    months = []
    for label in later.arms:
        arm = find_label(session, label, experiment.arms)
        if arm is None:
            raise InputError(f"{experiment.name!r} has no arm {label!r}. Its arms: {listing(experiment.arms)}.")
        key = {"name": experiment.name, "arm": arm}
        rows = session.keep(
            "uplift/later_rows", **key, campaign=later, label=label, features=features, period=period, date=date
        )
        [(used, skipped, found)] = session.rows("uplift/check", **key, rows=rows)
        lack = "no date" if features else "no date or no stored score" if date else "no stored score"
        if used == 0:
            raise InputError(f"The rows of {later.source.name} have {lack}. A check needs the features, or scored ids.")
        if skipped:
            log.warning("Left %s rows out of %r's check: they have %s.", f"{skipped:,}", arm, lack)
        months += found
    return months


def _features_to_predict_from(session: Session, experiment: Experiment, later: Campaign) -> dict[str, Feature]:
    """Return the model's features, or none if the stored scores must stand in for them."""
    features = features_of(open_models(session, experiment))
    if later.id and not all(later.source.find(name) for name in features):
        log.info("%s lacks some of the features, so its ids are looked up in UpliftScores.", later.source.name)
        return {}
    require_features(session, later.source, features)
    return features


def _warn_of_differences(experiment: Experiment, later: Campaign) -> None:
    source = later.source
    if source.table and source.table == experiment.table:
        log.warning("The model was fitted on %s. Rows that it trained on will flatter it.", source.name)
    if experiment.assignment.propensity and not later.assignment.propensity:
        log.warning("%s has no propensity column, so everyone is taken to have had the same chance.", source.name)
