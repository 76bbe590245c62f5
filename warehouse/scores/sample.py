"""Draw the bounded, weighted sample that a model learns from."""

import pyarrow as pa

from liftdb.scores.backends.backend import Backend, Parts
from liftdb.scores.setup import Setup
from liftdb.scores.sources.source import Candidates
from liftdb.store.periods import Period

MOST_BUYERS, MOST_OTHERS = 150_000, 350_000  # In all the periods trained on together.


def draw_sample(
    backend: Backend, candidates: Candidates, outcomes: Parts, period: Period, setup: Setup, periods: int
) -> pa.Table:
    """Return one period's share, out of so many `periods`, of labelled rows."""
    categories = list(candidates.sizes)
    buyers = sum(backend.fetch("scores/sample.buyers", outcomes=outcomes, categories=categories)["buyers"].to_pylist())
    drawn = backend.keep(
        "scores/sample.draw",
        candidates=candidates.rows,
        customers=candidates.customers,
        categories=categories,
        outcomes=outcomes,
        period=period,
        seed=setup.seed,
        buyer_rate=_rate(MOST_BUYERS // periods, buyers),
        other_rate=_rate(MOST_OTHERS // periods, sum(candidates.sizes.values())),
        target=setup.definition,
    )
    return backend.fetch("scores/sample.with_inputs", candidates=candidates.rows, drawn=drawn)


def _rate(wanted: int, rows: int) -> float:
    return min(wanted / max(rows, 1), 1.0)
