"""The sums of the purchases before a day, which sql/lib/features.sql combines."""

import datetime
from dataclasses import dataclass

from liftdb.scores.backends.backend import Parts
from liftdb.store.relations import Relation


@dataclass(frozen=True)
class Features:
    pairs: Parts  # By customer and category bought.
    customers: Parts
    totals: Relation  # By market and category.
    cutoff: datetime.date
