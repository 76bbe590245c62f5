"""Count earlier periods' candidates and buyers, from the sums of the purchases that the features are made of."""

from collections.abc import Sequence

from liftdb.purchases.features import Features
from liftdb.purchases.purchases import Purchases
from liftdb.store.relations import Relation
from liftdb.terms.periods import Period
from liftdb.terms.setup import Setup


def count_purchases(
    purchases: Purchases, sums: Features, categories: Relation, coming: Period, periods: Sequence[Period], setup: Setup
) -> Relation:
    """`categories` has the category_number of each that is scored."""
    engine, session = purchases.engine, purchases.session
    periods = [*periods, coming]
    bits = [len(period.through(coming)) - 1 for period in periods]
    ages = session.keep("scores/sources/counts.ages", days=purchases.sales.days, cutoff=sums.cutoff, every=setup.every)
    given = {"pairs": sums.pairs, "customers": sums.customers, "categories": categories, "ages": ages, "setup": setup}
    summed = engine.collect("scores/sources/counts.summed", **given, bits=bits, weeks=coming.previous.days // 7)
    spent = setup.definition.is_amount and engine.collect(
        "scores/sources/counts.spent", **given, purchases=purchases.rows, cutoff=sums.cutoff
    )
    return session.keep(
        "scores/sources/counts.by_period",
        summed=summed,
        spent=spent,
        codes=purchases.sales.categories,
        periods=periods,
        bits=bits,
        last_days=coming.previous.days,
        target=setup.definition,
    )
