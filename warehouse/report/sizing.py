"""The ladder of lists that this period's scores offer, each with its forecast."""

from liftdb.report.figure import CATEGORY, MARKET, SCORE_SET, Section, Selector, Table

LADDER = Table(
    "ladder",
    "The lists to choose from",
    "Choose a row. Each list holds the highest scores. “Per added person” is what to expect from each person whom "
    "a row adds to the one above. Go down for as long as those people are worth a contact to you.",
    "ladder",
    ("ScoreSet", "CategoryCode", "Market"),
    columns={
        "List": "{Rung}",
        "People": "{Customers:,}",
        "Expected {Unit}": "{Expected:,}",
        "At least": "{AtLeast:,}",
        "Per added person": "{EachAdded}",
    },
    picks="Rung",
)
SECTION = Section(
    "sizing",
    "This period",
    "Choose how many customers to contact, and see what to expect. The list shown first is only a place to start.",
    "ladder",
    [SCORE_SET, CATEGORY, MARKET, Selector("Rung", "list", "List", is_sorted=False)],
    [LADDER],
)
