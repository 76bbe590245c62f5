"""Lift scores without months: train on one labelled table, and score another."""

import logging
import re
from collections.abc import Sequence

import pandas as pd

from liftdb.scores.guards import warn_if_implausible, warn_if_too_good
from liftdb.scores.promises import DRIFT, calibrate, make_promises, read_evidence
from liftdb.scores.setup import Setup, feature_columns
from liftdb.sql import InputError, listing, literal, render
from liftdb.store.models import load_curves, load_models, save_model
from liftdb.store.session import Session
from liftdb.store.sources import Source
from liftdb.udfs.ranker import POOLED, train_ranker
from liftdb.udfs.score_model import ANY

log = logging.getLogger(__name__)
TRAINING, CURVE, TEST = (0.0, 0.6), (0.6, 0.8), (0.8, 1.0)  # The parts of a seeded draw from [0, 1).
SAMPLE_ROWS = 500_000


def fit(
    session: Session, name: str, rows: Source, setup: Setup, id: str | None, exclude: Sequence[str]
) -> pd.DataFrame:
    if re.fullmatch(r"scores(_v\d+)?|\s*|\d{4}-\d\d/.*", name):
        raise InputError(f"The name {name!r} is empty or kept for the monthly models and curves. Choose another.")
    outcome, id = rows.column(setup.outcome), id and rows.column(id)
    names = [column for column in rows.columns if column not in {outcome, id, *map(rows.column, exclude)}]
    features = feature_columns(session, rows, names)
    _open(session, rows, features, id, outcome, setup.seed)
    total, wrong = session.rows("scores/table/labels")[0]
    if wrong is not None:
        raise InputError(f"Column {outcome!r} must hold 0/1, true/false or yes/no, not {wrong!r}.")
    if identifiers := [column for (column,) in session.rows("scores/table/identifiers", features=features)]:
        log.warning("Left out %s: an id or a row number says nothing about other rows.", listing(identifiers))
        features = feature_columns(session, rows, [column for column in features if column not in identifiers])
        _open(session, rows, features, id, outcome, setup.seed)

    sample = session.arrow("scores/table/sample", below=min(TRAINING[1], SAMPLE_ROWS / max(total, 1)))
    if len(sample["label"].unique()) < 2:
        raise InputError(f"There is nothing to learn: {rows.name} has too few rows with each value of {outcome!r}.")
    log.info("Training on %s of %s rows.", f"{sample.num_rows:,}", f"{total:,}")
    model = session.registry.models[name] = train_ranker(sample)
    _tally(session, _ranked(name, CURVE), lift_scores=False)
    evidence = read_evidence(session.arrow("scores/evidence"))
    calibrate(model, evidence, setup, lambda *_: ANY)
    make_promises(session, evidence, setup)
    _tally(session, _standardized(name, TEST), lift_scores=True)
    auc = session.value("scores/mean_auc", steps="_scratch.tallies")
    log.info("AUC on the fifth of the rows kept for testing: %s.", f"{auc:.4f}" if auc else "unknown")
    gains = model.importance()
    warn_if_too_good(auc, gains)
    parameters = {"outcome": outcome, "calibration": setup.calibration, "seed": setup.seed, "pooled": POOLED}
    about = {"parameters": parameters, "metrics": {"auc": auc}, "importance": gains}
    save_model(session, name, model, source=rows.name, rows=sample.num_rows, **about)
    session.run("scores/table/save", name=name)
    return session.frame("scores/table/checks")


def score(session: Session, name: str, rows: Source, id: str | None) -> pd.DataFrame:
    if name not in (fitted := [model for (model,) in session.rows("scores/table/models")]):
        raise InputError(f"`scores fit` has made no model {name!r}. Found: {listing(fitted)}.")
    load_models(session, [name])
    load_curves(session)
    session.registry.curves[1] = session.registry.curves[name]
    features = {
        rows.column(feature.name): feature.levels is not None for feature in session.registry.models[name].features
    }
    rows.require_numbers(session, [column for column, is_text in features.items() if not is_text])
    _open(session, rows, features, id and rows.column(id), None, 0)
    session.run("scores/promise_tables")
    rows.report_unseen(session, session.registry.models[name].features)
    summary = session.frame("scores/table/score", name=name, rows=_standardized(name, None))
    warn_if_implausible(session, f"from _liftdb.table_scores where model = {literal(name)}", rows.name, within=1.25)
    return summary


def _open(
    session: Session, rows: Source, features: dict[str, bool], id: str | None, outcome: str | None, seed: int
) -> None:
    if id:
        rows.require_ids(session, id)
        rows.note_id(session, id)
    session.run("scores/table/input", rows=rows.sql, features=features, id=id, outcome=outcome, seed=seed)
    if not session.con.execute("from _scratch.labelled limit 1").fetchall():
        raise InputError(f"{rows.name} has no rows.")


def _ranked(name: str, part: tuple[float, float] | None) -> str:
    return render("scores/rank", rows=render("scores/table/raw_scores", name=name, part=part))


def _standardized(name: str, part: tuple[float, float] | None) -> str:
    about = {"month": None, "calibrator": name, "calibration_key": "null", "drift": DRIFT["usual"]}
    return render("scores/standardize", rows=_ranked(name, part), **about)


def _tally(session: Session, rows: str, *, lift_scores: bool) -> None:
    session.run("scores/table/outcomes")
    segments = "(select *, (select count(*) from _scratch.ranked) as size from _scratch.segments)"
    session.con.execute(f"create or replace table _scratch.ranked as {rows}")
    tally = render("scores/tally", rows="from _scratch.ranked", segments=segments, lift_scores=lift_scores)
    session.con.execute(f"create or replace table _scratch.tallies as {tally}")
