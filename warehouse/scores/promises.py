"""Step 3: turn the evidence of earlier months into each segment's spline, and a model's calibration."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from liftdb.scores.setup import Setup
from liftdb.store.session import Session
from liftdb.udfs.calibration import Calibration
from liftdb.udfs.score_model import ScoreModel
from liftdb.udfs.spline import Spline, envelope, trusted_curve

# Earlier months are pooled until a segment has this many times --min-conversions, so that the smallest
# trusted group can be a small part of it.
POOL_FACTOR = 4
SHOWN_POINTS = 30
DRIFT = {"least": 0.03, "usual": 0.08, "most": 0.5}  # On the log-odds of a group's share of conversions.


@dataclass(frozen=True)
class Steps:
    """One segment in one month, from the highest score down."""

    customers: np.ndarray
    conversions: np.ndarray
    scores: np.ndarray


Evidence = dict[tuple[str, str], list[Steps]]  # By market and category, newest month first.


def read_evidence(rows: pa.Table) -> Evidence:
    """Group the rows of scores/evidence.sql by segment."""
    evidence: Evidence = defaultdict(list)
    for market, category, *steps in zip(*rows.columns, strict=True):
        evidence[market.as_py(), category.as_py()].append(Steps(*(step.values.to_numpy() for step in steps)))
    return evidence


def pooled(months: Sequence[Steps], setup: Setup) -> Sequence[Steps]:
    enough = np.cumsum([month.conversions.sum() for month in months]) >= max(POOL_FACTOR * setup.min_conversions, 1)
    return months[: 1 + int(enough.argmax())] if enough.any() else months


def make_promises(session: Session, evidence: Evidence, setup: Setup) -> None:
    """Fit each segment's spline for `lift_score`, and fill the scratch tables `promises` and `curves`."""
    session.registry.curves[0] = Spline()  # Numbered curves are a run's own; stored ones have names.
    promises: list[dict[str, object]] = []
    curves = []
    for (market, category), every_month in evidence.items():
        months = pooled(every_month, setup)
        totals = [(month.customers.cumsum(), month.conversions.cumsum()) for month in months]
        fractions, lifts = trusted_curve(totals, setup.min_customers, setup.min_conversions)
        spline = session.registry.curves[curve := len(promises) + 1] = envelope(fractions, lifts)
        conversions = sum(int(converted[-1]) for _, converted in totals)
        if totals[0][0][-1] <= setup.min_customers:
            basis = "too few customers"
        elif not len(fractions) or (conversions <= setup.min_conversions and spline == Spline()):
            basis = "too few conversions"
        else:
            basis = "no signal" if spline == Spline() else "ok"
        segment = {"market": market, "category": category}
        promises.append(
            segment
            | {"curve": curve, "head": spline.fractions[0], "basis": basis, "curve_months": len(months)}
            | {"curve_conversions": conversions, "base_rate": conversions / sum(int(n[-1]) for n, _ in totals)}
            | {"signal_until": spline.fractions[-1] if basis == "ok" else 0.0}
        )
        curves += [segment | point for point in _points(fractions, lifts, spline)]
    session.run("scores/promise_tables")
    for table, rows in {"promises": promises, "curves": curves}.items():
        if rows:
            session.con.register("_liftdb_new", pa.Table.from_pylist(rows))
            session.con.execute(f"insert into _scratch.{table} by name from _liftdb_new")


def _points(fractions: np.ndarray, lifts: np.ndarray, spline: Spline) -> list[dict[str, object]]:
    """Return the spline's corners, and enough other points to draw the curve."""
    if not len(fractions):
        return []
    shown = np.unique(np.r_[fractions[np.linspace(0, len(lifts) - 1, SHOWN_POINTS).astype(int)], spline.fractions])
    lines = np.interp(shown, fractions, lifts), np.interp(shown, spline.fractions, spline.lifts)
    return [
        {"fraction": x, "lift": lift, "spline": value, "is_corner": x in spline.fractions}
        for x, lift, value in zip(shown.tolist(), *(line.tolist() for line in lines), strict=True)
    ]


def calibrate(model: ScoreModel, evidence: Evidence, setup: Setup, key_of: Callable[[str, str], str]) -> None:
    """Give the model one calibration for each key that `key_of(market, category)` returns."""
    groups: dict[str, list[Steps]] = defaultdict(list)
    for segment, months in evidence.items():
        groups[key_of(*segment)] += pooled(months, setup)
    for key, group in groups.items():
        customers, conversions, scores = map(
            np.concatenate, zip(*(vars(steps).values() for steps in group), strict=True)
        )
        margins = model.margins(scores)
        model.calibrations[key] = Calibration.fit(margins, conversions / customers, customers, setup.calibration)
