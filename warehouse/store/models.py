"""Keep models in the file: a plain JSON description, and XGBoost's own UBJSON for each forest."""

import json
from collections.abc import Mapping, Sequence

from liftdb.sql import InputError
from liftdb.store.session import Session
from liftdb.udfs.registry import Model
from liftdb.udfs.spline import Spline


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
    if session.con.execute("from _liftdb.models where model = ? and kind != ?", [name, model.kind]).fetchall():
        raise InputError(f"A model of the other job is named {name!r} already. Choose another name.")
    drop_models(session, [name])
    description, forests = model.dump()
    about = {"source": source, "rows": rows, "parameters": json.dumps(parameters), "metrics": json.dumps(metrics)}
    session.run("store/save_model", name=name, kind=model.kind, importance=importance, **about)
    session.con.execute("insert into _liftdb.model_contents values (?, ?, ?)", [name, json.dumps(description), forests])
    session.registry.models[name] = model


def load_models(session: Session, names: Sequence[str] | None = None) -> None:
    """Make stored models, or all of them, known to the UDFs. A UDF cannot query, so this comes first."""
    for name, kind, description, forests in session.rows("store/models", names=names):
        session.registry.restore(name, kind, json.loads(description), forests)
    if (current := f"scores_v{session.value('store/current_version')}") in session.registry.models:
        session.registry.models["scores"] = session.registry.models[current]


def load_curves(session: Session) -> None:
    """Make every stored spline known to `lift_score`."""
    for name, fractions, lifts in session.rows("store/curves"):
        session.registry.curves[name] = Spline(fractions, lifts)


def drop_models(session: Session, names: Sequence[str]) -> None:
    session.run("store/drop_models", names=list(names))
    for name in names:
        session.registry.models.pop(name, None)
