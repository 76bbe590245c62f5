"""Fit a model's calibration to its evidence: the recent periods that it never trained on. Every refresh does this."""

import numpy as np
import pyarrow as pa

from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.terms.periods import IN_A_YEAR
from liftdb.terms.setup import Setup
from liftdb.udfs.scores.calibration import Cells, fit_curves, fit_power
from liftdb.udfs.scores.score_model import ANY, ScoreModel, segment_key

MONTHLY_FADE, LEAST_WEIGHT = 0.7, 0.1  # A period weighs so much less for each month of its age, until it is left out.


def calibrate(session: Session, model: ScoreModel, steps: Relation, setup: Setup) -> None:
    """Give the model its curves anew. Scores that come from different models share nothing."""
    rows = _bands(session, steps, setup)
    markets, categories = rows["market"].to_pylist(), rows["category"].to_pylist()
    scores = rows["score"].to_numpy()
    if model.forests:
        keys = [category if category in model.forests else ANY for category in categories]
    else:
        keys = list(map(segment_key, markets, categories))
        model.scores_are_chances = bool(np.all((rows["lowest"].to_numpy() >= 0) & (rows["highest"].to_numpy() <= 1)))
    cells, names = _cells(rows, model.margins(scores), "conversions")
    model.curves = {}
    for key, own in _positions(keys).items():
        chosen = cells[own]
        present, numbers = np.unique(chosen.categories, return_inverse=True)
        shared, tilted = fit_curves(Cells(**vars(chosen) | {"categories": numbers}), setup.calibration)
        model.curves |= {key: shared} | {names[present[number]]: curve for number, curve in tilted.items()}


def calibrate_amounts(session: Session, steps: Relation, setup: Setup) -> float:
    """Return the power of a spend set's RawScore to which spend is proportional."""
    rows = _bands(session, steps, setup)
    return fit_power(_cells(rows, np.log(rows["score"].to_numpy() + 1e-9), "events")[0]) if rows.num_rows else 1.0


def _bands(session: Session, steps: Relation, setup: Setup) -> pa.Table:
    return session.arrow(
        "scores/evidence.bands",
        steps=steps,
        has_periods="period" in session.columns(steps),
        fade=MONTHLY_FADE ** (12 / IN_A_YEAR[setup.every]),
        least_weight=LEAST_WEIGHT,
    )


def _cells(rows: pa.Table, margins: np.ndarray, counted: str) -> tuple[Cells, list[str]]:
    """Return the rows as cells, and the categories that their numbers stand for."""
    coded = rows["category"].combine_chunks().dictionary_encode()
    customers, conversions, ages = (rows[name].to_numpy() for name in ("customers", counted, "age"))
    return Cells(margins, customers, conversions, coded.indices.to_numpy(), ages), coded.dictionary.to_pylist()


def _positions(keys: list[str]) -> dict[str, np.ndarray]:
    coded = pa.array(keys, pa.string()).dictionary_encode()
    codes = coded.indices.to_numpy()
    each = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1]) if keys else []
    return dict(zip(coded.dictionary.to_pylist(), each, strict=True))
