"""Draw the bounded, weighted sample that a model learns from."""

import pyarrow as pa

from liftdb.purchases.engine import Parts
from liftdb.purchases.maps import first_codes
from liftdb.scores.backends.backend import Backend
from liftdb.scores.sources.source import Candidates
from liftdb.terms.periods import Period
from liftdb.terms.setup import Setup

MOST_BUYERS, MOST_OTHERS = 150_000, 350_000  # In all the periods trained on together.
FEWEST_CUSTOMERS = 20_000  # The categories' own rates are features, and fewer customers would make them noisy.


def share_of_customers(backend: Backend, candidates: Candidates, outcomes: Parts, periods: int) -> float:
    """Return the share of the customers who would fill the sample, if each of so many periods is like this one."""
    return max(
        _rate(MOST_BUYERS // periods, _buyers(backend, candidates, outcomes)),
        _rate(MOST_OTHERS // periods, sum(candidates.sizes.values())),
        _rate(FEWEST_CUSTOMERS, max(candidates.sizes.values(), default=0)),
    )


def draw_sample(
    backend: Backend, candidates: Candidates, outcomes: Parts, period: Period, setup: Setup, periods: int
) -> pa.Table:
    """Return one period's share, out of so many `periods`, of labelled rows."""
    drawn = backend.keep(
        "scores/sample.draw",
        candidates=candidates.rows,
        customers=backend.first_named(candidates.customers),
        first_codes=first_codes(backend.session, candidates.sizes),
        categories=list(candidates.sizes),
        outcomes=outcomes,
        period=period,
        seed=setup.seed,
        buyer_rate=_rate(MOST_BUYERS // periods, _buyers(backend, candidates, outcomes)),
        other_rate=_rate(MOST_OTHERS // periods, sum(candidates.sizes.values())),
        target=setup.definition,
    )
    rows = candidates.among(drawn) if candidates.among else candidates.rows
    return backend.fetch("scores/sample.with_inputs", candidates=rows, drawn=drawn)


def _buyers(backend: Backend, candidates: Candidates, outcomes: Parts) -> int:
    counts = backend.fetch("scores/sample.buyers", outcomes=outcomes, categories=list(candidates.sizes))
    return sum(counts["buyers"].to_pylist())


def _rate(wanted: int, rows: int) -> float:
    return min(wanted / max(rows, 1), 1.0)
