"""Give customers their tastes and categories their appeals, from the same purchases as the other features."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from liftdb.purchases.engine import Parts
from liftdb.purchases.features import Features
from liftdb.scores.backends.backend import Backend
from liftdb.store.relations import Relation
from liftdb.udfs.scores.affinity import fit_affinities

MOST_LEADING = 500  # Only so many categories, the most bought, predict the others.
MOST_CUSTOMERS, MOST_PAIRS = 20_000, 1_000_000  # What goes together is learned from a sample this big.
NUMBERS = pa.list_(pa.float64())


def with_affinities(
    backend: Backend, features: Features, categories: Relation, codes: Relation, seed: int
) -> tuple[Parts, Relation]:
    """Return the customers' features with `tastes`, and the categories' with `appeals` and `own_appeal`."""
    session = backend.session
    numbered = session.keep(
        "scores/sources/affinity.categories", totals=features.totals, codes=codes, scored=categories, most=MOST_LEADING
    )
    known = session.con.table(numbered.name).order("position").to_arrow_table()
    leading = sum(known["is_leading"].to_pylist())
    fitted = fit_affinities(_strengths(backend, features, numbered, known, seed).tocsc(), leading)

    loadings = {
        "category_number": known["category_number"][:leading],
        "loadings": pa.array(fitted.loadings.tolist(), NUMBERS),
    }
    customers = backend.keep(
        "scores/sources/affinity.with_tastes",
        customers=features.customers,
        pairs=features.pairs,
        loadings=session.take("loadings", pa.table(loadings)),
        directions=fitted.loadings.shape[1],
    )
    appeals = {
        "category_number": known["category_number"],
        "appeals": pa.array(fitted.appeals.tolist(), NUMBERS),
        "constant": fitted.constants,
        "own": fitted.own,
    }
    return customers, session.keep(
        "scores/sources/affinity.with_appeals",
        categories=categories,
        appeals=session.take("appeals", pa.table(appeals)),
    )


def _strengths(backend: Backend, features: Features, numbered: Relation, known: pa.Table, seed: int) -> csr_array:
    """Return how strongly each of a sample of the customers buys each of the `numbered` categories."""
    everyone, _, _ = backend.session.rows("purchases/features.extent", totals=features.totals, only=())[0]
    share = min(MOST_CUSTOMERS / max(everyone, 1), MOST_PAIRS / max(sum(known["buyers"].to_pylist()), 1))
    chosen = backend.keep("scores/sample.customers", customers=features.customers, share=share, seed=seed)
    rows = backend.fetch(
        "scores/sources/affinity.strengths", pairs=features.pairs, customers=chosen, categories=numbered
    )
    strengths, positions = (pc.list_flatten(rows[name]).to_numpy() for name in ("strengths", "positions"))
    starts = np.r_[0, pc.list_value_length(rows["positions"]).to_numpy().cumsum()]
    return csr_array((strengths.astype(np.int64), positions, starts), shape=(rows.num_rows, known.num_rows))
