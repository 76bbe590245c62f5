"""Check an experiment's model against a later randomized campaign."""

import datetime
import logging

from liftdb.sql import InputError, listing
from liftdb.store.session import Session
from liftdb.store.sources import Source
from liftdb.uplift import campaign
from liftdb.uplift.experiment import Experiment
from liftdb.uplift.score import features_of, open_models, require_features

log = logging.getLogger(__name__)


def check(
    session: Session,
    experiment: Experiment,
    source: Source,
    roles: campaign.Roles,
    control: object,
    month: str | None,
    date: str | None,
) -> list[datetime.date]:
    """Replace the checks of the campaign's months, and return those months."""
    if month and date:
        raise InputError("Give --month or --date, not both.")
    when = {"month": _first_day(month), "date": date and source.column(date)}
    features = features_of(open_models(session, experiment))
    if roles.id and not all(source.find(name) for name in features):
        log.info("%s lacks some of the features, so its ids are looked up in UpliftScores.", source.name)
        features = {}
    require_features(session, source, features)
    later = campaign.read(session, source, roles, control, {*features, *([source.column(date)] if date else [])})
    if source.table and source.table == experiment.table:
        log.warning("The model was fitted on %s. Rows that it trained on will flatter it.", source.name)
    if experiment.roles.propensity and not roles.propensity:
        log.warning("%s has no propensity column, so everyone is taken to have had the same chance.", source.name)
    months = []
    for label in later.arms:
        arm = campaign.find_label(session, label, experiment.arms)
        if arm is None:
            raise InputError(f"{experiment.name!r} has no arm {label!r}. Its arms: {listing(experiment.arms)}.")
        about = {"name": experiment.name, "arm": arm, "label": label, "control": later.control, **when}
        [(used, skipped, found)] = session.rows("uplift/check", features=features, share=later.share(label), **about)
        lack = "no date" if features else "no date or no stored score" if date else "no stored score"
        if used == 0:
            raise InputError(f"The rows of {source.name} have {lack}. A check needs the features, or scored ids.")
        if skipped:
            log.warning("Left %s rows out of %r's check: they have %s.", f"{skipped:,}", arm, lack)
        months += found
    return months


def _first_day(month: str | None) -> datetime.date:
    if month is None:
        return datetime.date.today().replace(day=1)
    try:
        return datetime.date.fromisoformat(str(month) + "-01" * (len(str(month)) == 7)).replace(day=1)
    except ValueError:
        raise InputError(f"--month is written like 2025-03, not {month!r}.") from None
