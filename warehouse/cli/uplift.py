"""`liftdb uplift`."""

from typing import Annotated

from typer import Argument, Option

from liftdb import InputError, Warehouse
from liftdb.cli.app import command, group
from liftdb.cli.output import show
from liftdb.sql import render

uplift = group("uplift", "Learn from a randomized campaign whom a contact persuades.")

Name = Annotated[str, Argument(metavar="NAME", help="The experiment's name.")]
SOURCE = Option("--from", metavar="SOURCE", help="A table, a view or a file, with one row per customer.")
From = Annotated[str | None, SOURCE]
AsOf = Annotated[str | None, Option(metavar="YYYY-MM-DD", help="Join features from the purchases before this day.")]
Id = Annotated[str | None, Option(metavar="COL", help="The customer's id.")]
Propensity = Annotated[str | None, Option(metavar="COL", help="Each customer's known chance of being treated.")]
AsFitted = Annotated[str | None, Option(help="As in the fit, unless given.")]


@command(uplift)
def fit(
    db: Warehouse,
    name: Name,
    source: From = None,
    treatment: Annotated[
        str | None, Option(metavar="COL", help="The arm that each customer was randomized to.")
    ] = None,
    control: Annotated[str | None, Option(metavar="VALUE", help="The arm that got no contact.")] = None,
    outcome: Annotated[str | None, Option(metavar="COL", help="0/1, true/false, yes/no or an amount.")] = None,
    list_name: Annotated[
        str | None, Option("--list", metavar="LIST", help="In place of those four: a list with a holdout.")
    ] = None,
    as_of: AsOf = None,
    id: Id = None,
    exclude: Annotated[list[str] | None, Option(metavar="COL", help="Not a feature. Repeatable.")] = None,
    propensity: Propensity = None,
    learner: Annotated[str, Option(help="auto, s, t, x, dr, r or transformed.")] = "auto",
    compare: Annotated[list[str], Option(metavar="LEARNER", help="Judge this one too. Repeatable.")] = ["s", "t"],  # noqa: B006
    param: Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="An XGBoost parameter. Repeatable.")] = None,
    calibrate: Annotated[str | None, Option(help="Calibrate each arm's probabilities: sigmoid or isotonic.")] = None,
    select_features: Annotated[bool, Option("--select-features", help="Drop features that do not help.")] = False,
    holdout: Annotated[float, Option(help="The share of rows kept for judging the model.")] = 0.3,
    seed: Annotated[int, Option(help="Decides the split and the trees.")] = 0,
) -> None:
    """Model each arm's effect, and say whether targeting beats random.

    Example: liftdb uplift fit shop.duckdb spring --from results.csv --treatment arm --control none --outcome bought
    """
    if malformed := [pair for pair in param or [] if "=" not in pair]:
        raise InputError(f"--param is written like max_depth=4, not {malformed[0]!r}.")
    verdicts = db.uplift.fit(
        name,
        source,
        treatment=treatment,
        control=control,
        outcome=outcome,
        list=list_name,
        as_of=as_of,
        id=id,
        exclude=exclude or (),
        propensity=propensity,
        learner=learner,
        compare=compare,
        param=dict(pair.split("=", 1) for pair in param or []),
        calibrate=calibrate,
        select_features=select_features,
        holdout=holdout,
        seed=seed,
    )
    effects = db.sql(render("uplift/result", view="ExperimentEffects", name=name, order="Arm"))
    models = db.sql(render("uplift/result", view="UpliftModels", name=name, order="Arm, Chosen desc, Model"))
    show(effects.drop(columns="Experiment"), "The average effect")
    columns = ["Arm", "Model", "Chosen", "GainOverRandom", "Autoc", "AutocLow", "AutocHigh", "PValue"]
    show(models[columns], "The models, on held-out rows")
    print("", *verdicts["Verdict"], sep="\n")


@command(uplift)
def score(db: Warehouse, name: Name, source: From = None, id: Id = None, as_of: AsOf = None) -> None:
    """Predict each customer's uplift, into UpliftScores.

    Example: liftdb uplift score shop.duckdb spring --from customers --id customer_id
    """
    show(db.uplift.score(name, source, id=id, as_of=as_of))


@command(uplift)
def policy(
    db: Warehouse,
    name: Name,
    value: Annotated[float, Option(help="The worth of one conversion, or of one unit of an amount.")],
    cost: Annotated[float, Option(help="The cost of one contact.")],
    budget: Annotated[float | None, Option(help="The most to spend on contacts.")] = None,
) -> None:
    """Choose whom to contact, into TargetingPolicy and ContactList.

    Example: liftdb uplift policy shop.duckdb spring --value 10 --cost 0.15 --budget 5000
    """
    show(db.uplift.policy(name, value=value, cost=cost, budget=budget), "Expected profit, from held-out rows")


@command(uplift)
def check(
    db: Warehouse,
    name: Name,
    source: Annotated[str, SOURCE],
    month: Annotated[str | None, Option(metavar="YYYY-MM", help="The campaign's month. Default: this one.")] = None,
    date: Annotated[str | None, Option(metavar="COL", help="Each row's date, in place of --month.")] = None,
    id: AsFitted = None,
    treatment: AsFitted = None,
    control: AsFitted = None,
    outcome: AsFitted = None,
    propensity: AsFitted = None,
) -> None:
    """Set a later randomized campaign's results beside the predictions, into UpliftChecks.

    Example: liftdb uplift check shop.duckdb spring --from june.csv --month 2025-06
    """
    columns = {"id": id, "treatment": treatment, "outcome": outcome, "propensity": propensity}
    show(db.uplift.check(name, source, month=month, date=date, control=control, **columns).drop(columns="Experiment"))


@command(uplift)
def drop(db: Warehouse, name: Name) -> None:
    """Remove an experiment with its models, scores, policy and checks, and give the space back.

    Example: liftdb uplift drop shop.duckdb spring
    """
    show(db.uplift.drop(name), "Removed")
