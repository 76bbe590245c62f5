"""Decide whom to contact. Offers and plans are relations of (customer, offer, gain, cost)."""

import logging
from typing import NamedTuple

from liftdb.sql import InputError, literal
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.uplift.allocation import allocate
from liftdb.uplift.experiment import Experiment, load
from liftdb.uplift.terms import Terms

log = logging.getLogger(__name__)

# The bar for TargetingPValue is far lower than the verdict's: a needless targeted plan is nearly the simple one.
EFFECTS_DIFFER = 0.2


class Counts(NamedTuple):
    training: int
    held_out: int
    scored: int
    population: int  # Whom the totals are for.


def decide(session: Session, experiment: Experiment, terms: Terms) -> None:
    """Value the simple plans and the best targeted one, recommend one, and apply it to the scored customers."""
    name = experiment.name
    session.run("uplift/offers.save_terms", name=name, terms=terms)
    tried = session.keep("uplift/offers.tried", experiment=experiment, terms=terms)
    scored = session.keep("uplift/offers.scored", experiment=experiment, terms=terms, session=session)
    if terms.column:
        _require_values(session, terms.column, tried, scored)
    counts = Counts(*session.rows("uplift/offers.counts", name=name, tried=tried, scored=scored)[0])
    allowances = session.keep("uplift/plans.allowances", tried=tried, is_clustered=bool(experiment.assignment.cluster))

    tried_ranked, scored_ranked = _rank_tried(session, tried, terms, counts), _rank(session, scored, terms.budget)
    curve = session.keep(
        "uplift/cutoffs.curve", tried=tried, ranked=tried_ranked, allowances=allowances, experiment=experiment
    )
    session.run("uplift/cutoffs.save", name=name, curve=curve, terms=terms, population=counts.population)
    least_gain = session.value("uplift/cutoffs.least_gain", curve=curve)

    def targeted(ranked: object) -> Relation:
        return session.view("uplift/ranking.targeted", ranked=ranked, least_gain=least_gain)

    simple, for_scored = (
        session.keep("uplift/plans.simple", terms=terms, population=counts.population),
        targeted(scored_ranked),
    )
    if counts.scored:
        sends = session.keep("uplift/totals.sends", simple=simple, targeted=for_scored, scale=1)
    else:
        for_held_out, scale = targeted(f"(from {tried_ranked} where held_out)"), counts.population / counts.held_out
        sends = session.keep("uplift/totals.sends", simple=simple, targeted=for_held_out, scale=scale)

    candidates = session.keep("uplift/plans.candidates", offers=tried, simple=simple, targeted=targeted(tried_ranked))
    plans = _choose(session, experiment, terms, candidates, tried, allowances, sends)
    is_predicted = session.value("uplift/forecast.is_unlike", name=name, tried=tried, scored=scored, plans=plans)
    if is_predicted:
        candidates = session.view("uplift/plans.candidates", offers=scored, simple=simple, targeted=for_scored)
        predicted = _value(session, candidates, session.view("uplift/valuer.predicted", scored=scored))
        plans = session.keep(
            "uplift/forecast.plans", plans=plans, predicted=predicted, has_doubt=bool(experiment.doubt)
        )

    totals = session.view("uplift/totals.totals", plans=plans, sends=sends, population=counts.population)
    about = {"tried": tried, "population": counts.population, "is_predicted": is_predicted}
    session.run("uplift/advice", experiment=experiment, totals=totals, **about)

    [(policy, arm)] = session.rows("uplift/plans.recommended", plans=plans)
    ranked, plan = scored_ranked, for_scored if policy == "Targeted" else None
    if arm:
        of_arm = f"(from {scored} where offer = {literal(arm)})"
        ranked = session.keep("uplift/ranking.ranked", offers=of_arm, plan=None, budget=terms.budget)
        plan = session.view("uplift/ranking.affordable", ranked=ranked)
    if session.value("uplift/contacts.replace", name=name, ranked=ranked, plan=plan) == 0:
        log.warning("No customers are scored yet, so ContactList is empty. `uplift score` will fill it.")
    if experiment.doubt:
        log.warning("These profits cannot be trusted, so ContactList contacts no one. %s", experiment.doubt)


def renew_policies(session: Session) -> None:
    """Decide every policy again on its stored terms, after a change in who may be contacted."""
    for (name,) in session.rows("uplift/contacts.with_policy"):
        experiment = load(session, name)
        if experiment.terms:
            with session.scope():
                decide(session, experiment, experiment.terms)
            log.info(
                "The policy of %r was worked out again, because the set of customers who may be contacted has changed.",
                name,
            )


def _rank(session: Session, offers: object, budget: float | None) -> Relation:
    """Return the customers of `offers` in order, those first to whom the budget is allocated."""
    plan = allocate(session, session.view("uplift/ranking.allowed", offers=offers), budget)
    return session.keep("uplift/ranking.ranked", offers=offers, plan=plan, budget=budget)


def _rank_tried(session: Session, tried: Relation, terms: Terms, counts: Counts) -> Relation:
    """Rank the training rows and the held-out ones apart, each with the same budget a head as the population."""

    def rank(condition: str, rows: int) -> Relation:
        budget = None if terms.budget is None else terms.budget * rows / max(counts.population, 1)
        return _rank(session, f"(from {tried} where {condition})", budget)

    parts = {"training": rank("not held_out", counts.training), "held_out": rank("held_out", counts.held_out)}
    return session.view("uplift/ranking.both", **parts)


def _value(session: Session, plans: Relation, evidence: Relation, judges: str = "true") -> Relation:
    return session.keep("uplift/valuer.value", plans=plans, evidence=evidence, judges=judges)


def _choose(
    session: Session,
    experiment: Experiment,
    terms: Terms,
    candidates: Relation,
    tried: Relation,
    allowances: Relation,
    sends: Relation,
) -> Relation:
    """Return each plan's measured profit, and which to follow.

    Only the held-out rows give the targeted plan's figure. The choice also uses the others, predicted out of fold.
    """
    evidence = session.keep("uplift/valuer.measured", tried=tried)
    valued = _value(session, candidates, evidence, judges="held_out")
    figures = session.keep("uplift/plans.figures", valued=valued, allowances=allowances, sends=sends)
    contrasts = session.view("uplift/plans.contrasts", candidates=candidates, figures=figures)
    p_value = experiment.targeting_p_value
    return session.keep(
        "uplift/plans.choose",
        figures=figures,
        gaps=_value(session, contrasts, evidence),
        allowances=allowances,
        effects_differ=p_value is not None and p_value < EFFECTS_DIFFER,
        may_pay_anyway=terms.column is not None or (terms.budget is not None and terms.common_cost is None),
        has_doubt=bool(experiment.doubt),
    )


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
