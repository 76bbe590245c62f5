"""Choose the columns that a policy may take as each customer's value. They are stored, since their file may go."""

import re
from collections.abc import Collection

from liftdb.inputs.features import is_number
from liftdb.uplift.campaign import Campaign

MOST_KEPT = 12
# A name only decides which columns of a wide table are kept. No figure turns on it, and one that was not is refused.
MONEY_NAME = re.compile(r"val|margin|worth|price|profit|revenue|spen[dt]|basket|ltv|clv|aov|arpu|premium|fee", re.I)


def amount_columns(campaign: Campaign, excluded: Collection[str]) -> list[str]:
    """Return a few columns of numbers: first the excluded and those named like money, then those with decimals."""
    numbers = {name: kind for name, kind in campaign.others.items() if is_number(kind) and kind != "BOOLEAN"}

    def is_unlikely(name: str) -> tuple[bool, ...]:
        return name not in excluded and not MONEY_NAME.search(name), "INT" in numbers[name]

    return sorted(numbers, key=is_unlikely)[:MOST_KEPT]
