"""What the customers are worth over the next year, and how earlier values held."""

import altair as alt

from liftdb.report.figure import Chart, Section, Table
from liftdb.report.marks import COUNT, SHARE, compared, tips

TENTH = alt.X("Tenth:O", title="Tenth (1 is worth most)")


def shares() -> alt.LayerChart:
    bars = alt.Chart().mark_bar().encode(
        x=TENTH,
        y=alt.Y("Share:Q", title="Share of all expected spend").axis(format=SHARE),
        tooltip=tips(Tenth="", Customers=COUNT, ExpectedSpend=COUNT, Share=".1%"),
    )  # fmt: skip
    return alt.LayerChart(layer=[bars])


def held() -> alt.LayerChart:
    bars = compared(alt.Chart(), {"Expected": "Expected", "Actual": "Actual"}).mark_bar().encode(
        x=TENTH,
        xOffset=alt.XOffset("Series:N", sort="descending"),
        y=alt.Y("Value:Q", title="Spend in the months that have passed").axis(format=",~r"),
        tooltip=tips(Tenth="", Months="", Expected=COUNT, Actual=COUNT, Verdict=""),
    )  # fmt: skip
    return alt.LayerChart(layer=[bars])


FIGURES: list[Chart | Table] = [
    Chart(
        "value_shares",
        "Where the value lies",
        "The customers are sorted by their expected spend, and split into ten groups of equal size.",
        "value_tenths",
        (),
        draw=shares,
    ),
    Table(
        "value_risk",
        "What is at risk",
        "A customer who spent 200 last year, and has a 75% chance of returning, puts 50 at risk.",
        "value_tenths",
        (),
        columns={
            "Tenth": "{Tenth:d}",
            "Spent last year": "{PastSpend:,.0f}",
            "Chance of returning": "{ReturnChance:.0%}",
            "At risk": "{AtRisk:,.0f}",
        },
    ),
    Chart(
        "value_held",
        "How the longest-checked values held",
        "Each pair of bars is what a tenth of the customers was expected to spend so far, and what it spent.",
        "value_held",
        (),
        None,
        draw=held,
    ),
    Table(
        "value_checks",
        "The values of the last year",
        "Each row counts only the months that have passed. A tenth's value is too high or too low if it missed by more "
        "than luck and the shop's usual ups and downs explain.",
        "value_checks",
        (),
        None,
        columns={
            "Valued on": "{Since}",
            "Months checked": "{Months:d}",
            "Expected": "{Expected:,.0f}",
            "Spent": "{Actual:,.0f}",
            "Tenths that missed": "{TooHigh:d} too high, {TooLow:d} too low",
        },
    ),
]
ABOUT = (
    "A customer's value is what they are expected to spend in the next twelve months, after refunds. These figures "
    "count everyone who has bought, including those who must not be contacted. They leave out future new customers."
)
SECTION = Section("value", "Customer value", ABOUT, "value_tenths", [], FIGURES)
