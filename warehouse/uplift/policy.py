"""Decide whom to contact."""

import logging

from liftdb.sql import InputError, literal
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.uplift.experiment import Experiment
from liftdb.uplift.terms import Terms

log = logging.getLogger(__name__)


def decide(session: Session, experiment: Experiment, terms: Terms) -> None:
    """Value the simple plans and the best targeted one, recommend one, and apply it to the scored customers."""
    name, is_clustered = experiment.name, experiment.assignment.cluster is not None
    session.run("uplift/offers.save_terms", name=name, terms=terms)
    tried = session.keep("uplift/offers.tried", experiment=experiment, terms=terms)
    scored = session.keep("uplift/offers.scored", experiment=experiment, terms=terms, session=session)
    if terms.column:
        _require_values(session, terms.column, tried, scored)
    population = session.value("uplift/offers.population", name=name, scored=scored)
    about = {"name": name, "tried": tried, "terms": terms, "population": population, "is_clustered": is_clustered}

    def rank(offers: object, *, costs_differ: bool = terms.common_cost is None) -> Relation:
        budget = None if terms.budget is None else terms.budget / max(population, 1)
        return session.keep("uplift/allocation", offers=offers, budget=budget, costs_differ=costs_differ)

    ranked = rank(tried)
    session.run("uplift/cutoffs", ranked=ranked, **about)
    parts = session.keep(
        "uplift/plans.parts", name=name, tried=tried, ranked=ranked, terms=terms, population=population
    )
    targeted = session.view("uplift/contacts.targeted", name=name, ranked=rank(scored))
    choice = {"targeted": targeted, "has_doubt": bool(experiment.doubt)}
    plans = session.keep("uplift/plans.choose", parts=parts, tried=tried, is_clustered=is_clustered, **choice)
    is_predicted = session.value("uplift/forecast.is_unlike", name=name, tried=tried, scored=scored, plans=plans)
    if is_predicted:
        plans = session.keep(
            "uplift/forecast.plans", plans=plans, scored=scored, terms=terms, population=population, **choice
        )
    sizes = {"ranked": ranked, "population": population}
    totals = session.view("uplift/totals", name=name, plans=plans, targeted=targeted, **sizes)
    session.run("uplift/advice", experiment=experiment, totals=totals, is_predicted=is_predicted, **sizes)

    [(policy, arm)] = session.rows("uplift/contacts.recommended", name=name)
    if policy in ("Everyone", "Random"):
        customers, contact = rank(f"(from {scored} where arm = {literal(arm)})", costs_differ=False), "is_affordable"
    else:
        customers, contact = targeted, "contact" if policy == "Targeted" else "false"
    if session.value("uplift/contacts.replace", name=name, ranked=customers, contact=contact) == 0:
        log.warning("No customers are scored yet, so ContactList is empty. `uplift score` will fill it.")
    if experiment.doubt:
        log.warning("These profits cannot be trusted, so ContactList contacts no one. %s", experiment.doubt)


def _require_values(session: Session, column: str, tried: Relation, scored: Relation) -> None:
    [(tried_without, scored_without, is_a_result)] = session.rows("uplift/offers.faults", tried=tried, scored=scored)
    if is_a_result:
        raise InputError(
            f"{column!r} is 0 or blank for nearly all who did not respond, so it is a result of the campaign. "
            "--value must be known before the contact. To count that amount, fit with it as the --outcome."
        )
    for count, whose, step in [(tried_without, "experiment's", "fit"), (scored_without, "scored", "score")]:
        if count:
            raise InputError(
                f"The policy's --value {column!r} is absent or blank for {count:,} of the {whose} customers. Give each "
                f"a number and {step} again, or give `uplift policy` one --value for all."
            )
