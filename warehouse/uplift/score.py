"""Score customers with an experiment's models. The rows stream through the UDF."""

import logging
from collections.abc import Sequence

import duckdb
import numpy as np
import pyarrow as pa

from liftdb.inputs.sources import Source
from liftdb.sql import InputError, listing
from liftdb.store.models import load_models
from liftdb.store.session import Session
from liftdb.udfs.inputs.batches import as_rows
from liftdb.udfs.inputs.features import Feature, matrix
from liftdb.udfs.uplift.uplift_model import UpliftModel
from liftdb.uplift.experiment import Experiment

log = logging.getLogger(__name__)


def score(session: Session, experiment: Experiment, source: Source, id: str | None) -> None:
    models = open_models(session, experiment)
    require_features(session, source, features_of(models))
    customers = session.con.sql(f"from {source.sql}").shape[0]
    if customers == 0:
        raise InputError(f"{source.name} has no rows.")
    id = source.column(id) if id else source.find(experiment.id)
    if id:
        source.require_ids(session, id)
        source.note_id(session, id)
    elif experiment.id:
        log.warning(
            "The fit knew customers by %r, but %s has no such column. Each CustomerId is therefore only a row "
            "number, and no list can be made from these scores. Add that column, or name another with --id.",
            experiment.id,
            source.name,
        )
    else:
        log.info("No --id was given, so each CustomerId is the row's number, from 1.")
    lacks_ids = bool(experiment.id and not id)
    for model in models:
        log.info("Scoring %s customers for %r.", f"{customers:,}", model.arm)
        _score_arm(session, model, rows=source.sql, id=id, customers=customers, lacks_ids=lacks_ids)
    amounts = [source.find(column) for column in experiment.amounts]
    session.run("uplift/amounts.scored", name=experiment.name, columns=amounts, rows=source.sql, id=id)
    if unknown := session.value("uplift/score.unknown", name=experiment.name):
        log.warning(
            "%s of the %s customers are unlike anyone in the campaign, so the model cannot say how they would "
            "respond. Their CustomerType is unknown, and no plan or policy will contact them. To learn about them, "
            "put a random share of such customers on the next list, with a holdout, and fit on that list.",
            f"{unknown:,}",
            f"{customers:,}",
        )
    if experiment.doubt:
        log.warning("These scores cannot be trusted. %s", experiment.doubt)
    if experiment.caveat:
        log.warning("%s", experiment.caveat)


def open_models(session: Session, experiment: Experiment) -> list[UpliftModel]:
    load_models(session, experiment.model_names)
    return [session.registry.models[name] for name in experiment.model_names]


def features_of(models: Sequence[UpliftModel]) -> dict[str, Feature]:
    of_limits = [feature for model in models for limit in model.limits for feature in limit.features]
    return {feature.name: feature for feature in [*of_limits, *(each for model in models for each in model.features)]}


def require_features(session: Session, source: Source, features: dict[str, Feature]) -> None:
    """Name any feature that is absent or spoiled, and report levels that the model does not know."""
    if missing := [name for name in features if not source.find(name)]:
        hint = " --as-of joins the warehouse's own features." if "DaysSinceVisit" in missing else ""
        raise InputError(f"The model needs {listing(missing, 40)}, which {source.name} lacks.{hint}")
    source.require_numbers(session, [name for name, feature in features.items() if feature.levels is None])
    source.report_unseen(session, features.values())


def _score_arm(session: Session, model: UpliftModel, **source: object) -> None:
    def baseline(row: pa.ChunkedArray) -> np.ndarray:
        return model.baseline(matrix(model.features, as_rows(row)))

    def in_overlap(row: pa.ChunkedArray) -> np.ndarray:
        return np.all([np.ones(len(row), bool), *(limit(as_rows(row)) for limit in model.limits)], axis=0)

    options: dict = {"type": "arrow", "null_handling": "special"}
    session.con.create_function("_in_overlap", in_overlap, None, duckdb.sqltype("boolean"), **options)
    session.con.create_function("_predict_baseline", baseline, None, duckdb.sqltype("double"), **options)
    try:
        session.run(
            "uplift/score.replace", name=model.experiment, arm=model.arm, features=features_of([model]), **source
        )
    finally:
        session.con.remove_function("_predict_baseline")
        session.con.remove_function("_in_overlap")
