"""The ladder of lists that this period's scores offer, each with its forecast."""

from liftdb.report.figure import CATEGORY, MARKET, SCORE_SET, Section, Selector, Table

LADDER = Table(
    "ladder",
    "The lists to choose from",
    "Choose a row. “Best” means the highest scores. “Per person” is what is expected, divided by the people.",
    "ladder",
    ("ScoreSet", "CategoryCode", "Market"),
    columns={
        "List": "{Rung}",
        "People": "{Customers:,}",
        "Expected {Unit}": "{Expected:,}",
        "At least": "{AtLeast:,}",
        "Per person": "{Each}",
    },
    picks="Rung",
)
SECTION = Section(
    "sizing",
    "This period",
    "How many to contact, and what to expect from them.",
    "ladder",
    [SCORE_SET, CATEGORY, MARKET, Selector("Rung", "list", "List", is_sorted=False)],
    [LADDER],
)
