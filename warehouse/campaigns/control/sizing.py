"""The smallest effect that a control group could show, from how customers' spend has varied."""

import logging
import math
from statistics import NormalDist

import pandas as pd

from liftdb.campaigns.control.group import Group
from liftdb.campaigns.control.results import NO_AMOUNTS, Spends
from liftdb.purchases.purchases import Purchases
from liftdb.terms.periods import DAY

log = logging.getLogger(__name__)
MONTHS, DAYS_IN_A_MONTH = (1, 3, 12), 365.25 / 12
LONGEST_TRIAL, SHORTEST_TRIAL = 183, 15  # Days.
STANDARD_ERRORS = NormalDist().inv_cdf(0.975) + NormalDist().inv_cdf(0.8)  # Found four times in five, at the 5% level.
COLUMNS = ["Since", "Months", "Customers", "HeldOut", "DetectableEffect", "DetectableShare"]


def smallest_effects(purchases: Purchases | None, group: Group) -> pd.DataFrame:
    """Try the group on the latest days before it, and on a third of them.

    The variance of d days' spend is taken to be a * d + b * d * d: luck, and lasting differences between customers.
    """
    unknown = pd.DataFrame({"Since": group.since, "Months": MONTHS}).reindex(columns=COLUMNS)
    if not purchases:
        log.warning(NO_AMOUNTS)
        return unknown
    end = min(purchases.calendar.last_whole_day, group.since - DAY)
    long = min((end - purchases.calendar.first_day).days // 2, LONGEST_TRIAL)
    if long < SHORTEST_TRIAL:
        log.warning(
            "There are too few days of purchases before %s to estimate how small an effect the control group could "
            "show.",
            group.since,
        )
        return unknown
    since, short = end - (long - 1) * DAY, long // 3
    spends, trials = Spends(purchases, since, group), []
    for length in (short, long):
        adjusted = spends.adjusted(through=since + (length - 1) * DAY)
        trials += purchases.session.rows("campaigns/control/results.spread", adjusted=adjusted)
    (_, _, short_variance), (customers, mean, long_variance) = trials
    lasting = min(max((long_variance / long - short_variance / short) / (long - short), 0), long_variance / long**2)
    luck = long_variance / long - lasting * long

    rows = []
    for months in MONTHS:
        days = months * DAYS_IN_A_MONTH
        variance = (luck * days + lasting * days**2) / (customers * group.share * (1 - group.share))
        effect = STANDARD_ERRORS * math.sqrt(variance)
        share = effect / (mean * days / long) if mean > 0 else None
        rows.append((group.since, months, customers, round(customers * group.share), effect, share))
    return pd.DataFrame(rows, columns=COLUMNS)
