"""Simulated shops for the value model. Most of them break its assumptions on purpose."""

import datetime
from dataclasses import dataclass

import numpy as np
import pandas as pd

CUTOFF = datetime.date(2024, 1, 1)


@dataclass(frozen=True)
class Shop:
    """Rates and hazards are per week. Spreads are standard deviations of logs."""

    customers: int = 6000
    rate: float = 0.08
    rate_spread: float = 1.0
    rate_shape: float | None = None  # Rates have this gamma distribution, and not a lognormal one.
    hazard: float = 0.012
    leaves_after_buying: float = 0  # The mean chance of it, as in the BG/NBD model.
    old_share: float = 0.4  # Of the customers, who were there before the data began.
    growth: float = 0  # Of the log of arrivals, a year.
    arrival_weeks: int | None = None  # Everyone arrives in so many weeks.
    season: float = 0
    basket_season: float = 0
    shocks: float = 0.03  # The whole shop's, each month.
    drift: float = 0  # Of each customer's rate. It fades over about a year.
    bursts: float = 0  # The same, fading over about a month.
    breaks: float = 0  # The hazard of taking a break.
    break_weeks: float = 20  # Its mean length.
    loyalty: float = 0  # How much the log of the hazard falls with that of the rate.
    basket_drift: float = 0
    basket_spread: float = 0.6
    order_spread: float = 0.6
    basket_on_rate: float = 0
    inflation: float = 0
    refunds: float = 0


SHOPS = {
    "plain": Shop(),
    "nobody leaves": Shop(hazard=0, old_share=1),
    "Pareto/NBD": Shop(rate_shape=0.7, hazard=0.02, old_share=0),
    "BG/NBD": Shop(rate_shape=0.7, hazard=0, leaves_after_buying=0.2, old_share=0),
    "one cohort": Shop(old_share=0, arrival_weeks=12, rate=0.04, hazard=0.03, drift=0.5),
    "growing": Shop(old_share=0, growth=1.2, hazard=0.025, inflation=0.08),
    "strong season": Shop(season=0.5, basket_season=0.15),
    "changing pace": Shop(drift=0.7, bursts=0.5),
    "grocer": Shop(customers=2500, rate=0.9, hazard=0.002, old_share=0.9, drift=0.5, bursts=0.3),
    "wholesaler": Shop(basket_spread=1.1, order_spread=0.9, basket_on_rate=0.3, drift=0.4, refunds=0.08),
    "loyal regulars": Shop(loyalty=0.8, hazard=0.02, basket_on_rate=0.3, drift=0.4, basket_drift=0.2, bursts=0.5),
    "breaks": Shop(rate=0.2, hazard=0.006, breaks=0.015, break_weeks=30),
    "grocer with breaks": Shop(customers=2500, rate=0.7, hazard=0.002, old_share=0.9, drift=0.4, breaks=0.012),
    "rare buyers": Shop(customers=15000, rate=0.015, old_share=0.2),
    "small": Shop(customers=600),
}


def simulate(shop, months_before, months_after, seed):
    """Return Id, Day and Amount, from so many months before CUTOFF to so many after it."""
    rng, count = np.random.default_rng(seed), shop.customers
    start = pd.Timestamp(CUTOFF) - pd.DateOffset(months=months_before)
    days = pd.date_range(start, pd.Timestamp(CUTOFF) + pd.DateOffset(months=months_after), inclusive="left")
    before = (pd.Timestamp(CUTOFF) - start).days
    arrivals = np.exp(shop.growth * np.arange(len(days)) / 365)
    if shop.arrival_weeks:
        arrivals[7 * shop.arrival_weeks :] = 0
    count = int(count * (shop.old_share + (1 - shop.old_share) * arrivals.sum() / arrivals[:before].sum()))
    arrives = rng.choice(len(days), count, p=arrivals / arrivals.sum())
    arrives[: int(shop.old_share * shop.customers)] = -1
    hazards = rng.gamma(0.7, shop.hazard / 0.7, count) * np.where(arrives < 0, 0.4, 1) + 1e-9
    quits = rng.beta(1, 1 / shop.leaves_after_buying - 1, count) if shop.leaves_after_buying else np.zeros(count)
    pace = rng.normal(size=count)
    leaves = arrives + 7 * rng.exponential(np.exp(shop.loyalty * pace) / hazards)
    rates = shop.rate / 7 * np.exp(shop.rate_spread * pace - shop.rate_spread**2 / 2)
    if shop.rate_shape:
        rates = rng.gamma(shop.rate_shape, shop.rate / 7 / shop.rate_shape, count)
    baskets = 40 * np.exp(shop.basket_spread * rng.normal(size=count) + shop.basket_on_rate * pace)
    angle = 2 * np.pi * (np.arange(12) - rng.integers(12)) / 12
    shape = np.cos(angle) + (angle == 0)
    month_numbers = (days.year - start.year) * 12 + days.month - start.month
    busy = np.exp(shop.season * shape[days.month - 1] + shop.shocks * rng.normal(size=len(days))[month_numbers])
    prices = np.exp(shop.basket_season * shape[days.month - 1] + shop.inflation * np.arange(len(days)) / 365)
    slow, fast, rows = rng.normal(size=count), rng.normal(size=count), []
    is_away = np.zeros(count, bool)
    for day in range(len(days)):
        if day % 7 == 0:
            slow = 0.98 * slow + np.sqrt(1 - 0.98**2) * rng.normal(size=count)
            fast = 0.8 * fast + 0.6 * rng.normal(size=count)
            now = rates * np.exp(shop.drift * slow + shop.bursts * fast - (shop.drift**2 + shop.bursts**2) / 2)
            is_away = (arrives < day) & (rng.random(count) < np.where(is_away, 1 - 1 / shop.break_weeks, shop.breaks))
        again = ~is_away & (arrives < day) & (day < leaves) & (rng.random(count) < now * busy[day])
        who = np.flatnonzero(again | (arrives == day))
        leaves[who[again[who] & (rng.random(len(who)) < quits[who])]] = day
        amounts = baskets[who] * prices[day]
        amounts *= np.exp(shop.basket_drift * slow[who] + shop.order_spread * rng.normal(size=len(who)))
        rows.append(np.column_stack([who, np.full(len(who), day), amounts.round(2)]))
    sales = np.concatenate(rows)
    refunds = sales[rng.random(len(sales)) < shop.refunds] * [1, 1, -1]
    refunds[:, 1] += rng.integers(1, 30, len(refunds))
    ids, day, amounts = np.concatenate([sales, refunds[refunds[:, 1] < len(days)]]).T
    return pd.DataFrame({"Id": ids.astype(int), "Day": days[day.astype(int)], "Amount": amounts})
