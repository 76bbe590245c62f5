"""Plain words for the features that liftdb makes from purchases."""

from collections.abc import Mapping
from typing import NamedTuple


class Label(NamedTuple):
    words: str
    has_unit: bool = False  # Without one, a value means nothing to a reader, so it is told by its rank.
    event: str | None = None  # What the feature counts the days since, if it does.


OF_CUSTOMER = {
    "Market": Label("market", has_unit=True),
    "DaysSinceVisit": Label("days since the last purchase", event="purchase"),
    "Tenure": Label("time as a customer"),
    "VisitRate": Label("shopping frequency"),
    "ActivityFast": Label("purchases in recent weeks"),
    "ActivitySlow": Label("purchases in recent months"),
    "Spend": Label("recent spend"),
    "Variety": Label("variety of purchases"),
}
# The rest of such a column's name is a category, or a column of the customer table.
WITH_A_NAME = {
    "Habit": Label("habit of buying “{}”"),
    "DaysSincePurchase": Label("days since buying “{}”", event="purchase of “{}”"),
    "Customer": Label("{}", has_unit=True),
}


def labels_of(names: Mapping[str, str]) -> dict[str, Label]:
    """Return the labels by the features' names in the campaign. `names` has those by column of uplift/history.wide."""
    labels = {}
    for column, name in names.items():
        kind, _, rest = column.partition(" ")
        label = WITH_A_NAME[kind] if rest else OF_CUSTOMER[kind]
        labels[name] = label._replace(words=label.words.format(rest), event=label.event and label.event.format(rest))
    return labels
