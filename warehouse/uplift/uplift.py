"""Uplift: `db.uplift`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from liftdb.sql import InputError
from liftdb.workflow import Data, several, workflow

if TYPE_CHECKING:
    import pandas as pd

    from liftdb.store.session import Session
    from liftdb.store.store import Store
    from liftdb.terms.assignment import Assignment
    from liftdb.uplift.history import Joined


# It takes a session, the experiment's name, a list's name and any --arm.
# It returns the rows, the assignment and the outcome.
ReadList = Callable[["Session", str, str, Sequence[str]], tuple["Joined", "Assignment", str]]


class Uplift:
    """The methods of `db.uplift`. Each is the command of the same name, and `source` is its `--from`."""

    def __init__(self, store: "Store", read_list: ReadList) -> None:
        self.store, self.read_list = store, read_list

    @workflow("uplift fit", call="fit_uplift", subject="{name}")
    def fit(
        self,
        name: str,
        source: Data | None = None,
        *,
        treatment: str | None = None,
        control: object = None,
        outcome: str | None = None,
        list: str | None = None,
        as_of: str | None = None,
        id: str | None = None,
        exclude: str | Sequence[str] = (),
        propensity: str | float | None = None,
        strata: str | None = None,
        cluster: str | None = None,
        learner: str = "auto",
        compare: str | Sequence[str] = ("s", "t"),
        param: Mapping[str, Any] | None = None,
        calibrate: str | None = None,
        select_features: bool = False,
        holdout: float = 0.3,
        seed: int = 0,
        also: str | Sequence[str] = (),
        observational: bool = False,
        arm: str | Sequence[str] = (),
        keep: str | Sequence[str] = (),
    ) -> "pd.DataFrame":
        """Model each arm's effect, judge that on held-out rows, refit on all, and return the rows of UpliftVerdicts.

        The campaign is `source`, to which `as_of` joins the warehouse's features from before that day, or a `list`.
        This replaces any experiment of the same name, with its scores, policy and checks.

        Args:
            name (NAME): The experiment's name.
            source (SOURCE): A table, a view or a file, with one row per customer.
            treatment (COL): The arm that each customer got.
            control (VALUE): The arm that got no contact.
            outcome (COL): 0/1, true/false, yes/no or an amount. Or an expression, such as "bought = 1".
            list (LIST): In place of those four: a list with a holdout.
            as_of (YYYY-MM-DD): Join features from the purchases before this day.
            id (COL): The customer's id.
            exclude (COL): Not a feature. Repeatable.
            propensity (COL): Each customer's known chance of being treated. Or the planned share, such as 0.5.
            strata (COL): Groups that each had their own split between the arms, such as send waves.
            cluster (COL): Groups that were assigned whole, such as stores, or customers with several rows.
            learner (LEARNER): auto, s, t, x, dr, r or transformed.
            compare (LEARNER): Judge this one too. Repeatable.
            param (KEY=VALUE): An XGBoost parameter. Repeatable.
            calibrate (sigmoid|isotonic): Calibrate each arm's probabilities.
            select_features: Drop features that do not help.
            holdout (SHARE): The share of rows kept for judging the model.
            seed (N): Decides the split and the trees.
            also (COL): A further outcome to measure, such as spend, which is then no feature. Repeatable.
            observational: Nobody randomized: estimate each customer's chance of contact from the features.
            arm (VALUE): A treated arm to keep. Repeatable. By default all are, and a very small one is in no plan.
            keep (COL): A feature that was known before the contact, though some values settle the outcome. Repeatable.
        """
        from liftdb.inputs.sources import open_source
        from liftdb.terms.assignment import Assignment
        from liftdb.uplift import history
        from liftdb.uplift.arms import unplanned_arms
        from liftdb.uplift.campaign import read_campaign
        from liftdb.uplift.fit import fit
        from liftdb.uplift.options import Options

        options = Options(
            learner, several(compare), dict(param or {}), calibrate, select_features, holdout, seed, several(keep)
        )
        given = [value is not None for value in (source, treatment, control, outcome)]
        is_list_alone = list and not (any(given) or as_of or id)
        is_whole_campaign = all(given) and not list
        if not is_list_alone and not is_whole_campaign:
            raise InputError("Give --from, --treatment, --control and --outcome, or else --list alone.")
        session = self.store.session
        history.forget_features(session, name)
        joined: Joined | None
        if list:
            joined, assignment, outcome = self.read_list(session, name, list, several(arm))
            if observational:
                raise InputError("This list's holdout was drawn at random, so leave out --observational.")
        else:
            rows, assignment = open_source(session, source), Assignment(str(treatment), str(control))
            joined = history.with_features(session, name, rows, id, as_of, fitting=True) if as_of else None
        if joined:
            rows, id = joined.rows, joined.id
        assignment = replace(assignment, strata=strata, cluster=cluster, observational=observational)
        assignment = assignment.with_chance(rows, propensity)
        campaign = read_campaign(session, rows, id, assignment, str(outcome), also=several(also), arms=several(arm))
        unplanned = [] if several(arm) else unplanned_arms(campaign.arms)
        fit(session, name, campaign, several(exclude), options, unplanned, joined)
        with session.public_views():
            return session.frame("uplift/result", view="UpliftVerdicts", name=name, order="Arm")

    @workflow("uplift score", call="score_uplift", subject="{name}")
    def score(
        self, name: str, source: Data | None = None, *, id: str | None = None, as_of: str | None = None
    ) -> "pd.DataFrame":
        """Replace the experiment's UpliftScores, renew its policy if it has one, and return a count by CustomerType.

        Args:
            name (NAME): The experiment's name.
            source (SOURCE): A table, a view or a file, with one row per customer.
            id (COL): The customer's id.
            as_of (YYYY-MM-DD): Join features from the purchases before this day. With no source, score every customer.
        """
        from liftdb.inputs.sources import open_source
        from liftdb.uplift import experiment, history, policy
        from liftdb.uplift.score import score

        session = self.store.session
        fitted = experiment.load(session, name)
        rows = None if source is None else open_source(session, source)
        if as_of:
            id = id or (rows.find(fitted.id) if rows else None)
            joined = history.with_features(session, name, rows, id, as_of, fitting=False)
            rows, id = joined.rows, joined.id
        if rows is None:
            raise InputError("Give the customers with --from, or score all that the warehouse knows with --as-of.")
        score(session, fitted, rows, id)
        if fitted.terms:
            policy.decide(session, fitted, fitted.terms)
        return session.frame("uplift/score.summary", name=name)

    @workflow("uplift policy", call="uplift_policy", subject="{name}")
    def policy(
        self,
        name: str,
        *,
        value: float | str,
        cost: float | str | Sequence[float | str] | Mapping[str, float],
        budget: float | None = None,
    ) -> "pd.DataFrame":
        """Fill PolicyComparison, TargetingPolicy and ContactList, and return targeting beside everyone and no one.

        Args:
            name (NAME): The experiment's name.
            value (NUMBER|COL): The worth of one conversion, or of one unit of an amount. Or a column that gives it.
            cost ([ARM=]NUMBER): The cost of one contact, in every arm or in the one named. Repeatable.
            budget (NUMBER): The most to spend on contacts.
        """
        from liftdb.uplift import experiment, policy
        from liftdb.uplift.terms import read_terms

        session = self.store.session
        fitted = experiment.load(session, name)
        policy.decide(
            session, fitted, read_terms(session, fitted.arms, fitted.unplanned, fitted.amounts, value, cost, budget)
        )
        with session.public_views():
            return session.frame("uplift/contacts.summary", name=name)

    @workflow("uplift check", call="check_uplift", subject="{name}")
    def check(
        self,
        name: str,
        source: Data,
        *,
        month: str | None = None,
        date: str | None = None,
        id: str | None = None,
        treatment: str | None = None,
        control: object = None,
        outcome: str | None = None,
        propensity: str | float | None = None,
        strata: str | None = None,
        cluster: str | None = None,
        exclude: str | Sequence[str] = (),
        arm: str | Sequence[str] = (),
    ) -> "pd.DataFrame":
        """Set a later randomized campaign's results beside the predictions, and return its rows of UpliftChecks.

        Args:
            name (NAME): The experiment's name.
            source (SOURCE): A table, a view or a file, with one row per customer.
            month (YYYY-MM): The campaign's month. By default, this one.
            date (COL): Each row's date, in place of a month.
            id (COL): As in the fit, unless given.
            treatment (COL): As in the fit, unless given.
            control (VALUE): As in the fit, unless given.
            outcome (COL): As in the fit, unless given.
            propensity (COL): As in the fit, unless given. Or this campaign's planned share.
            strata (COL): As in the fit, unless given.
            cluster (COL): As in the fit, unless given.
            exclude (COL): Recorded after the contact, so no cause for doubt. Repeatable.
            arm (VALUE): A treated arm to check. Repeatable. By default all are.
        """
        from liftdb.inputs.sources import open_source
        from liftdb.terms.assignment import Assignment
        from liftdb.uplift import experiment
        from liftdb.uplift.campaign import read_campaign
        from liftdb.uplift.check import check

        session = self.store.session
        fitted, rows = experiment.load(session, name), open_source(session, source)
        assignment = Assignment(
            treatment=treatment or fitted.assignment.treatment,
            control=fitted.assignment.control if control is None else str(control),
            propensity=rows.find(fitted.assignment.propensity),
            strata=strata or rows.find(fitted.assignment.strata),
            cluster=cluster or rows.find(fitted.assignment.cluster),
        ).with_chance(rows, propensity)
        id, outcome = id or rows.find(fitted.id), outcome or fitted.outcome
        later = read_campaign(session, rows, id, assignment, outcome, date, arms=several(arm))
        months = check(session, fitted, later, month, date, several(exclude))
        with session.public_views():
            return session.frame(
                "uplift/result", view="UpliftChecks", name=name, months=months, order="Arm, Month, Bin"
            )

    @workflow("uplift drop", call="drop_uplift", subject="{name}", compact=True)
    def drop(self, name: str) -> "pd.DataFrame":
        """Remove an experiment with all that came of it, give the space back, and return the arms removed.

        Args:
            name (NAME): The experiment's name.
        """
        import pandas as pd

        from liftdb.uplift import experiment, history

        session = self.store.session
        arms = experiment.load(session, name).arms
        experiment.drop(session, name)
        history.forget_features(session, name)
        return pd.DataFrame({"Experiment": name, "Arm": arms})
