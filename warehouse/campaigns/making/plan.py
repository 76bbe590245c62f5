"""Make a list by choosing, for each customer, the offers that add the most profit."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd
import pyarrow as pa

from liftdb.allocation import Offer, Plan, allocate, place_customers
from liftdb.campaigns.making.eligible import draw_eligible, run_query, vet_spellings
from liftdb.campaigns.making.freeze import freeze, with_scores, write_contacts
from liftdb.campaigns.making.offers import Terms, read_offers
from liftdb.campaigns.making.origin import set_read_by
from liftdb.campaigns.making.send import Rules, Send, open_send
from liftdb.campaigns.stored import scored_categories
from liftdb.dialect.statements import prepare_query
from liftdb.inputs.sources import Data, Source
from liftdb.outputs.files import check_target
from liftdb.scores.published import current_period
from liftdb.scores.sets import find_set
from liftdb.sql import InputError, listing, render
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.store.store import Store
from liftdb.terms.costs import read_amount

log = logging.getLogger(__name__)
EVERY_SCORED_CUSTOMER = "select distinct CustomerId from CustomerScores order by CustomerId"


def plan_list(
    store: Store,
    name: str,
    given_offers: Data,
    query: str | None,
    budget: float | None,
    set_name: str | None,
    rules: Rules,
    output: Path | None,
) -> None:
    if output:
        check_target(output)
    session, query = store.session, query or EVERY_SCORED_CUSTOMER
    budget = None if budget is None else read_amount("--budget", budget)
    send = _open_send(session, name, query, set_name, rules)

    rows = run_query(send.score_set, prepare_query(session, query))  # 1. The rows, and the offers.
    categories = scored_categories(send.score_set, send.period)
    terms = read_offers(session, given_offers, categories, has_gains=bool(rows.find("Gain")))
    offers = session.take(
        "offers", pa.Table.from_pylist([asdict(each) | {"number": n} for n, each in enumerate(terms)])
    )
    eligible = draw_eligible(send, rows)  # 2. Who is eligible, and 3. their draw.
    places = place_customers(session, eligible.drawn)
    with session.public_views(send.score_set.name):
        choices = _value_choices(send, rows, places, offers, terms)
        limits = [Offer(each.offer, each.category, each.min_customers, each.max_customers) for each in terms]
        plan = allocate(session, places, choices, limits, rules.max_per_customer or 1, budget)  # 4. The choice.
        chosen = session.keep("campaigns/making/plan.chosen", choices=choices, plan=plan.chosen, offers=offers)
    if not session.value("campaigns/making/plan.contacts", chosen=chosen):
        raise InputError(
            "The plan would be empty: within the budget and the limits, no offer is expected to add profit for any "
            "eligible customer. Check the offers' Value, Discount, Cost and effect."
        )
    vet_spellings(session, eligible, chosen)
    members = with_scores(send, chosen)
    if not send.repeats:
        _save_offers(session, name, offers, chosen, plan)
    price = None if budget is None else plan.budget_price
    freeze(send, members, eligible, query=query, is_foreign=False, budget=budget, budget_price=price)  # 5. Frozen.
    if output:  # 6. The file.
        shown = [rows.find(column) for column in ("CustomerId", "Offer", "CategoryCode")]
        others = [column for column in rows.columns if column not in shown]
        contacts = render("campaigns/making/plan.to_contact", rows=rows.sql, chosen=chosen, shown=shown, others=others)
        write_contacts(store, contacts, output)


def show_plan(session: Session, name: str) -> pd.DataFrame:
    with session.public_views():
        return session.frame("campaigns/lists.show_plan", name=name)


def _open_send(session: Session, name: str, query: str, set_name: str | None, rules: Rules) -> Send:
    score_set = set_read_by(session, prepare_query(session, query)) if set_name is None else find_set(session, set_name)
    if not current_period(score_set):
        raise InputError("A plan needs current scores. Run `liftdb scores refresh` first.")
    if not score_set.target.if_bought:
        raise InputError(f"The set {score_set.name} scores lapses. A plan needs a purchase or spend set: give --set.")
    return open_send(name, "plan", score_set, rules)


def _value_choices(send: Send, rows: Source, places: Relation, offers: Relation, terms: Sequence[Terms]) -> Relation:
    """Return a view of every offer that a customer may get, with its gain and its spend."""
    session = send.score_set.session
    columns = {name: rows.find(name) for name in ("CustomerId", "Offer", "Gain")}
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
        bases={each.basis for each in terms},
        by_offer=bool(columns["Offer"]),
        length=send.length,
    )
    for offer, count in session.rows("campaigns/making/plan.unscored", asked=asked, choices=choices, offers=offers):
        log.info("%s customers are not eligible for %r, since they have no score that it can use.", f"{count:,}", offer)
    return choices


def _save_offers(session: Session, name: str, offers: Relation, chosen: Relation, plan: Plan) -> None:
    session.run("campaigns/making/plan.save_offers", name=name, offers=offers, chosen=chosen, plan=plan)
