"""Set a score set up: find and vet the columns, store the settings, and say what a refresh will do."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, replace

import pandas as pd

from liftdb.dialect.expressions import shell_word
from liftdb.inputs.sources import Data, Source, open_source, parquet_source
from liftdb.purchases.values import Value, condition
from liftdb.scores.customer_column import require_same_customers, warn_if_none_return
from liftdb.scores.ignored import refuse_order_totals, show_ignored_columns
from liftdb.scores.only import chosen_categories
from liftdb.scores.publish import describe_size
from liftdb.scores.published import current_period
from liftdb.scores.run import Run, open_run
from liftdb.scores.sources.kinds import source_class
from liftdb.scores.sources.transactions import Transactions
from liftdb.sql import InputError, listing
from liftdb.store.score_sets import ScoreSet
from liftdb.store.session import Session
from liftdb.terms.setup import Setup, stored_setup

log = logging.getLogger(__name__)


def set_up(
    score_set: ScoreSet,
    asked: Setup,
    data: Data,
    customers: Data | None,
    features: Sequence[str],
    only: Sequence[Data],
    *,
    in_place: bool,
) -> pd.DataFrame:
    session, keep = score_set.session, parquet_source if in_place else open_source
    table = keep(session, data, keep_as=kept_name(score_set, asked.kind))
    people = None if customers is None else keep(session, customers, keep_as=kept_name(score_set, "customers"))
    counts_every_row = str(asked.where).strip().casefold() == "true"
    setup = resolve(session, replace(asked, where=None) if counts_every_row else asked, table, people, features)
    require_same_customers(score_set, setup, table)
    if not counts_every_row:
        _require_where_again(score_set, setup, table)
    save_setup(score_set, setup := replace(setup, only=chosen_categories(session, table, setup, only)))
    if in_place:
        source_class(setup).require_columns(session, setup, table)
        return pd.DataFrame(table.columns.items(), columns=["Column", "Type"])
    run = open_run(score_set)
    if isinstance(run.source, Transactions):
        warn_if_none_return(run.source.purchases)
        show_ignored_columns(session, setup, table)
        refuse_order_totals(session, setup, table)
    return _describe(run)


def _require_where_again(score_set: ScoreSet, setup: Setup, table: Source) -> None:
    """A setup that forgot its --where would count the rows that the last one left out, such as cancelled orders."""
    before = stored_setup(score_set) if score_set.is_set_up else None
    if before and before.where and setup.where is None and before.kind == setup.kind:
        raise InputError(
            f"This set reads only the rows that meet --where {shell_word(before.where)}, and this setup would count "
            f"every row of {table.name}. Give that --where again or, to count every row, give --where true."
        )


def kept_name(score_set: ScoreSet, role: str) -> str:
    """Return the table in which to keep a file. Each set has its own, so that setting one up changes no other."""
    return role if score_set.is_default else f"{score_set.name}_{role}"


def resolve(session: Session, asked: Setup, table: Source, customers: Source | None, features: Sequence[str]) -> Setup:
    """Return the settings with every column found and checked."""
    date = Value.read(
        session, table, asked.date or table.find(asked.every) or table.find("Period") or "Month", "--date"
    )
    amount = Value.read(session, table, asked.amount, "--amount") if asked.amount else None
    category = Value.read(session, table, asked.category, "--category") if asked.category else None
    setup = replace(
        asked,
        source=table.table,
        customer=table.column(asked.customer),
        date=date.name,
        date_sql=date.expression,
        category=category.name if category else None,
        category_sql=category.expression if category else None,
        amount=amount.name if amount else None,
        amount_sql=amount.expression if amount else None,
        where=None if asked.where is None else condition(session, table, asked.where),
    )
    table.note_id(session, setup.customer)
    if customers:
        customers_id = customers.find("CustomerId") or customers.column(asked.customer)
        customers.note_id(session, customers_id)
        setup = replace(setup, customers=customers.table, customers_id=customers_id)
    if asked.market and customers and not table.find(asked.market):
        setup = replace(setup, market=customers.column(asked.market), market_in_customers=True)
    elif asked.market:
        setup = replace(setup, market=table.column(asked.market))
    return source_class(setup).resolve(session, setup, table, customers, features)


def save_setup(score_set: ScoreSet, setup: Setup) -> None:
    """Store the settings, unless the periods already published could no longer be checked under them."""
    if (
        current_period(score_set)
        and (made_from := _basis(stored_setup(score_set))).casefold() != _basis(setup).casefold()
    ):
        raise InputError(
            f"The published scores were made {made_from}, and cannot be checked against anything else. "
            "Give these settings a --set of their own, or remove the scores with `liftdb scores drop`."
        )
    if setup.calendar != (score_set.every, score_set.week_start):
        score_set.save_setting("excluded_periods", [])
    score_set.save_setting("scores", asdict(setup))
    score_set.session.changes.set_up.add(score_set.name)


def _basis(setup: Setup) -> str:
    every = f"week from {setup.week_start.title()}" if setup.every == "week" else setup.every
    return f"from {setup.kind}, by {setup.category or 'no category'}, for {setup.target} every {every}"


def _describe(run: Run) -> pd.DataFrame:
    source, setup = run.source, run.setup
    candidates = source.candidates(period := source.next_period())
    if setup.only and not candidates.sizes:
        found = run.session.rows(
            "scores/sources/candidates.categories", rows=source.table.sql, value=setup.category_value
        )
        raise InputError(f"--only names no category of the data. Found: {listing(name for (name,) in found if name)}.")
    source.describe(candidates)
    source.advise(candidates)
    hint = " --only narrows that." if len(candidates.sizes) > 1 and not setup.only else ""
    log.info("A refresh will score %s: %s.%s", period, describe_size(candidates, setup), hint)
    periods = [
        (each.first_day.replace(day=1), feed.volume, feed.is_whole, each.first_day)
        for each, feed in source.feeds.items()
    ]
    return pd.DataFrame(periods, columns=["Month", "Rows", "IsComplete", "Period"])
