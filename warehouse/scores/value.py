"""What each customer is worth over the next year, and whether earlier values held."""

import datetime
import logging
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from liftdb.purchases.calendar import Span
from liftdb.purchases.engine import Parts
from liftdb.purchases.purchases import Purchases
from liftdb.scores.published import current_period, excluded_periods
from liftdb.scores.run import Run
from liftdb.scores.sources.transactions import Transactions
from liftdb.terms.periods import DAY, Period
from liftdb.udfs.value.history import History, Records
from liftdb.udfs.value.model import ValueModel, WeeklyBaskets, fit_value, shortfall
from liftdb.udfs.value.season import MONTHS

log = logging.getLogger(__name__)
FEWEST_WEEKS = 17  # Before that, too few customers have had the time to show that they left.
MOST_RECENT_WEEKS = 13  # The recent weeks are a third of the history, up to this.
SAMPLE = 20_000  # The customers that the model is fitted on.


@dataclass(frozen=True)
class Past:
    """The weeks before a cut-off."""

    first_day: datetime.date  # Any purchases before it have mistyped dates.
    cutoff: datetime.date

    @property
    def weeks(self) -> int:
        return (self.cutoff - self.first_day).days // 7

    @property
    def recent_weeks(self) -> int:
        return min(self.weeks // 3, MOST_RECENT_WEEKS)


@dataclass(frozen=True)
class Valued:
    rows: Parts  # customer, digest, first_purchase, past_spend, expected_spend and return_chance.
    shares: np.ndarray  # By tenth and month: how much of the tenth's value falls in that month.


def publish_values(run: Run, period: Period, customers: Parts) -> None:
    """Value the customers as the period starts, if this is the set that does so."""
    if not (purchases := _purchases_to_value(run)):
        return
    session, valued = run.session, value_customers(purchases, customers, period, excluded_periods(run.score_set))
    reason = f"No customer is valued in {period}. {valued}" if isinstance(valued, str) else None
    settings = {"why_no_values": reason} if period == current_period(run.score_set) else {}
    for name, setting in (settings | {"valuing_set": run.score_set.name}).items():
        if session.setting(name) != setting:
            session.save_setting(name, setting)
    if isinstance(valued, str):
        log.info("%s", reason)
        return
    given = {"values": run.backend.in_warehouse(valued.rows), "shares": valued.shares.round(8).ravel().tolist()}
    with run.backend.in_bulk():
        session.run("value/publish.save", tables=run.score_set.tables, period=period, months=MONTHS, **given)
    for id, share in session.rows("value/publish.giants", tables=run.score_set.tables, period=period):
        log.warning(
            "The customer %r has %.0f%% of the value of all customers. If one of their amounts is mistyped, correct "
            "it and refresh again, since every total of the values is wrong until then.", id, 100 * share
        )  # fmt: skip


def value_customers(
    purchases: Purchases, customers: Parts, period: Period, excluded: Collection[Period], months: int = MONTHS
) -> Valued | str:
    """Return what the customers, who have a digest each, are worth over so many months, or else why nobody can say."""
    engine, sales = purchases.engine, purchases.sales
    past = Past(purchases.calendar.first_day, period.first_day)
    if past.weeks < FEWEST_WEEKS:
        return f"Values need {FEWEST_WEEKS} weeks of purchases, and there are {past.weeks}."
    histories = engine.keep(
        "value/histories.histories", sales=sales.rows, days=sales.days, customers=customers, span=past
    )
    sample = engine.fetch("value/histories.sample", histories=histories, most=SAMPLE).sort_by("digest")[:SAMPLE]
    history = History.read(sample, past.weeks, past.recent_weeks)
    if reason := shortfall(history):
        return reason
    weekly = engine.fetch(
        "value/histories.weekly", sales=sales.rows, histories=histories, last_digest=sample["digest"][-1], span=past
    )
    baskets = WeeklyBaskets(*(np.bincount(weekly["week"], weekly[name], past.weeks) for name in ("total", "squares")))
    starts = [pd.Timestamp(past.cutoff) + pd.DateOffset(months=month) for month in range(MONTHS + 1)]
    coming_weeks = np.diff([start.toordinal() for start in starts]) / 7
    records = history.records
    if len(sample) == SAMPLE:
        records = Records(engine.fetch("value/histories.records", histories=histories)["record"].to_numpy())
    records, _ = records.distinct()
    model = fit_value(history, baskets, _usual_weeks(purchases, period, past, excluded), coming_weeks, records)
    rows = engine.view("value/publish.values", histories=histories, model=model, months=months)
    return Valued(rows, _shares(model, history, months))


def _usual_weeks(purchases: Purchases, period: Period, past: Past, excluded: Collection[Period]) -> np.ndarray:
    """Return whether each week, newest first, lies in periods that are whole, have no hole, and are not excluded."""
    calendar = purchases.calendar
    odd = {*excluded, *(each for hole in calendar.holes for each in calendar.periods_of(hole))}
    usual = {each for each, feed in calendar.feeds.items() if feed.is_whole and each not in odd}
    ends = (past.cutoff - (7 * week + 1) * DAY for week in range(past.weeks))
    return np.array([{period.on(end), period.on(end - 6 * DAY)} <= usual for end in ends])


def _shares(model: ValueModel, sample: History, months: int) -> np.ndarray:
    by_month, _ = model.value(sample, months)
    tenths = np.array_split(np.argsort(-by_month.sum(axis=0), kind="stable"), 10)
    sums = np.array([by_month[:, tenth].sum(axis=1) for tenth in tenths]) + 1e-300  # A tenth may be worth nothing.
    return sums / sums.sum(axis=1, keepdims=True)


def check_values(run: Run) -> None:
    """Count what the valued customers spent in each month that has passed since, or whose sales have changed.

    A month that meets an excluded period is not counted.
    """
    if not (purchases := _purchases_to_value(run)):
        return
    session, calendar = run.session, purchases.calendar
    given = {"days": purchases.sales.days, "merges": session.setting("map_changes") or 0}
    excluded = sorted(excluded_periods(run.score_set))
    for period in excluded:
        session.run("value/checks.uncount", tables=run.score_set.tables, period=period)
    due = session.rows("value/checks.due", tables=run.score_set.tables, **given)
    if months := [
        (first, last, stamp)
        for first, last, stamp in due
        if calendar.covers(span := Span(first, (last - first).days + 1)) and not any(map(span.meets, excluded))
    ]:
        spent = run.backend.view("value/checks.spent", sales=purchases.sales.rows, months=months)
        session.run("value/checks.save", score_set=run.score_set, months=months, spent=run.backend.in_warehouse(spent))


def _purchases_to_value(run: Run) -> Purchases | None:
    is_valuing = run.score_set == run.score_set.valuing_set
    return run.source.purchases if is_valuing and isinstance(run.source, Transactions) else None
