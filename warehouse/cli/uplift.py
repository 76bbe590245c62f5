"""`liftdb uplift`."""

from typing import Any

from liftdb.api import Warehouse
from liftdb.cli.app import command, group
from liftdb.cli.output import show
from liftdb.sql import render
from liftdb.uplift import Uplift

uplift = group("uplift", "Learn from a randomized campaign whom a contact persuades.")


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
    columns = ["Arm", "Model", "Chosen", "GainOverRandom", "Autoc", "AutocLow", "AutocHigh", "PValue"]
    show(models[columns], "The models, on held-out rows")
    print("", *verdicts["Verdict"], sep="\n")


@command(uplift, Uplift.score, "name")
def score(db: Warehouse, **given: Any) -> None:
    """Predict each customer's uplift, into UpliftScores.

    Example: liftdb uplift score shop.duckdb spring --from customers --id customer_id
    """
    show(db.uplift.score(**given))


@command(uplift, Uplift.policy, "name")
def policy(db: Warehouse, **given: Any) -> None:
    """Choose whom to contact, into TargetingPolicy and ContactList.

    Example: liftdb uplift policy shop.duckdb spring --value 10 --cost 0.15 --budget 5000
    """
    policies = db.uplift.policy(**given)
    show(policies.drop(columns="Doubt"), "Expected profit, from held-out rows")
    for doubt in policies["Doubt"].dropna().unique():
        print("", doubt, sep="\n")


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
