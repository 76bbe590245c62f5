"""Notice purchases that would give wrong scores or results without any error. Each guard returns its reason."""

import datetime
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

from liftdb.purchases.calendar import FEWEST_EXPECTED, Span
from liftdb.purchases.purchases import Purchases
from liftdb.purchases.renames import MERGE_CODES, MERGE_IDS, moved_buyers
from liftdb.sql import listing
from liftdb.store.relations import Relation
from liftdb.terms.periods import DAY, Period

PERIODS_COMPARED = {"week": 13, "month": 6, "quarter": 4}  # The same period a year before is compared too.
LOWEST_VOLUME, HIGHEST_VOLUME = 2 / 3, 1.5  # Times the lowest and the highest of the periods compared with.
COLLAPSE = 0.2  # Under this share of what was expected, where at least FEWEST_EXPECTED were.
OTHER_UNIT, FEWEST_PRICED = 10, 20  # A typical amount so many times the usual, or a so-manyth, is in another unit.
MOST_VANISHED = 0.5  # The share of a list's categories that may have no purchases, as when they are discontinued.
LONGEST_CLOSURE = 2  # Days. A shop may shut for the weekend.
MOST_DAYS_MISSING = 0.2  # A longer gap, as a share of a list's days, would leave its result far too low.
DAYS_THAT_MATTER = 365  # Days that are missing from before these have next to no weight in the features.
LAST_DAYS = 7  # Ids that changed part of the way through a span show in its last days.


class Guards:
    """The guards of one reading. No period is compared with one that is `excluded`."""

    def __init__(
        self,
        purchases: Purchases,
        excluded: Collection[Period],
        accepted: Collection[Period] = (),
        compare_history: Callable[[], str | None] | None = None,
    ) -> None:
        """The volume of an `accepted` period is not doubted again: a refresh has gone past it, as with --force.

        `compare_history` holds the purchases against those that were last scored.
        """
        self._compare_history = compare_history
        self.purchases, self.calendar, self.excluded, self.accepted = purchases, purchases.calendar, excluded, accepted
        self._doubts: dict[tuple, str | None] = {}  # By first day and length, as is the next.
        self._sold: dict[tuple, dict[str, bool]] = {}

    def doubt_about(self, span: Span) -> str | None:
        """Return why the purchases of these days look wrong, if they do."""
        if (key := (span.first_day, span.days)) not in self._doubts:
            self._doubts[key] = (
                self._odd_volume(span) or self._odd_amounts(span) or self._repeats(span) or self._strangers(span)
            )
        return self._doubts[key]

    @cached_property
    def rewritten_history(self) -> str | None:
        """A reason if past purchases have other ids or codes than they had."""
        return self._compare_history() if self._compare_history else None

    def hole(self, before: Period, closures: Collection[str]) -> str | None:
        """Return a reason if weeks are missing from the last year. `closures` are the first days of the known ones."""
        for gap in self.calendar.holes:
            is_known = str(gap.first_day) in closures or any(map(gap.meets, self.excluded))
            if not is_known and gap.first_day < before.first_day <= gap.last_day + DAYS_THAT_MATTER * DAY:
                empty = self.calendar.empty_periods(gap)
                days = listing(empty) if empty else f"the days from {gap.first_day} to {gap.last_day}"
                return (
                    f"{self.purchases.setup.source} has no rows for {days}, so customers would look less active than "
                    "they were. If the shop was closed then, later refreshes will remember it once one has gone on."
                )
        return None

    def missing_days(self, span: Span) -> str | None:
        gap = self.calendar.longest_gap(span)
        is_long = gap.days > max(LONGEST_CLOSURE, MOST_DAYS_MISSING * span.days)
        if is_long and any(map(gap.meets, self.calendar.unusual_gaps)):
            return f"Nobody bought anything from {gap.first_day} to {gap.last_day}. Are those purchases missing?"
        return None

    def renamed_category(self, span: Span, among: Sequence[str], judged_from: datetime.date) -> str | None:
        return moved_buyers(self.purchases, span, among, judged_from)

    def lost_customers(self, members: object) -> str | None:
        """Return a reason if few of a list's members have ever bought."""
        session = self.purchases.session
        [(customers, found)] = session.rows("purchases/guards.found", members=members, buyers=self._buyers)
        if found < COLLAPSE * customers:
            return (
                f"Only {found:,} of its {customers:,} customers are in {self.purchases.setup.source}. "
                f"Are the ids still spelled the same? {MERGE_IDS}"
            )
        return None

    def lost_categories(self, categories: Sequence[str], span: Span) -> str | None:
        """Return a reason if most of these categories had no purchase in these days."""
        sales, rows = self.purchases.sales, self.purchases.rows
        if (key := (span.first_day, span.days)) not in self._sold:
            self._sold[key] = dict(
                self.purchases.session.rows(
                    "purchases/guards.sold", purchases=rows, codes=sales.categories, span=span, many=FEWEST_EXPECTED
                )
            )
        lost = sorted(category for category in categories if not self._sold[key].get(category))
        if len(lost) > MOST_VANISHED * len(categories):
            return f"Nobody bought {listing(lost)} in its days. Are the codes still spelled the same? {MERGE_CODES}"
        return None

    @cached_property
    def _buyers(self) -> Relation:
        with self.purchases.session.outside_scopes():
            return self.purchases.session.keep("purchases/guards.every_buyer", purchases=self.purchases.rows)

    def _odd_volume(self, span: Span) -> str | None:
        feeds, volumes = self.calendar.feeds, self.calendar.volumes()
        for period in self.calendar.periods_of(span):
            is_judged = period in feeds and feeds[period].is_whole and period not in self.accepted
            if is_judged and (reason := odd_volume(volumes, period, self.excluded)):
                return reason
        return None

    def _odd_amounts(self, span: Span) -> str | None:
        """Catch amounts that are missing, and amounts in cents or in another currency, on all or some of the days."""
        if not self.purchases.setup.amount:
            return None
        session = self.purchases.session
        [(priced, expected, odd_days, ratio)] = session.rows(
            "purchases/guards.amounts", days=self.calendar.days, span=span, far=math.log(OTHER_UNIT), few=FEWEST_PRICED
        )
        if expected >= FEWEST_EXPECTED and priced < COLLAPSE * expected:
            return (
                f"Only {priced:,} of the purchases from {span.first_day} to {span.last_day} have an amount, where "
                f"about {expected:,.0f} were expected."
            )
        if odd_days:
            return (
                f"From {min(odd_days)} to {max(odd_days)}, a typical amount is {ratio:,.3g} times what it was before. "
                "Are those amounts in cents, or in another currency?"
            )
        return None

    def _repeats(self, span: Span) -> str | None:
        found = self.purchases.engine.collect("purchases/guards.times", purchases=self.purchases.rows, span=span)
        if days := [str(day) for (day,) in self.purchases.session.rows("purchases/guards.repeated_days", times=found)]:
            return f"Every purchase of {listing(days, 3)} is there more than once. Was a file loaded twice?"
        return None

    def _strangers(self, span: Span) -> str | None:
        lengths = [span.days, min(LAST_DAYS, span.days)]
        purchases = self.purchases
        counts = purchases.engine.collect(
            "purchases/guards.buyers", purchases=purchases.rows, span=span, lengths=lengths
        )
        for days, returned, expected in purchases.session.rows("purchases/guards.returning", counts=counts):
            if expected >= FEWEST_EXPECTED and returned < COLLAPSE * expected:
                return (
                    f"Only {returned:,} of the buyers from {span.last_day - (days - 1) * DAY} to {span.last_day} "
                    f"had bought before {span.first_day}, where about {expected:,.0f} were expected. "
                    f"Are the ids still spelled the same? {MERGE_IDS}"
                )
        return None


def odd_volume(volumes: Mapping[Period, int], period: Period, excluded: Collection[Period]) -> str | None:
    """Compare a period with those just before it, and with the same period last year."""
    recent = [period.shift(-back) for back in range(1, PERIODS_COMPARED[period.every] + 1)]
    usual = [volumes[other] for other in [*recent, period.year_before] if other in volumes and other not in excluded]
    if not usual or period not in volumes or period in excluded:
        return None
    if LOWEST_VOLUME * min(usual) <= volumes[period] <= HIGHEST_VOLUME * max(usual):
        return None
    span = f"{min(usual):,} to {max(usual):,}"
    return f"{period.title} has {volumes[period]:,} rows, where recent {period.every}s had {span}."
