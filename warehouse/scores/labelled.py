"""Lift scores without periods: train on one labelled table, and score another, with the refresh's own steps."""

import logging
import re
from collections.abc import Mapping, Sequence

import pandas as pd

from liftdb.inputs.features import Profile, readable_columns
from liftdb.inputs.sources import Source
from liftdb.purchases.engine import Parts
from liftdb.scores.backends.backend import Backend
from liftdb.scores.backends.local import Local
from liftdb.scores.calibration import calibrate
from liftdb.scores.checks import check_lifts
from liftdb.scores.evidence import read_evidence
from liftdb.scores.guards import warn_if_implausible, warn_if_too_good
from liftdb.scores.promises import Promises, fit_curves
from liftdb.scores.scoring import Ranker, score, standardize, with_sizes
from liftdb.scores.sources.source import Candidates
from liftdb.scores.tallies import mean_auc, rehearse, tally_scores
from liftdb.sql import InputError, listing
from liftdb.store.models import load_curves, load_models, save_model
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet, all_sets
from liftdb.store.session import Session
from liftdb.terms.setup import Setup
from liftdb.udfs.scores.ranker import POOLED, describe, train_ranker
from liftdb.udfs.trees.threads import at_most

log = logging.getLogger(__name__)
TRAINING, CURVE, TEST = (0.0, 0.6), (0.6, 0.8), (0.8, 1.0)  # The parts of a seeded draw from [0, 1).
SAMPLE_ROWS = 500_000
PLAUSIBLE_FACTOR = 1.25  # The mean Probability may be this many times the base rate, or as many times less.


def fit(
    score_set: ScoreSet, name: str, table: Source, setup: Setup, id: str | None, exclude: Sequence[str]
) -> pd.DataFrame:
    sets = "|".join(each.alias for each in all_sets(score_set.session))
    if re.fullmatch(rf"({sets})(_v\d+|/.*)?|\s*|\d{{4}}-[\dQ-]+/.*", name):
        raise InputError(
            f"The name {name!r} is empty, or is like those that liftdb gives its own models, such as 'scores' and "
            "'scores_v1'. Choose another."
        )
    session, backend, name = score_set.session, Local(score_set.session), score_set.own_name(name)
    outcome, id = table.column(setup.outcome), id and table.column(id)
    taken = {outcome, id, *map(table.column, exclude)}
    features = _vet_features(session, table, [column for column in table.columns if column not in taken])
    rows, labelled = _read(session, table, features, id, outcome, setup.seed)
    outcomes = backend.keep("scores/labelled.outcomes", rows=rows)

    sample = session.arrow("scores/labelled.sample", rows=rows, below=min(TRAINING[1], SAMPLE_ROWS / max(labelled, 1)))
    if len(sample["label"].unique()) < 2:
        raise InputError(f"There is nothing to learn: {table.name} has too few rows with each value of {outcome!r}.")
    log.info("Training on %s of %s rows.", f"{sample.num_rows:,}", f"{labelled:,}")
    with at_most(session.threads):
        ranker = Ranker(name, train_ranker(sample))

    steps = rehearse(backend, _candidates(backend, rows, CURVE), outcomes, ranker, setup).steps
    calibrate(session, ranker.model, steps, setup)
    promises = fit_curves(session, read_evidence(session, steps), setup)

    scores, segments = _lift_scores(backend, _candidates(backend, rows, TEST), ranker, promises, setup)
    tallies = tally_scores(backend, scores, segments, outcomes, setup)
    auc, gains = mean_auc(session, tallies.steps), describe(sample, ranker.model)
    log.info("AUC on the fifth of the rows kept for testing: %s.", f"{auc:.4f}" if auc else "unknown")
    warn_if_too_good(auc, gains)

    save_model(
        session,
        name,
        ranker.model,
        source=table.name,
        rows=sample.num_rows,
        parameters={"outcome": outcome, "calibration": setup.calibration, "seed": setup.seed, "pooled": POOLED},
        metrics={"auc": auc},
        importance=gains,
    )
    session.run(
        "scores/labelled.save_curve",
        tables=score_set.tables,
        name=name,
        promises=promises.segments,
        points=promises.points,
    )
    return session.frame("scores/labelled.show_checks", lifts=check_lifts(session, tallies, setup))


def score_table(score_set: ScoreSet, name: str, table: Source, id: str | None) -> pd.DataFrame:
    session, backend, name = score_set.session, Local(score_set.session), score_set.own_name(name)
    if name not in (fitted := [model for (model,) in session.rows("scores/labelled.models", tables=score_set.tables)]):
        raise InputError(f"`scores fit` has made no model {name!r}. Found: {listing(fitted)}.")
    load_models(session, [name])
    load_curves(session)
    ranker = Ranker(name, session.registry.models[name])
    promise = session.keep("scores/labelled.stored_promise", tables=score_set.tables, name=name)
    promises = Promises({("all", "all"): session.registry.curves[name]}, promise)

    features = {table.column(feature.name): feature.levels is not None for feature in ranker.model.features}
    table.require_numbers(session, [column for column, is_text in features.items() if not is_text])
    rows, _ = _read(session, table, features, id and table.column(id), outcome=None, seed=0)
    table.report_unseen(session, ranker.model.features)
    score_set.save_setting("has_scored_ids", (score_set.setting("has_scored_ids") or {}) | {name: bool(id)})
    scores, segments = _lift_scores(backend, _candidates(backend, rows, None), ranker, promises, Setup("features"))
    warn_if_implausible(backend, scores, segments, promise, table.name, PLAUSIBLE_FACTOR)
    return session.frame(
        "scores/labelled.save_scores", tables=score_set.tables, name=name, scores=scores.each[0], promises=promise
    )


def _vet_features(session: Session, table: Source, columns: Sequence[str]) -> dict[str, bool]:
    readable = readable_columns(session, table, columns)
    ids = [name for name in readable if Profile.of(session, table.sql, name, table.columns[name]).is_identifier]
    if not ids:
        return readable
    log.warning("Left out %s: an id or a row number cannot help to predict other customers.", listing(ids))
    return readable_columns(session, table, [name for name in readable if name not in ids])


def _read(
    session: Session, table: Source, features: Mapping[str, bool], id: str | None, outcome: str | None, seed: int
) -> tuple[Relation, int]:
    """Return the table's rows, and how many of them have a label."""
    if id:
        table.require_ids(session, id)
        table.note_id(session, id)
    rows = session.keep("scores/labelled.read", rows=table.sql, features=features, id=id, outcome=outcome, seed=seed)
    [(count, labelled, no_label)] = session.rows("scores/labelled.counts", rows=rows)
    if not count:
        raise InputError(f"{table.name} has no rows.")
    if no_label is not None:
        raise InputError(f"Column {outcome!r} must hold 0/1, true/false or yes/no, not {no_label!r}.")
    return rows, labelled


def _candidates(backend: Backend, rows: Relation, part: tuple[float, float] | None) -> Candidates:
    chosen = backend.view("scores/labelled.candidates", rows=rows, part=part)
    return Candidates(chosen, backend.session.keep("scores/labelled.segments"), sizes={}, customers=chosen)


def _lift_scores(
    backend: Backend, candidates: Candidates, ranker: Ranker, promises: Promises, setup: Setup
) -> tuple[Parts, Relation]:
    """Return the candidates' scores, and their one segment with its size."""
    standardized = standardize(backend, score(backend, candidates, ranker), candidates, ranker, promises, setup)
    scores = backend.keep("purchases/features.everything", rows=standardized)
    return scores, with_sizes(backend, candidates.segments, scores)
