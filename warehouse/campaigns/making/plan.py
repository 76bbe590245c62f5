"""Make a list by choosing, for each customer, the offers that add the most profit."""

import logging
from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd
import pyarrow as pa

from liftdb.allocation import Offer, allocate, place_customers
from liftdb.campaigns.making.again import make_again
from liftdb.campaigns.making.eligible import draw_eligible, run_query, vet_spellings
from liftdb.campaigns.making.export import keep_file, match_rows
from liftdb.campaigns.making.freeze import freeze, kinds, with_scores
from liftdb.campaigns.making.offers import Terms, read_offers
from liftdb.campaigns.making.origin import experiments_read_by, set_read_by, vet_origin
from liftdb.campaigns.making.send import Rules, Send, choice_digest, open_send, reopen_send
from liftdb.campaigns.measuring.effects import Guesses, fit_effects, read_evidence
from liftdb.campaigns.stored import scored_categories, stored_lists
from liftdb.dialect.statements import prepare_query
from liftdb.inputs.sources import Data, Source
from liftdb.scores.public import current_period, find_set
from liftdb.sql import InputError, definition, listing
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.terms.costs import read_amount
from liftdb.udfs.plans.effects import OPTIMISM, Cell

log = logging.getLogger(__name__)
EVERY_SCORED_CUSTOMER = "select distinct CustomerId from CustomerScores order by CustomerId"
UNTESTED = (
    "its experiment has not scored them or tested nobody like them. To reach them, test a list that includes such "
    "customers, or give the offer no Experiment, so that plans learn its effect"
)


def plan_list(
    session: Session,
    name: str,
    given_offers: Data,
    query: str | None,
    budget: float | None,
    set_name: str | None,
    rules: Rules,
) -> None:
    query = query or EVERY_SCORED_CUSTOMER
    budget = None if budget is None else read_amount("--budget", budget)
    if stored := stored_lists(session).get(name):
        send = reopen_send(session, stored, "plan", set_name, rules)
        has_gains = session.value("campaigns/making/again.has_gains", name=name)
        terms = read_offers(session, given_offers, scored_categories(send.score_set, send.period), has_gains=has_gains)
        make_again(send, stored, query, _choice(terms, budget, rules))
        return
    prepared = prepare_query(session, query)
    send = _open_send(session, name, prepared, set_name, rules)

    rows = run_query(send.score_set, prepared)  # 1. The rows, and the offers.
    doubt = _vet_origin(session, prepared, rows)
    categories = scored_categories(send.score_set, send.period)
    terms = read_offers(session, given_offers, categories, has_gains=bool(rows.find("Gain")))
    offers = session.take(
        "offers", pa.Table.from_pylist([asdict(each) | {"number": n} for n, each in enumerate(terms)])
    )
    eligible = draw_eligible(send, rows)  # 2. Who is eligible, and 3. their draw.
    places = place_customers(session, eligible.drawn)
    effects = _known_effects(send, terms)
    choices = _value_choices(send, rows, places, offers, terms, effects)
    limits = [Offer(each.offer, each.category, each.min_customers, each.max_customers) for each in terms]
    most = rules.max_per_customer or 1
    plan = safe_plan = allocate(session, places, choices, limits, most, budget)  # 4. The choice.
    if rules.holdout and any(each.basis == "assumption" for each in terms):
        plan = allocate(
            session, places, session.view("campaigns/making/plan.hopeful", choices=choices), limits, most, budget
        )
    valued = session.keep("campaigns/making/plan.valued", choices=choices, plan=plan.chosen, safe_plan=safe_plan.chosen)
    chosen = session.keep("campaigns/making/plan.chosen", valued=valued, offers=offers)
    _require_contacts(session, choices, chosen)
    _warn_of_other_categories(session, rows, chosen)
    vet_spellings(session, eligible.given, eligible.asked, chosen)
    planned = session.keep(
        "campaigns/making/plan.planned", name=name, offers=offers, effects=effects, valued=valued, plan=plan
    )
    session.run("campaigns/making/plan.save_offers", planned=planned)
    price = None if budget is None else safe_plan.budget_price
    about = {"query": query, "is_foreign": False, "doubt": doubt, "budget": budget, "budget_price": price}
    freeze(send, with_scores(send, chosen), eligible, choice=_choice(terms, budget, rules), **about)  # 5. Frozen.
    keep_file(send, rows, match_rows(send, rows))  # 6. The file's rows.


def _choice(terms: Sequence[Terms], budget: float | None, rules: Rules) -> str:
    """The offers' order does not matter, nor does a field that they leave empty."""
    offers = [{key: value for key, value in asdict(each).items() if value is not None} for each in terms]
    return choice_digest(rules.max_per_customer, budget, sorted(offers, key=lambda each: each["offer"]))


def show_plan(session: Session, name: str) -> pd.DataFrame:
    with session.public_views():
        return session.frame("campaigns/lists.show_plan", name=name)


def _open_send(session: Session, name: str, query: str, set_name: str | None, rules: Rules) -> Send:
    score_set = set_read_by(session, query) if set_name is None else find_set(session, set_name)
    if not current_period(score_set):
        raise InputError("A plan needs current scores. Run `liftdb scores refresh` first.")
    if not score_set.target.if_bought:
        raise InputError(f"The set {score_set.name} scores lapses. A plan needs a purchase or spend set: give --set.")
    return open_send(name, "plan", score_set, rules)


def _vet_origin(session: Session, query: str, rows: Source) -> str | None:
    """Return any doubt about the experiments that say who is eligible. One in doubt may not give the gains."""
    experiments = experiments_read_by(session, query, rows)
    if experiments and not any(each.has_scored_ids for each in experiments):
        raise InputError("The query's CustomerIds are row numbers. Run `liftdb uplift score` with --id.")
    for each in experiments:
        if each.doubt and rows.find("Gain"):
            raise InputError(f"The query reads {each.name!r}, which is in doubt, so it can give no Gain. {each.doubt}")
    return vet_origin(experiments)


def _known_effects(send: Send, terms: Sequence[Terms]) -> Relation:
    """Return each offer's log ratio for each kind of customer, by its first guess and all the mailings so far."""
    session, day = send.score_set.session, send.window.first_day
    keys = [key for (key,) in session.rows("campaigns/measuring/effects.keys", names=[each.offer for each in terms])]
    guesses = {(key, each.category): each.increase for key, each in zip(keys, terms, strict=True)}
    given: Guesses = {offer: guess for offer, guess in guesses.items() if guess is not None}
    effects, rows = fit_effects(session, read_evidence(session), given), []
    month = 12 * day.year + day.month  # As effects.sql numbers them.
    optimism = OPTIMISM if send.rules.holdout else 0
    for number, (key, category) in enumerate(guesses):
        for kind in [*definition("campaigns/measuring/effects").KINDS, None]:
            mean, error = effects.estimate([Cell(key, category, kind, month)])
            about = {"number": number, "kind": kind, "is_tested": effects.is_tested(key)}
            rows.append(about | {"log_ratio": mean, "error": error, "hoped": mean + optimism * error})
    return session.take("effects", pa.Table.from_pylist(rows))


def _value_choices(
    send: Send, rows: Source, places: Relation, offers: Relation, terms: Sequence[Terms], effects: Relation
) -> Relation:
    """Return a view of every offer that a customer may get, with its gain and its spend."""
    session = send.score_set.session
    columns = {name: rows.find(name) for name in ("CustomerId", "Offer", "Gain", "Contact")}
    if columns["Gain"]:
        rows.require_numbers(session, ["Gain"])
    asked = session.keep("campaigns/making/plan.asked", rows=rows.sql, columns=columns, places=places, offers=offers)
    if columns["Offer"] and (unknown := session.rows("campaigns/making/plan.unknown_offers", asked=asked)):
        raise InputError(
            f"The query's Offer {unknown[0][0]!r} is none of the offers: {listing(each.offer for each in terms)}."
        )
    if columns["Gain"] and (customer := session.value("campaigns/making/plan.two_gains", asked=asked)):
        raise InputError(f"The query gives {customer!r} two Gains for one offer. Add an Offer column, or keep one row.")
    choices = session.view(
        "campaigns/making/plan.choices",
        asked=asked,
        offers=offers,
        kinds=kinds(send),
        effects=effects,
        bases={each.basis for each in terms},
        by_offer=bool(columns["Offer"]),
        length=send.length,
    )
    reasons = {each.offer: UNTESTED if each.experiment else "they have no score that it can use" for each in terms}
    for offer, count in session.rows("campaigns/making/plan.unscored", asked=asked, choices=choices, offers=offers):
        log.info("%s customers are not eligible for %r, since %s.", f"{count:,}", offer, reasons[offer])
    return choices


def _require_contacts(session: Session, choices: Relation, chosen: Relation) -> None:
    if session.value("campaigns/making/plan.contacts", rows=chosen):
        return
    if not session.value("campaigns/making/plan.contacts", rows=choices):
        raise InputError("The plan would be empty: no customer of the query is left who could get any of the offers.")
    raise InputError(
        "The plan would be empty: within the budget and the limits, no offer is expected to add profit for any "
        "eligible customer. Check the offers' Value, Discount and Cost, and their effects in OfferEffects."
    )


def _warn_of_other_categories(session: Session, rows: Source, chosen: Relation) -> None:
    """A list's query picks categories, and a plan's does not."""
    if not (category := rows.find("CategoryCode")) or rows.find("Offer"):
        return
    id = rows.column("CustomerId")
    if count := session.value("campaigns/making/plan.strays", rows=rows.sql, id=id, category=category, chosen=chosen):
        log.warning(
            "The query's CategoryCode limits no offer: a plan may give any offer to any customer of the query. So %s "
            "of the offers to send are in a category that the query did not give for that customer, and the file "
            "fills their other columns from another of that customer's rows. To say who may get which offer, select "
            "a column named Offer.",
            f"{count:,}",
        )
