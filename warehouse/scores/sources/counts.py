"""Count earlier periods' candidates and buyers, from the sums of the purchases that the features are made of."""

from collections.abc import Sequence

from liftdb.scores.backends.backend import Backend, Parts
from liftdb.scores.setup import Setup
from liftdb.scores.sources.features import Features
from liftdb.store.relations import Relation
from liftdb.terms.periods import Period


def count_purchases(
    backend: Backend,
    purchases: Parts,
    sums: Features,
    categories: Sequence[str],
    coming: Period,
    periods: Sequence[Period],
    setup: Setup,
) -> Relation:
    bits = [len(period.through(coming)) - 1 for period in periods]
    given = {"pairs": sums.pairs, "customers": sums.customers, "cutoff": sums.cutoff}
    given |= {"categories": categories, "setup": setup}
    summed = backend.collect("scores/sources/counts.summed", **given, bits=bits, weeks=coming.previous.days // 7)
    spent = setup.definition.is_amount and backend.collect("scores/sources/counts.spent", **given, purchases=purchases)
    return backend.session.keep(
        "scores/sources/counts.by_period",
        summed=summed,
        spent=spent,
        periods=periods,
        bits=bits,
        target=setup.definition,
    )
