"""What all the mailings added, by the control group."""

from liftdb.report.figure import Chart, Section, Selector, Table
from liftdb.report.marks import COUNT, over_time

GROUP = ("Since",)
FIGURES: list[Chart | Table] = [
    Chart(
        "programme_revenue",
        "Revenue added so far",
        "Each point is the total since the group began, after refunds. The band is its 95% interval.",
        "programme",
        GROUP,
        draw=lambda: over_time("Revenue", "RevenueLow", "RevenueHigh", "Extra revenue", COUNT),
    ),
    Table(
        "programme_months",
        "Month by month",
        "Every figure runs from the group's start, so do not add up the rows.",
        "programme",
        GROUP,
        columns={
            "Through": "{Through}",
            "Extra revenue (95% interval)": "{Revenue:+,.0f} ({RevenueLow:,.0f} to {RevenueHigh:,.0f})",
            "Cost, with discounts": "{Cost:,.0f}",
        },
    ),
]
ABOUT = (
    "The control group is a random share of all customers that gets no mailing. Comparing everyone else with it shows "
    "what the mailings added together, with each customer counted once."
)
SELECTORS = [Selector("Since", "since", "Control group", is_sorted=False)]
SECTION = Section("programme", "All mailings", ABOUT, "control_groups", SELECTORS, FIGURES)
