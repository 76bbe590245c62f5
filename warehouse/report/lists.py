"""The figures of campaign lists, arm by arm."""

import altair as alt

from liftdb.report.figure import Chart, Section, Selector, Table
from liftdb.report.marks import (
    BLUE,
    COUNT,
    GREY,
    RATE,
    SKY,
    compared,
    intervals,
    labelled_rows,
    level,
    names_legend,
    tips,
)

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


def list_progress() -> alt.LayerChart:
    base = alt.Chart().transform_calculate(Who="datum.Arm || 'Contacted'").encode(
        x=alt.X("Days:Q", title="Days since the send").axis(tickMinStep=1, format="d").scale(zero=False),
        color=alt.Color("Who:N", legend=names_legend()),
        tooltip=tips(Who="", Day="", Effect=RATE, Low=RATE, High=RATE, Standing=""),
    )  # fmt: skip
    ends = base.encode(y=alt.Y("Low:Q", title="Lead in conversion rate").axis(format=RATE), y2="High:Q")
    line = base.mark_line(point=True).encode(y="Effect:Q")
    return alt.LayerChart(layer=[ends.mark_area(opacity=0.15), ends.mark_rule(opacity=0.3), level(y=0), line])


FIGURES: list[Chart | Table] = [
    Table(
        "plan_offers",
        "Who gets what",
        "The expected profit was the plan's forecast, after the cost and the discounts. An offer made money if its "
        "extra conversions were clearly worth more than it cost.",
        "offers",
        LIST,
        None,
        columns={
            "Offer": "{Offer}",
            "Category": "{CategoryCode}",
            "Customers": "{Customers:,}",
            "Limited by": "{LimitedBy}",
            "Expected cost": "{BudgetUsed:,.0f}",
            "Expected profit": "{ExpectedGain:,.0f}",
            "Forecast based on": "{Basis}",
            "Extra conversions (95% interval)": "{ExtraEffect:+,.0f} ({ExtraLow:,.0f} to {ExtraHigh:,.0f})",
            "Finding": "{Finding}",
        },
    ),
    Chart(
        "list_progress",
        "The days so far",
        "The line is how far the contacted customers are ahead of the holdout. Until the whole band is above or below "
        "zero, that could be luck. The band is wider than a 95% interval, so that it is safe to look every day.",
        "progress",
        LIST,
        None,
        draw=list_progress,
    ),
    Chart(
        "list_effects",
        "What the contact added",
        "The dot is the estimate for all who were contacted, and the line is its 95% interval. If the line crosses "
        "zero, the contact may have done nothing.",
        "list_effects",
        LIST,
        None,
        draw=lambda: intervals("Who", "Extra", "ExtraLow", "ExtraHigh", "Extra conversions", COUNT),
    ),
    Chart(
        "list_revenue",
        "What it added in money",
        "This is what the contacted customers spent extra, in all categories. Refunds and costs are not taken off.",
        "list_money",
        LIST,
        None,
        draw=lambda: intervals("Who", "Revenue", "RevenueLow", "RevenueHigh", "Extra revenue", COUNT),
    ),
    Chart(
        "list_rates",
        "Expected, actual and holdout",
        "“Expected” is the rate that the scores forecast. The actual rates appear once the list's purchases are in.",
        "lists",
        LIST,
        draw=list_rates,
    ),
    Table(
        "all_lists",
        "All lists",
        "“Extra” is what the contact added, compared with the holdout. Choose a row to read about that list.",
        "lists",
        (),
        columns={
            "List": "{Name}",
            "When": "{Month}",
            "Finding": "{Finding}",
            "Contacted": "{Contacted:,}",
            "Held out": "{HeldOut:,}",
            "Extra conversions (95% interval)": "{Extra:+,.0f} ({ExtraLow:,.0f} to {ExtraHigh:,.0f})",
            "Extra revenue (95% interval)": "{Revenue:+,.0f} ({RevenueLow:,.0f} to {RevenueHigh:,.0f})",
            "Profit": "{Profit:,.0f}",
        },
        picks="List",
    ),
]
ABOUT = (
    "Comparing the contacted customers with the list's holdout shows what the contact did. A customer converts by "
    "buying a category that they were listed for, unless a note says otherwise. A plan is a list in which liftdb "
    "chose each customer's offer. An arm is one of several offers that a list tried at random."
)
SECTION = Section("lists", "Campaign results", ABOUT, "lists", [Selector("List", "list", "List", False)], FIGURES)
