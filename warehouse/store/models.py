"""Keep models in the file: a plain JSON description, and XGBoost's own UBJSON for each forest."""

import json
from collections.abc import Mapping, Sequence

from liftdb.sql import InputError
from liftdb.store.score_sets import all_sets
from liftdb.store.session import Session
from liftdb.udfs.registry import Model
from liftdb.udfs.scores.spline import Spline


def save_model(
    session: Session,
    name: str,
    model: Model,
    *,
    source: str,
    rows: int,
    parameters: Mapping[str, object],
    metrics: Mapping[str, object],
    importance: Mapping[str, float],
) -> None:
    """Store a model in place of any of that name, and make it known to the UDFs."""
    if model_kinds(session).get(name, model.kind) != model.kind:
        raise InputError(
            f"The name {name!r} is taken already. Uplift experiments and score models cannot share a name. Choose "
            "another name."
        )
    drop_models(session, [name])
    description, forests = model.dump()
    session.insert(
        "_liftdb.models",
        model=name,
        kind=model.kind,
        source=source,
        training_rows=rows,
        parameters=json.dumps(parameters),
        metrics=json.dumps(metrics),
    )
    session.insert("_liftdb.model_contents", model=name, description=json.dumps(description), forests=forests)
    session.run("store/models.save_gains", name=name, importance=importance)
    session.registry.models[name] = model


def renew_description(session: Session, name: str, model: Model) -> None:
    """Store what has changed in a model whose forests have not."""
    session.run("store/models.describe", name=name, description=json.dumps(model.dump()[0]))


def model_kinds(session: Session) -> dict[str, str]:
    """Return each stored model's job, by its name."""
    return dict(session.rows("store/models.kinds"))


def load_models(session: Session, names: Sequence[str] | None = None) -> None:
    """Make stored models, or all of them, known to the UDFs. A UDF cannot query, so this comes first."""
    models = session.registry.models
    for name, kind, description, forests in session.rows("store/models.contents", names=names):
        session.registry.restore(name, kind, json.loads(description), forests)
        if kind == "score" and session.setting("has_merged_categories"):
            from liftdb.udfs.scores.codes import follow_codes  # It is slow to import.

            follow_codes(session.registry.models[name], dict(session.rows("purchases/maps.codes")))
    for score_set in all_sets(session) if names is None else ():
        version = session.value("store/models.current_version", tables=score_set.tables)
        if current := models.get(f"{score_set.model_stem}{version}"):
            current.seasons = dict(session.rows("store/models.current_seasons", tables=score_set.tables))
            models[score_set.alias] = current
            models.setdefault(score_set.name, current)


def load_curves(session: Session) -> None:
    """Make every stored spline known to `lift_score`."""
    for score_set in all_sets(session):
        for name, fractions, lifts in session.rows("store/models.curves", tables=score_set.tables):
            session.registry.curves[name] = Spline(fractions, lifts)


def drop_models(session: Session, names: Sequence[str]) -> None:
    session.run("store/models.drop", names=list(names))
    for name in names:
        session.registry.models.pop(name, None)
