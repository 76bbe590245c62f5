"""Find ids that stand for many people, such as the one that a till gives every guest. They would top every list."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from liftdb.purchases.engine import Engine, Parts
from liftdb.purchases.purchases import Purchases

MOST_SHARED = 3
LEAST_SHARE = 0.01  # Of all purchases.
TIMES_THE_NEXT = 4  # A shared id has so many times the purchases of the busiest id that is not one.
FEWEST_PURCHASES, FEWEST_IDS = 30, 10  # Among fewer, one customer can be so far ahead by chance.
ZEROS, ZEROS_TIMES_THE_MEAN = re.compile(r"\s*0+\s*"), 20  # An id of only zeros needs so many times the others' mean.
BUSIEST = 20  # Only so many ids of each part are looked at.


@dataclass(frozen=True)
class SharedId:
    customer: int | str  # Its key.
    id: str
    share: float  # Of the purchases.


def find_shared_ids(engine: Engine, customers: Parts, real_ids: Collection[str]) -> list[SharedId]:
    """Judge by all purchases, and by the recent ones too, among which an id that is new stands out sooner.

    `customers` has each one's `purchases`, and in `slow` the same in thousandths, fading with their age.
    """
    parts = engine.fetch("purchases/features.busiest", customers=engine.named(customers), most=BUSIEST).to_pylist()
    count, found = sum(part["customers"] for part in parts), {}
    for measure in ("recent", "ever") if count >= FEWEST_IDS else ():
        total = sum(part[f"{measure}_total"] or 0 for part in parts)
        busiest = sorted(
            (tuple(each.values()) for part in parts for each in part[measure] or [] if each["id"] not in real_ids),
            reverse=True,
        )
        for own, id, customer in _far_ahead(busiest, total, count):
            found[id] = SharedId(customer, id, own / total)
    return [found[id] for id in sorted(found)]


def without_shared_ids(purchases: Purchases) -> Parts:
    """Return the sales less those of the ids that scores made today would leave out."""
    engine = purchases.engine
    customers = engine.keep("purchases/features.activity", purchases=purchases.rows, day=purchases.calendar.last_day)
    return without(engine, purchases.sales.rows, find_shared_ids(engine, customers, purchases.setup.real_ids))


def without(engine: Engine, rows: Parts, shared_ids: Collection[SharedId]) -> Parts:
    keys = [shared.customer for shared in shared_ids]
    return engine.view("purchases/features.without", rows=rows, keys=keys) if keys else rows


def _far_ahead(busiest: list[tuple], total: float, count: int) -> list[tuple]:
    """Return those of the ids, each a number of purchases, an id and a key, that no single customer could be."""
    large = [each for each in busiest if total and each[0] >= LEAST_SHARE * total]
    ahead = max(
        (
            place
            for place in range(1, min(MOST_SHARED, len(large), len(busiest) - 1) + 1)
            if busiest[place - 1][0] >= max(TIMES_THE_NEXT * busiest[place][0], FEWEST_PURCHASES)
        ),
        default=0,
    )
    return large[:ahead] + [
        (own, id, customer)
        for own, id, customer in large[ahead:]
        if ZEROS.fullmatch(id) and own >= ZEROS_TIMES_THE_MEAN * (total - own) / (count - 1)
    ]
