"""Is the setup's customer column really the customers'?"""

import logging

from liftdb.inputs.sources import Source
from liftdb.purchases.purchases import Purchases
from liftdb.scores.published import current_period
from liftdb.sql import InputError
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.setup import Setup, stored_setup

log = logging.getLogger(__name__)
LEAST_MATCHED = 0.5
LEAST_RETURNING, FEWEST_IDS, FEWEST_DAYS = 0.01, 100, 28  # A shop this big and this old has customers who come back.


def require_same_customers(score_set: ScoreSet, setup: Setup, table: Source) -> None:
    """Refuse another customer column, unless it holds the ids that are published."""
    if not current_period(score_set) or (before := stored_setup(score_set).customer) == setup.customer:
        return
    with score_set.session.public_views(score_set.name):
        [(published, matched)] = score_set.session.rows(
            "scores/customer_column.matched", rows=table.sql, column=setup.customer
        )
    if matched < LEAST_MATCHED * published:
        raise InputError(
            f"The published scores know customers by {before!r}, and only {matched:,} of those {published:,} ids are "
            f"in {setup.customer!r}. Their checks and lists would find no purchases. Give these settings a --set of "
            "their own, or remove the scores with `liftdb scores drop`."
        )


def warn_if_none_return(purchases: Purchases) -> None:
    [(ids, returning, days)] = purchases.session.rows("scores/customer_column.returning", purchases=purchases.rows)
    if ids >= FEWEST_IDS and days >= FEWEST_DAYS and returning < LEAST_RETURNING * ids:
        log.warning(
            "Only %s of the %s values of %r ever come back on another day. If it is the id of a basket or an order, "
            "give the customer's with --customer.", f"{returning:,}", f"{ids:,}", purchases.setup.customer
        )  # fmt: skip
