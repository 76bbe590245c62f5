"""The figures of campaign lists, arm by arm."""

import altair as alt

from liftdb.report.figure import Chart, Section, Selector, Table
from liftdb.report.marks import BLUE, COUNT, GREY, RATE, SKY, compared, intervals, labelled_rows, level, tips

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
        color=alt.Color("Who:N"),
        tooltip=tips(Who="", Day="", Effect=RATE, Low=RATE, High=RATE, Standing=""),
    )  # fmt: skip
    ends = base.encode(y=alt.Y("Low:Q", title="Conversion rate, less the holdout's").axis(format=RATE), y2="High:Q")
    line = base.mark_line(point=True).encode(y="Effect:Q")
    return alt.LayerChart(layer=[ends.mark_area(opacity=0.15), ends.mark_rule(opacity=0.3), level(y=0), line])


FIGURES: list[Chart | Table] = [
    Table(
        "plan_offers",
        "Who gets what",
        "Profit is after the contacts' cost and the discounts. The measured figure compares each offer's customers "
        "with the held out who would have got it. Its increase in purchases can go into the next plan.",
        "offers",
        LIST,
        None,
        columns={
            "Offer": "{Offer}",
            "Customers": "{Customers:,}",
            "Cost, with discounts": "{BudgetUsed:,.0f}",
            "Limited by": "{LimitedBy}",
            "Effect taken from": "{Basis}",
            "Expected profit": "{ExpectedGain:,.0f}",
            "Measured profit (95% interval)": "{Gain:,.0f} ({GainLow:,.0f} to {GainHigh:,.0f})",
            "Measured increase": "{Increase:+.0%}",
        },
    ),
    Chart(
        "list_progress",
        "The days so far",
        "The band is wider than a 95% interval, so that it is safe to look every day. Call nothing until it is clear "
        "of zero. An early gain may be purchases brought forward.",
        "progress",
        LIST,
        None,
        draw=list_progress,
    ),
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
