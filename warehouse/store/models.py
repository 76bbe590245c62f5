"""Keep models in the file: a plain JSON description, and XGBoost's own UBJSON for each forest."""

import json
from collections.abc import Mapping, Sequence

from liftdb.store.session import Session
from liftdb.udfs.registry import Model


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
    drop_models(session, [name])
    description, forests = model.dump()
    about = {"source": source, "rows": rows, "parameters": json.dumps(parameters), "metrics": json.dumps(metrics)}
    session.run("store/save_model", name=name, kind=model.kind, importance=importance, **about)
    session.con.execute(
        "insert into _liftdb.model_contents values (?, ?, ?)", [name, json.dumps(description), forests]
    )
    session.registry.models[name] = model


def load_models(session: Session, names: Sequence[str] | None = None) -> None:
    """Make stored models, or all of them, known to the UDFs. A UDF cannot query, so this comes first."""
    for name, kind, description, forests in session.rows("store/models", names=names):
        session.registry.restore(name, kind, json.loads(description), forests)


def drop_models(session: Session, names: Sequence[str]) -> None:
    session.run("store/drop_models", names=list(names))
    for name in names:
        session.registry.models.pop(name, None)
