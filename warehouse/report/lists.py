"""The figures of campaign lists, arm by arm."""

import altair as alt

from liftdb.report.figure import Chart, Section, Selector, Table
from liftdb.report.marks import BLUE, COUNT, GREY, RATE, SKY, compared, intervals, labelled_rows, tips

LIST = ("List",)


def list_rates() -> alt.LayerChart:
    groups = {"Expected": "ExpectedRate", "Contacted": "ContactedRate", "Held out": "HoldoutRate"}
    rates = (
        compared(alt.Chart(), groups)
        .transform_filter("datum.Series != 'Held out' || datum.IsLastArm")  # The arms share one holdout.
        .transform_calculate(
            Label="datum.Arm && datum.Series != 'Held out' ? datum.Arm + ': ' + lower(datum.Series) : datum.Series"
        )
    )
    counts = tips(Contacted=COUNT, HeldOut=COUNT, ActualConversions=COUNT, HoldoutConversions=COUNT)
    rows, labels = labelled_rows(rates, "Label", "Value", RATE)
    bars = rows.mark_bar(size=10, orient="horizontal").encode(
        x=alt.X("Value:Q", title="Conversion rate").axis(format=RATE, orient="top", grid=False),
        color=alt.Color("Series:N", legend=None).scale(domain=list(groups), range=[SKY, BLUE, GREY]),
        tooltip=counts,
    )
    return alt.LayerChart(layer=[bars, labels.encode(color=alt.value("black"))], height=1)


FIGURES: list[Chart | Table] = [
    Chart(
        "list_effects",
        "What the contact added",
        "The dot is the estimate for all who were contacted, and the line its 95% interval. "
        "A line clear of zero is hard to put down to luck, unless it is one of many.",
        "list_effects",
        LIST,
        None,
        draw=lambda: intervals("Who", "Extra", "ExtraLow", "ExtraHigh", "Extra conversions", COUNT),
    ),
    Chart(
        "list_revenue",
        "What it added in money",
        "Extra spend in all categories by all who were contacted, before refunds and the cost of the offer.",
        "list_money",
        LIST,
        None,
        draw=lambda: intervals("Who", "Revenue", "RevenueLow", "RevenueHigh", "Extra revenue", COUNT),
    ),
    Chart(
        "list_rates",
        "Expected, actual and holdout",
        "The scores expected the first rate without any contact. The others appear once the outcomes are in.",
        "lists",
        LIST,
        draw=list_rates,
    ),
    Table(
        "all_lists",
        "All lists",
        "“Extra” is what the contact added, beyond the rate of the holdout. Arms share their list's holdout. "
        "Choose a list to read its note.",
        "lists",
        (),
        columns={
            "List": "{Name}",
            "When": "{Month}",
            "Contacted": "{Contacted:,}",
            "Expected conversions": "{ExpectedConversions:,.0f}",
            "Actual conversions": "{ActualConversions:,}",
            "Holdout conversions": "{HoldoutConversions:,} of {HeldOut:,}",
            "Extra conversions (95% interval)": "{Extra:+,.0f} ({ExtraLow:,.0f} to {ExtraHigh:,.0f})",
            "Extra revenue (95% interval)": "{Revenue:+,.0f} ({RevenueLow:,.0f} to {RevenueHigh:,.0f})",
            "Has a note": "{HasNote}",
        },
        picks="List",
    ),
]
ABOUT = (
    "A list can leave some customers alone at random: its holdout. Comparing them with those contacted shows what the "
    "contact did. A conversion is a customer who bought a category that they were listed for, unless a note says "
    "otherwise. An arm is one of a list's offers."
)
SECTION = Section("lists", "Campaign results", ABOUT, "lists", [Selector("List", "list", "List", False)], FIGURES)
