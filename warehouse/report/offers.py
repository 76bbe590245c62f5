"""What all the holdouts so far have taught of each offer."""

from liftdb.report.figure import Chart, Section, Selector, Table
from liftdb.report.marks import intervals

MORE_OFTEN, PERCENT = "Change in how often they buy", "+.0%"
FIGURES: list[Chart | Table] = [
    Table(
        "offer_effects",
        "All offers",
        "+50% means that customers buy the category 1.5 times as often when they get the offer. Choose a row to see "
        "it by kind of customer.",
        "taught",
        (),
        columns={
            "Offer": "{Name}",
            "Finding": "{Finding}",
            "Change in buying (95% interval)": "{Increase:+.0%} ({Low:+.0%} to {High:+.0%})",
            "Mailings": "{Lists:,}",
            "Contacted": "{Contacted:,}",
            "Held out": "{HeldOut:,}",
        },
        picks="Name",
    ),
    Chart(
        "offer_kinds",
        "Whom the offer moves",
        "The dot is the best estimate, and the line is its 95% interval. A regular buyer has bought the category more "
        "often than half of its buyers have.",
        "taught_kinds",
        ("Name",),
        None,
        draw=lambda: intervals("Who", "Increase", "Low", "High", MORE_OFTEN, PERCENT),
    ),
]
ABOUT = (
    "Each mailing with a holdout is evidence of what its offers do. liftdb pools that evidence with your first guess, "
    "gives recent mailings more weight, and uses the result in the next plan."
)
SECTION = Section("offers", "Offers", ABOUT, "taught", [Selector("Name", "offer", "Offer", is_sorted=False)], FIGURES)
