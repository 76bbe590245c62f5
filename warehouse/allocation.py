"""Decide who gets which offer. `uplift policy` and `list plan` both ask here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from liftdb.sql import InputError, render
from liftdb.store.relations import Relation
from liftdb.store.session import Session
from liftdb.udfs.plans import allocator
from liftdb.udfs.plans.choices import Problem
from liftdb.udfs.plans.limits import ImpossibleLimitsError
from liftdb.udfs.plans.programme import SolverError

BATCH_ROWS = 1_000_000
MOST_NAMED = 8  # Offers in one message.


@dataclass(frozen=True)
class Offer:
    name: str
    category: str = ""  # A customer gets one offer in a category at most.
    fewest: int | None = None  # Limits on the customers who are contacted with it.
    most: int | None = None


@dataclass(frozen=True)
class Plan:
    chosen: Relation  # place and number.
    offer_prices: Sequence[float]  # What one more customer would gain: above 0 at a maximum, below 0 at a minimum.
    budget_price: float  # What one more unit of budget would gain.


def place_customers(session: Session, customers: Relation) -> Relation:
    """Give rows of (customer_id, held_out) a `place`, from 0: the contacted first, by a hash of their id."""
    return session.keep("plans/allocation.places", customers=customers)


def allocate(
    session: Session, places: Relation, choices: Relation, offers: Sequence[Offer], most: int, budget: float | None
) -> Plan:
    """Return the plan that gains most. The limits are on the contacted, and the held out choose by the same rule.

    `choices` has a row for each offer that a customer may get: their `place`, the offer's `number` from 0, its
    `gain` net of cost, and its `spend`. Nobody gets more than `most`.
    """
    [(customers, contacted)] = session.rows("plans/allocation.sizes", places=places)
    gain, spend = np.full((customers, len(offers)), -np.inf), np.zeros((customers, len(offers)))
    for batch in session.con.sql(render("plans/allocation.choices", choices=choices)).to_arrow_reader(BATCH_ROWS):
        place, number, gains, spends = (column.to_numpy() for column in batch.columns)
        gain[place, number], spend[place, number] = gains, spends
    gain[:, [offer.most == 0 for offer in offers]] = -np.inf
    _require_enough(offers, np.isfinite(gain[:contacted]).sum(axis=0))
    problem = Problem(
        gain,
        spend,
        np.unique([offer.category for offer in offers], return_inverse=True)[1],
        most,
        np.array([*(offer.fewest or -math.inf for offer in offers), -math.inf]),
        np.array([*(offer.most or math.inf for offer in offers), math.inf if budget is None else budget], float),
    )
    try:
        found = allocator.allocate(problem, contacted)
    except ImpossibleLimitsError as error:
        raise InputError(_clash(offers, most, budget, error.prices)) from None
    except SolverError as error:
        raise InputError(
            "No plan was found, as happens when some gains or costs are billions of times the others. Check each "
            f"Value, Cost, Discount and Gain for a wrong unit. The solver said: {error}"
        ) from None
    place, number = np.nonzero(found.plan)
    chosen = session.take("chosen", pa.table({"place": place, "number": number}))
    return Plan(chosen, found.prices[:-1].tolist(), float(found.prices[-1]))


def _require_enough(offers: Sequence[Offer], eligible: np.ndarray) -> None:
    for offer, count in zip(offers, eligible, strict=True):
        if offer.fewest and offer.fewest > count:
            raise InputError(
                f"The offer {offer.name!r} has MinCustomers {offer.fewest:,}, but only {count:,} eligible customers "
                "are left to contact after the holdout. Lower MinCustomers or --holdout, or widen the query."
            )


def _clash(offers: Sequence[Offer], most: int, budget: float | None, prices: np.ndarray) -> str:
    blamed = [offer for offer, price in zip(offers, prices, strict=False) if price < 0]
    limits = [f"MinCustomers {offer.fewest:,} of {offer.name!r}" for offer in blamed[:MOST_NAMED]]
    if len(blamed) > MOST_NAMED:
        limits.append(f"that of {len(blamed) - MOST_NAMED} more offers")
    if prices[-1] > 0:
        limits.append(f"--budget {budget:,.10g}")
    elif len({offer.category for offer in blamed}) > most:
        limits.append(f"--max-per-customer {most}")
    else:
        limits.append("one offer for a customer in each category")
    return f"These limits cannot all hold for those who are contacted: {', '.join(limits)}. Loosen one of them."
