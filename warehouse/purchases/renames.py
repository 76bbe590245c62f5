"""Notice ids and category codes that changed without a `liftdb merge`. Each guard returns its reason."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from liftdb.purchases.calendar import Span
from liftdb.purchases.engine import Parts
from liftdb.purchases.purchases import Purchases
from liftdb.store.relations import Relation
from liftdb.terms.periods import DAY

MERGE_IDS = (
    "If ids have changed, give `liftdb merge --customers` a file with each old id as CustomerId and its new id as "
    "MergedInto."
)
MERGE_CODES = (
    "If codes have changed, give `liftdb merge --categories` a file with each old code as CategoryCode and its new "
    "code as MergedInto."
)
MOST_MOVED = 0.01  # The share of the scored whose ids may change unsaid, if no list, opt-out or control group has them.
MOST_IDS = 5  # An id that takes over from more ids than this stands for deleted customers.
NEARLY_ALL = 0.9  # A code that takes over less than this share of another's past is part of a split.


@dataclass(frozen=True)
class Handover:
    """What counts as one code taking over from another."""

    days_before: int = 28  # The old code's usual share of the purchases is taken from so many days.
    fewest: int = 20  # It has stopped once it has missed so many purchases,
    trickle: float = 0.1  # and has had at most this share of those expected.
    gap: int = 7  # The new code starts before that, or within so many days.
    volume: float = 2  # The new code sells as much, within this factor.
    large: float = 0.01  # A category with this share of the purchases is large.
    errors: float = 2  # Its new code's buyers may be less loyal than its own by so many standard errors.
    proof: float = 4  # A small one's must be more loyal than the shop's by so many.


@dataclass(frozen=True)
class Remembered:
    """What the purchases before a day were, when that day's scores were published."""

    rows: Parts  # customer, category, past_purchases and last_purchase, under the surviving ids and codes.
    categories: Sequence[str]
    cutoff: datetime.date


def vanished_ids(purchases: Purchases, remembered: Remembered) -> str | None:
    """Catch ids whose past purchases are now another id's. Purchases that aged out or were deleted are nobody's."""
    engine, session, first_day = purchases.engine, purchases.session, purchases.calendar.first_day
    last_days = engine.collect("purchases/renames.last_days", remembered=remembered.rows, first_day=first_day)
    present = engine.collect("purchases/renames.present", sales=purchases.sales.rows, last_days=last_days)
    absent = session.keep("purchases/renames.absent", last_days=last_days, present=present)
    if not _count(purchases, absent):
        return None
    pairs = engine.collect(
        "purchases/renames.same_day_pairs",
        purchases=purchases.rows,
        codes=purchases.sales.categories,
        absent=absent,
        cutoff=remembered.cutoff,
    )
    before = engine.collect("purchases/renames.remembered_of", remembered=remembered.rows, pairs=pairs)
    moved = session.keep("purchases/renames.moved", absent=absent, pairs=pairs, remembered=before, most_ids=MOST_IDS)
    ids = session.view("purchases/numbers.named", rows=moved, by_number=engine.numbers_customers)
    [(count, *relied_on, example)] = session.rows("purchases/renames.relied_on", ids=ids)
    if not any(relied_on) and count <= MOST_MOVED * _count(purchases, last_days):
        return None
    places = zip(relied_on, ["on the do-not-contact list", "on a list", "in the control group"], strict=True)
    among = ", ".join(f"{number:,} {place}" for number, place in places if number)
    return (
        f"{count:,} of the scored ids, such as {example!r}, have vanished from {purchases.setup.source}, and other "
        f"ids have their purchases. {f'They include {among}. ' if among else ''}{MERGE_IDS}"
    )


def vanished_code(purchases: Purchases, remembered: Remembered) -> str | None:
    """Catch a category whose past purchases all have another code now."""
    engine, codes = purchases.engine, purchases.sales.categories
    lost = engine.collect(
        "purchases/renames.of_absent_codes",
        remembered=remembered.rows,
        sold=purchases.first_days,
        codes=codes,
        first_day=purchases.calendar.first_day,
    )
    if not _count(purchases, lost):
        return None
    now = engine.collect("purchases/renames.codes_now", purchases=purchases.rows, lost=lost)
    given = {"lost": lost, "now": now, "codes": codes, "scored": remembered.categories, "nearly_all": NEARLY_ALL}
    for old, new in purchases.session.rows("purchases/renames.recoded", **given):
        return f"The past purchases of the category {old!r} now have the code {new!r}. {MERGE_CODES}"
    return None


def moved_buyers(purchases: Purchases, span: Span, among: Sequence[str], judged_from: datetime.date) -> str | None:
    """Catch a category, `among` some or of any, whose buyers moved to a new code by the end of the span.

    A move that was already plain before `judged_from` has had its stop.
    """
    engine, session, codes, limits = purchases.engine, purchases.session, purchases.sales.categories, Handover()
    before, through = limits.days_before * DAY, span.last_day
    since = max(min(judged_from, span.first_day) - span.days * DAY, purchases.calendar.first_day + before)
    new = session.keep("purchases/renames.new_codes", first_days=purchases.first_days, since=since, through=through)
    if not session.count(new):
        return None
    daily = engine.collect("purchases/renames.daily", purchases=purchases.rows, since=since - before, through=through)
    shared = {"codes": codes, "limits": limits}
    handovers = session.keep(
        "purchases/renames.handovers", daily=daily, new_codes=new, among=among, judged_from=judged_from, **shared
    )
    if not session.count(handovers):
        return None
    loyalty = engine.collect(
        "purchases/renames.loyalty", purchases=purchases.rows, handovers=handovers, through=through, limits=limits
    )
    for old, code, day in session.rows("purchases/renames.renamed", handovers=handovers, loyalty=loyalty, **shared):
        return f"The category {old!r} stopped selling on {day}, and its buyers moved to the new {code!r}. {MERGE_CODES}"
    return None


def _count(purchases: Purchases, rows: Relation) -> int:
    return purchases.session.value("purchases/renames.count_customers", rows=rows)
