"""`liftdb uplift`."""

from typing import Any

from liftdb.api import Warehouse
from liftdb.cli.app import command, group
from liftdb.cli.output import show
from liftdb.sql import render
from liftdb.uplift import Uplift

uplift = group("uplift", "Learn from a campaign whom a contact persuades.")


@command(uplift, Uplift.fit, "name")
def fit(db: Warehouse, **given: Any) -> None:
    """Model each arm's effect, and say whether targeting beats random.

    Example: liftdb uplift fit shop.duckdb spring --from results.csv --treatment arm --control none --outcome bought
    """
    name = given["name"]
    verdicts = db.uplift.fit(**given)
    effects = db.sql(render("uplift/result", view="ExperimentEffects", name=name, order="Arm"))
    models = db.sql(render("uplift/result", view="UpliftModels", name=name, order="Arm, Chosen desc, Model"))
    show(effects.loc[:, "Arm":"PValue"], "The average effect")
    outcomes = db.sql(render("uplift/result", view="OutcomeEffects", name=name, order="Outcome, Arm"))
    if given["also"] and given["observational"]:  # The plain difference is no effect there.
        show(outcomes.loc[:, "Arm":"PValue"], "Each outcome, adjusted for the features")
    elif given["also"]:
        show(outcomes.loc[:, "Arm":"AdjustedHigh"], "Each outcome, plain and adjusted for the features")
    if len(effects) > 1:
        pairs = db.sql(render("uplift/result", view="ArmComparisons", name=name, order="Outcome, Arm, OtherArm"))
        show(pairs.loc[:, "Outcome":"PValue"], "Arm against arm, allowing for the number of pairs")
    columns = ["Arm", "Model", "Chosen", "GainOverRandom", "Autoc", "AutocLow", "AutocHigh", "PValue"]
    show(models[columns], "The models, on held-out rows")
    print("", *verdicts["Verdict"], *verdicts["WhoResponds"].dropna(), sep="\n")


@command(uplift, Uplift.score, "name")
def score(db: Warehouse, **given: Any) -> None:
    """Predict each customer's uplift, into UpliftScores.

    Example: liftdb uplift score shop.duckdb spring --from customers --id customer_id
    """
    show(db.uplift.score(**given))


@command(uplift, Uplift.policy, "name")
def policy(db: Warehouse, **given: Any) -> None:
    """Recommend a plan, into PolicyComparison and ContactList.

    Example: liftdb uplift policy shop.duckdb spring --value 10 --cost Email=0.02 --cost Catalog=0.90 --budget 5000
    """
    db.uplift.policy(**given)
    plans = db.sql(
        render("uplift/result", view="PolicyComparison", name=given["name"], order="Recommended desc, Profit desc")
    )
    show(plans[["Plan", "Contacts", "Cost", "Profit", "Low", "High", "Recommended"]], "The plans")
    print("", plans["Advice"][0], plans["Basis"][0], sep="\n")


@command(uplift, Uplift.check, "name")
def check(db: Warehouse, **given: Any) -> None:
    """Set a later randomized campaign's results beside the predictions, into UpliftChecks.

    Example: liftdb uplift check shop.duckdb spring --from june.csv --month 2025-06
    """
    show(db.uplift.check(**given).drop(columns=["Experiment", "Doubt"]))


@command(uplift, Uplift.drop, "name")
def drop(db: Warehouse, **given: Any) -> None:
    """Remove an experiment with its models, scores, policy and checks, and give the space back.

    Example: liftdb uplift drop shop.duckdb spring
    """
    show(db.uplift.drop(**given), "Removed")
