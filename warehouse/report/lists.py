"""The figures of campaign lists."""

import altair as alt

from liftdb.report.figure import Chart, Section, Table
from liftdb.report.marks import COUNT, RATE, compared, tips


def list_rates() -> alt.LayerChart:
    groups = {"Expected": "ExpectedRate", "Contacted": "ContactedRate", "Held out": "HoldoutRate"}
    counts = tips(ExpectedConversions=COUNT, ActualConversions=COUNT, HoldoutConversions=COUNT)
    base = compared(alt.Chart(), groups).encode(
        x=alt.X("Value:Q", title="Conversion rate").axis(format=RATE),
        y=alt.Y("Series:N", title="Customers", sort=list(groups)),
        color=alt.Color("Series:N", legend=None).scale(domain=list(groups)),
        tooltip=tips(Contacted=COUNT, HeldOut=COUNT) + counts,
    )
    label = base.mark_text(align="left", dx=4).encode(text=alt.Text("Value:Q", format=RATE), color=alt.value("black"))
    return alt.LayerChart(layer=[base.mark_bar(), label], height=130)


FIGURES: list[Chart | Table] = [
    Chart(
        "list_rates",
        "Expected, actual and holdout",
        "The scores predicted the first bar. The gap between the other two estimates what the contact added. "
        "They appear once the outcomes are in.",
        "lists",
        ("List",),
        draw=list_rates,
    ),
    Table(
        "all_lists",
        "All lists",
        "The effect is the contacted customers' conversion rate minus the holdout's, in percentage points.",
        "lists",
        (),
        columns={
            "List": ("List", ""),
            "Month": ("When", ""),
            "Contacted": ("Contacted", COUNT),
            "ExpectedConversions": ("Expected conversions", COUNT),
            "ActualConversions": ("Actual conversions", COUNT),
            "HeldOut": ("Held out", COUNT),
            "HoldoutConversions": ("Holdout conversions", COUNT),
            "Effect": ("Effect", ".1%"),
            "Low": ("95% low", ".1%"),
            "High": ("95% high", ".1%"),
            "RevenueEffect": ("Extra revenue each", ",.2f"),
            "RevenueLow": ("Revenue low", ",.2f"),
            "RevenueHigh": ("Revenue high", ",.2f"),
        },
    ),
]
ABOUT = "A list can hold some customers out at random. Comparing them with those contacted shows what the contact did."
SECTION = Section("lists", "Lists", ABOUT, "lists", {"List": "List"}, FIGURES)
