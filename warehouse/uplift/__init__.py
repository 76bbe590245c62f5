"""The uplift job: learn from a randomized campaign whose behaviour a contact changes, and decide whom to contact.

Each method imports its step when it is called, since only some of them need XGBoost.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import pandas as pd

from liftdb.sql import InputError
from liftdb.store import Store
from liftdb.store.session import Session
from liftdb.store.sources import Data, Source, open_source
from liftdb.uplift import campaign, experiment, policy


class History(Protocol):
    """What the warehouse knows of its customers from the other job. `liftdb.campaigns.features` supplies it."""

    def list_campaign(self, session: Session, experiment: str, name: str) -> tuple[Source, str, str, str, str]: ...

    def with_features(
        self, session: Session, experiment: str, rows: Source | None, id: str | None, as_of: object, *, fitting: bool
    ) -> tuple[Source, str]: ...


class Uplift:
    """The methods of `db.uplift`. Each is the command of the same name, and `source` is its `--from`."""

    def __init__(self, store: Store, history: History) -> None:
        self.store, self.history = store, history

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
        propensity: str | None = None,
        learner: str = "auto",
        compare: str | Sequence[str] = ("s", "t"),
        param: Mapping[str, Any] | None = None,
        calibrate: str | None = None,
        select_features: bool = False,
        holdout: float = 0.3,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Model each arm's effect, judge the model on held-out rows, and return the rows of UpliftVerdicts.

        The campaign is `source`, to which `as_of` joins the warehouse's features from before that day, or a `list`.
        This replaces any experiment of the same name, with its scores, policy and checks.
        """
        from liftdb.uplift.fit import Options, fit

        options = Options(learner, _several(compare), dict(param or {}), calibrate, select_features, holdout, seed)
        given = [value is not None for value in (source, treatment, control, outcome)]
        if any(given) or as_of or id if list else not all(given):
            raise InputError("Give --from, --treatment, --control and --outcome, or else --list alone.")
        with self.store.write("uplift fit", name) as session:
            if list:
                rows, id, treatment, control, outcome = self.history.list_campaign(session, name, list)
            else:
                rows = open_source(session, source)
                if as_of:
                    rows, id = self.history.with_features(session, name, rows, id, as_of, fitting=True)
            columns = {"treatment": str(treatment), "outcome": str(outcome)}
            roles = campaign.Roles.among(rows, id=id, propensity=propensity, **columns)
            fit(session, name, rows, roles, control, _several(exclude), options)
            return session.frame("uplift/result", view="UpliftVerdicts", name=name, order="Arm")

    def score(
        self, name: str, source: Data | None = None, *, id: str | None = None, as_of: str | None = None
    ) -> pd.DataFrame:
        """Replace the experiment's UpliftScores, renew its policy if it has one, and return a count by CustomerType.

        `as_of` joins the warehouse's features from before that day. With no source, it scores every customer.
        """
        from liftdb.uplift.score import score

        with self.store.write("uplift score", name) as session:
            fitted, rows = experiment.load(session, name), None if source is None else open_source(session, source)
            if as_of:
                id = id or (rows.find(fitted.roles.id) if rows else None)
                rows, id = self.history.with_features(session, name, rows, id, as_of, fitting=False)
            if rows is None:
                raise InputError("Give the customers with --from, or score all that the warehouse knows with --as-of.")
            score(session, fitted, rows, id)
            for terms in session.rows("uplift/policy_terms", name=name):
                policy.decide(session, name, *terms)
            return session.frame("uplift/score_summary", name=name)

    def policy(self, name: str, *, value: float, cost: float, budget: float | None = None) -> pd.DataFrame:
        """Fill TargetingPolicy and ContactList, and return the profit beside contacting everyone and no one."""
        with self.store.write("uplift policy", name) as session:
            policy.decide(session, experiment.load(session, name).name, value, cost, budget)
            return session.frame("uplift/policy_summary", name=name)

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
        propensity: str | None = None,
    ) -> pd.DataFrame:
        """Set a later randomized campaign's results beside the predictions, and return its rows of UpliftChecks.

        The campaign belongs to `month` (this month by default), or each row to the month of its `date` column.
        Its columns and its control are named as in the fit, unless named here.
        """
        from liftdb.uplift.check import check

        with self.store.write("uplift check", name) as session:
            fitted, rows = experiment.load(session, name), open_source(session, source)
            roles = campaign.Roles.among(
                rows,
                id=id or rows.find(fitted.roles.id),
                treatment=treatment or fitted.roles.treatment,
                outcome=outcome or fitted.roles.outcome,
                propensity=propensity or rows.find(fitted.roles.propensity),
            )
            months = check(session, fitted, rows, roles, fitted.control if control is None else control, month, date)
            return session.frame(
                "uplift/result", view="UpliftChecks", name=name, months=months, order="Arm, Month, Bin"
            )

    def drop(self, name: str) -> pd.DataFrame:
        """Remove an experiment with all that came of it, give the space back, and return the arms removed."""
        with self.store.write("uplift drop", name, compact=True) as session:
            arms = experiment.load(session, name).arms
            experiment.drop(session, name)
            return pd.DataFrame({"Experiment": name, "Arm": arms})


def _several(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
