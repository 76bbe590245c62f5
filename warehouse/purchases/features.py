"""The sums of the purchases before any day, which sql/lib/features.sql combines into features."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from liftdb.purchases.engine import Parts
from liftdb.purchases.purchases import Purchases
from liftdb.purchases.shared_ids import SharedId, find_shared_ids, without
from liftdb.store.relations import Relation


@dataclass(frozen=True)
class Features:
    pairs: Parts  # By customer and category bought.
    customers: Parts  # Each has a place and a digest.
    totals: Relation  # By market and category.
    cutoff: datetime.date
    shared_ids: Sequence[SharedId]  # They are left out of the others.


def sum_up(purchases: Purchases, cutoff: datetime.date, people: Parts | None, rows: Parts | None = None) -> Features:
    """Sum up all the purchases, or some customers' `rows`. `people` is the customer table, which may give markets."""
    engine, setup = purchases.engine, purchases.setup
    given = {"cutoff": cutoff, "setup": setup}
    days = purchases.session.keep("purchases/features.days", days=purchases.sales.days, **given)
    pairs = engine.keep("purchases/features.pairs", purchases=rows or purchases.rows, days=days, setup=setup)
    summed = engine.keep(
        "purchases/features.customers", pairs=pairs, purchases=rows or purchases.rows, people=people, **given
    )
    shared = find_shared_ids(engine, summed, setup.real_ids)
    pairs = without(engine, pairs, shared)
    customers = engine.keep("purchases/features.everything", rows=engine.placed(without(engine, summed, shared)))
    totals = engine.collect(
        "purchases/features.totals", pairs=pairs, customers=customers, codes=purchases.sales.categories, setup=setup
    )
    return Features(pairs, customers, totals, cutoff, shared)


def of_categories(purchases: Purchases, features: Features, only: Sequence[str]) -> Relation:
    """Return the features of each market and category: all of them, or `only` some."""
    return purchases.session.keep(
        "purchases/features.categories",
        totals=features.totals,
        codes=purchases.sales.categories,
        cutoff=features.cutoff,
        history_days=(features.cutoff - purchases.calendar.first_day).days,
        only=only,
        setup=purchases.setup,
    )
