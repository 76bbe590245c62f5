"""Print a plan, and what lists did."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from liftdb.cli.output import records, say, show

if TYPE_CHECKING:
    import pandas as pd

    from liftdb.campaigns.wording import Point, Story

TOLD_IN_FULL = 3  # Older lists have only their row in the table.
FORMATS = (
    dict.fromkeys(["Effect", "Low", "High"], "+.1%")
    | dict.fromkeys(["ContactedRate", "HoldoutRate"], ".1%")
    | dict.fromkeys(["BudgetUsed", "ExpectedGain", "ExpectedGainLow", "ExpectedGainHigh", "Profit"], "z,.0f")
    | dict.fromkeys(["Customers", "Contacted", "HeldOut"], ",")
)
TERMS = (
    "To convert is to buy a category that the customer was listed for. The customers who were held out were left "
    "alone at random, for comparison. A 95% interval is the range that very likely holds the true figure."
)


def print_warnings(rows: "pd.DataFrame") -> None:
    """Print the doubt of a list that was just made, while that can still be put right."""
    for name, doubt in rows[["List", "Doubt"]].dropna().drop_duplicates().to_numpy():
        print(
            f"The list {name} is in doubt: its holdout is no fair comparison, so liftdb will claim no effect for it. "
            f"{doubt}"
        )
        print("If it is not sent yet, drop it and make it again under another name, which draws another holdout.")


def print_plan(offers: "pd.DataFrame", budget: float | None) -> None:
    from liftdb.campaigns.wording import expected_profit

    say(f"The plan is expected to make {expected_profit(records(offers))}.")
    print(
        f"It sends {offers['Customers'].sum():,} offers. They cost {offers['BudgetUsed'].sum():,.2f}, including the "
        "discounts that customers are expected to use. That cost is already taken off the profit."
    )
    if (price := offers["BudgetPrice"].fillna(0).iloc[0]) > 0:
        print(f"The budget limits the plan: each extra 1.00 of budget would add about {price:,.2f} of profit.")
    elif (offers["LimitedBy"] == "budget").any():
        print("The budget is used up, but only by trying uncertain offers. A larger one would add no profit this time.")
    elif budget is not None:
        print("A larger budget would add no profit.")
    if (learning_cost := offers["LearningCost"].sum()) > 0:
        print(
            f"The plan gives up {learning_cost:,.2f} of profit to try offers whose effect is still uncertain. What it "
            "learns will improve later plans."
        )
    for offer in offers[offers["ExpectedLoss"] > 0].itertuples():
        print(
            f"To reach the minimum of {offer.Offer} (its MinCustomers), the plan includes contacts that are expected "
            f"to lose {offer.ExpectedLoss:,.2f}."
        )
    if not offers["HeldOut"].any():
        print("Nobody is held out, so the offers' effects cannot be measured, and later plans will learn nothing.")
    print_warnings(offers)
    print()
    columns = ["Offer", "CategoryCode", "Basis", "Customers", "HeldOut", "BudgetUsed", "ExpectedGain"]
    _show_known(offers[[*columns, "ExpectedGainLow", "ExpectedGainHigh", "LimitedBy"]])


def print_results(stories: Sequence["Story"], rows: "pd.DataFrame", offers: "pd.DataFrame") -> None:
    """`rows` are those of ListResults, and `offers` of PlanOffers."""
    if not stories:
        print("There is no list yet. `liftdb list create` makes one.")
        return
    told = [story for place, story in enumerate(stories) if place < TOLD_IN_FULL or story.doubt]
    for story in told:
        print_story(story)
    shown = rows.assign(Profit=rows["Profit"].where(rows["Doubt"].isna()))
    _show_known(shown[["List", "Arm", "Contacted", "HeldOut", "ContactedRate", "HoldoutRate", "Finding", "Profit"]])
    measured = offers[offers["Doubt"].isna() & offers["List"].isin([story.name for story in told])]
    for name, own in measured.dropna(subset="Effect").groupby("List"):
        title = f"{name}, offer by offer. Effect is the change in the conversion rate, with its 95% interval."
        _show_known(own[["Offer", "Customers", "HeldOut", "Effect", "Low", "High", "Finding"]], title)
    print(f"\n{TERMS}")
    if len(told) < len(stories):
        print("To read about an older list in full, give its name.")


def print_point(point: "Point", indent: str = "") -> None:
    if point.answer:
        say(indent + point.answer)
    if point.detail:
        print(indent + point.detail)
    labels, amounts = (max((len(line[place]) for line in point.sum), default=0) for place in (0, 1))
    for label, amount in point.sum:
        print(f"{indent}    {label:<{labels}}  {amount:>{amounts}}")


def print_story(story: "Story") -> None:
    for arm, points in story.points.items():
        print(f"{story.title}{f', arm {arm}' if arm else ''}, for {story.days}:")
        for point in points:
            print_point(point, "  ")
    for note in story.notes:
        print(f"  Note: {note}")
    print()


def _show_known(rows: "pd.DataFrame", title: str | None = None) -> None:
    show(rows.dropna(axis=1, how="all"), title, FORMATS)
