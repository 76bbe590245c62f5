"""Turn the evidence of earlier periods into each segment's spline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from liftdb.scores.evidence import Evidence, Steps, pooled
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.periods import Period
from liftdb.terms.setup import Setup
from liftdb.udfs.scores.spline import Spline, envelope, trusted_curve

SHOWN_POINTS = 30
LEAST_DRIFT, USUAL_DRIFT, MOST_DRIFT = 0.03, 0.08, 0.5  # On the log-odds of a group's share of the outcome.
SEGMENT = [("market", pa.string()), ("category", pa.string())]
PROMISE_COLUMNS = pa.schema(
    [*SEGMENT, ("basis", pa.string()), ("curve_periods", pa.int32())]
    + [(name, pa.float64()) for name in ("head", "curve_events", "event_size", "base_rate", "signal_until")]
)
POINT_COLUMNS = pa.schema(
    [*SEGMENT, ("fraction", pa.float64()), ("lift", pa.float64()), ("spline", pa.float64()), ("is_corner", pa.bool_())]
)


@dataclass(frozen=True)
class Promises:
    splines: Mapping[tuple[str, str], Spline]  # By market and category.
    segments: Relation  # One row per segment with evidence. `head` is its smallest trusted fraction.
    points: Relation | None = None  # One row per point of its curve, if that is yet to be stored.
    drift: float = USUAL_DRIFT  # How far lifts move between periods, beyond sampling noise.


def recent_drift(score_set: ScoreSet, periods: Sequence[Period]) -> float:
    bounds = {"least": LEAST_DRIFT, "usual": USUAL_DRIFT, "most": MOST_DRIFT}
    tables, target = score_set.tables, score_set.target
    return score_set.session.value("scores/evidence.drift", tables=tables, periods=periods, target=target, **bounds)


def fit_curves(session: Session, evidence: Evidence, setup: Setup, drift: float = USUAL_DRIFT) -> Promises:
    splines, segments, points = {}, [], []
    for (market, category), every_period in evidence.items():
        periods = pooled(every_period, setup)
        running = [(each.customers.cumsum(), each.conversions.cumsum(), each.total.cumsum()) for each in periods]
        fractions, lifts = trusted_curve(running, setup.min_customers, setup.min_conversions)
        spline = envelope(fractions, lifts)
        segment = {"market": market, "category": category}
        segments.append(segment | _promise(periods, spline, len(fractions) > 0, setup))
        points += [segment | point for point in _points(fractions, lifts, spline)]
        splines[market, category] = spline
    return Promises(
        splines,
        session.take("promises", pa.Table.from_pylist(segments, PROMISE_COLUMNS)),
        session.take("points", pa.Table.from_pylist(points, POINT_COLUMNS)),
        drift,
    )


def _promise(periods: Sequence[Steps], spline: Spline, has_curve: bool, setup: Setup) -> dict[str, object]:
    """Return what a segment's spline rests on."""
    customers, conversions, total, squares = (
        sum(getattr(period, name).sum() for period in periods)
        for name in ("customers", "conversions", "total", "squares")
    )
    is_flat = spline == Spline()
    if periods[0].customers.sum() <= setup.min_customers:
        basis = "too few customers"
    elif not has_curve or (is_flat and conversions <= setup.min_conversions):
        basis = "too few conversions"
    else:
        basis = "no signal" if is_flat else "ok"
    event_size = squares / total if total else 1.0
    return {
        "basis": basis,
        "head": spline.fractions[0],
        "signal_until": spline.fractions[-1] if basis == "ok" else 0.0,
        "curve_periods": len(periods),
        "curve_events": total / event_size,
        "event_size": event_size,
        "base_rate": total / customers,
    }


def _points(fractions: np.ndarray, lifts: np.ndarray, spline: Spline) -> list[dict[str, object]]:
    """Return the spline's corners, and enough other points to draw the curve."""
    if not len(fractions):
        return []
    evenly = fractions[np.linspace(0, len(lifts) - 1, SHOWN_POINTS).astype(int)]
    shown = np.union1d(evenly, spline.fractions)
    curve, line = np.interp(shown, fractions, lifts), np.interp(shown, spline.fractions, spline.lifts)
    return [
        {"fraction": fraction, "lift": lift, "spline": value, "is_corner": fraction in spline.fractions}
        for fraction, lift, value in zip(shown.tolist(), curve.tolist(), line.tolist(), strict=True)
    ]
