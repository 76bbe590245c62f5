"""`liftdb uplift`."""

import math
from typing import TYPE_CHECKING, Any

from liftdb.api import Warehouse
from liftdb.cli.app import command, group
from liftdb.cli.output import say, show
from liftdb.sql import render
from liftdb.uplift import Uplift

if TYPE_CHECKING:
    import pandas as pd

LEAST_P_VALUE = 0.001  # A smaller one is shown as below this.
TYPES = (
    "A contact wins over a persuadable customer, and puts off a sleeping dog. It hardly moves the others: a sure thing "
    "is likely to respond anyway, and a lost cause is not."
)

uplift = group("uplift", "Learn from a campaign whom a contact persuades.")


@command(uplift, Uplift.fit, "name")
def fit(db: Warehouse, **given: Any) -> None:
    """Model each arm's effect, and say whether targeting beats random.

    Example: liftdb uplift fit shop.duckdb spring --from results.csv --treatment arm --control none --outcome bought
    """
    name = given["name"]
    verdicts = db.uplift.fit(**given)
    effects = db.sql(render("uplift/result", view="ExperimentEffects", name=name, order="Arm"))
    print(*verdicts["Verdict"], *verdicts["WhoResponds"].dropna(), sep="\n")
    _show(effects.loc[:, "Arm":"PValue"].drop(columns="Z"), "Each arm's average effect, with its 95% interval")
    outcomes = db.sql(render("uplift/result", view="OutcomeEffects", name=name, order="Outcome, Arm"))
    if given["also"] and given["observational"]:  # The plain difference is no effect there.
        _show(outcomes.loc[:, "Arm":"PValue"], "Each outcome, adjusted for the features")
    elif given["also"]:
        _show(outcomes.loc[:, "Arm":"AdjustedHigh"], "Each outcome, plain and adjusted for the features")
    if len(effects) > 1:
        pairs = db.sql(render("uplift/result", view="ArmComparisons", name=name, order="Outcome, Arm, OtherArm"))
        _show(pairs[["Outcome", "Arm", "OtherArm", "Difference", "Low", "High", "Finding"]], "Arm against arm")
    print("\nThe view UpliftModels compares the models that were tried, and `liftdb report` draws them.")


@command(uplift, Uplift.score, "name")
def score(db: Warehouse, **given: Any) -> None:
    """Predict each customer's uplift, into UpliftScores.

    Example: liftdb uplift score shop.duckdb spring --from customers --id customer_id
    """
    types = db.uplift.score(**given)
    for arm, rows in types.groupby("Arm"):
        count = dict(zip(rows["CustomerType"], rows["Customers"], strict=True))
        print(
            f"Of {sum(count.values()):,} customers, {arm} is predicted to raise the outcome of "
            f"{count.get('persuadable', 0):,} and to lower that of {count.get('sleeping dog', 0):,}."
        )
    _show(types, "The customers, by type")
    print(f"\n{TYPES}")


@command(uplift, Uplift.policy, "name")
def policy(db: Warehouse, **given: Any) -> None:
    """Recommend a plan, into PolicyComparison and ContactList.

    Example: liftdb uplift policy shop.duckdb spring --value 10 --cost Email=0.02 --cost Catalog=0.90 --budget 5000
    """
    db.uplift.policy(**given)
    plans = db.sql(
        render("uplift/result", view="PolicyComparison", name=given["name"], order="Recommended desc, Profit desc")
    )
    say(plans["Advice"][0])
    _show(plans[["Plan", "Contacts", "Cost", "Profit", "Low", "High", "Recommended"]], "The plans")
    print("", plans["Basis"][0], sep="\n")


@command(uplift, Uplift.check, "name")
def check(db: Warehouse, **given: Any) -> None:
    """Set a later randomized campaign's results beside the predictions, into UpliftChecks.

    Example: liftdb uplift check shop.duckdb spring --from june.csv --month 2025-06
    """
    deciles = db.uplift.check(**given)
    for (arm, month), rows in deciles.groupby(["Arm", "Month"]):
        matched = f"{(rows['Verdict'] == 'as predicted').sum()} of {len(rows)} groups responded as predicted"
        print(f"{arm}, {month:%Y-%m}: {'this campaign is in doubt' if rows['Doubt'].notna().any() else matched}.")
    print("This checks the model's predictions. It does not say whether the campaign worked.")
    _show(deciles.drop(columns=["Experiment", "Doubt"]), "The groups, by predicted uplift")


@command(uplift, Uplift.drop, "name")
def drop(db: Warehouse, **given: Any) -> None:
    """Remove an experiment with its models, scores, policy and checks, and give the space back.

    Example: liftdb uplift drop shop.duckdb spring
    """
    _show(db.uplift.drop(**given), "Removed")


def _show(frame: "pd.DataFrame", title: str) -> None:
    """Print a table with no more digits than its figures can bear: two of its narrowest interval, or else three."""
    if "PValue" in frame:
        frame = frame.assign(PValue=frame["PValue"].map(_p_value, na_action="ignore").astype(object))
    figures = frame.select_dtypes("float")
    widths = figures.filter(regex="High$").to_numpy() - figures.filter(regex="Low$").to_numpy()
    narrowest = min(widths[widths > 0], default=None)

    def decimals(name: str) -> int:
        last_digit = narrowest / 10 if narrowest else figures[name].abs().max() / 100
        return max(-math.floor(math.log10(last_digit)), 0) if last_digit > 0 else 0

    show(frame, title, {name: f"z,.{decimals(name)}f" for name in figures})


def _p_value(value: float) -> str:
    return f"<{LEAST_P_VALUE}" if value < LEAST_P_VALUE else f"{value:6.3f}"
