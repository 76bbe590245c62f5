"""Lists: `db.list`."""

import datetime
import logging
import os
from collections.abc import Sequence
from pathlib import Path

from liftdb.campaigns.ids import read_ids
from liftdb.scores.engine import Engine
from liftdb.scores.months import Month, shift
from liftdb.scores.published import parquet_of, published_months
from liftdb.scores.refresh import check_months
from liftdb.scores.setup import stored_setup
from liftdb.sql import InputError, listing, render
from liftdb.store.export import check_target, export
from liftdb.store.session import Session, users_sql
from liftdb.store.sources import Data, Source
from liftdb.store.statements import prepare_query

log = logging.getLogger(__name__)
ROLES = {
    "category": "CategoryCode",
    "lift_score": "LiftScore",
    "uplift": "ExpectedUplift",
    "experiment": "Experiment",
    "arm": "Arm",
    "contact": "Contact",
}


def create(
    session: Session,
    name: str,
    query: str,
    *,
    suppress: Sequence[Data],
    max_per_customer: int | None,
    holdout: float,
    seed: int,
    output: str | os.PathLike[str] | None,
) -> None:
    if not name.strip():
        raise InputError("A list needs a name.")
    if not 0 <= holdout < 1:
        raise InputError(f"--holdout is a share from 0 up to 1, such as 0.1, not {holdout}.")
    if max_per_customer is not None and max_per_customer < 1:
        raise InputError("--max-per-customer must be at least 1.")
    if output:
        check_target(Path(output))
    month = max(published_months(session), default=datetime.datetime.now(datetime.UTC).date().replace(day=1))
    read_ids(session, suppress)
    is_foreign = _choose(session, query, month, most=max_per_customer, holdout=holdout, seed=seed)
    lists = dict(session.rows("campaigns/lists"))
    if name not in lists:
        if is_late := _is_over(session, month):
            log.warning("The list is for %s, which is over. Refresh first to measure a new contact.", f"{month:%Y-%m}")
        about = {"holdout": holdout, "seed": seed, "is_late": is_late, "is_foreign": is_foreign}
        session.run("campaigns/save", name=name, month=month, query=query, **about)
        session.run("campaigns/results", month=month, files=parquet_of(session, month))
    elif lists[name] != month or session.value("campaigns/differs", name=name):
        raise InputError(f"The list {name!r} is frozen with other members. Choose another name, or drop it.")
    if output:
        export(session.con.sql(render("campaigns/export")).to_arrow_reader(100_000), Path(output))


def list_month(session: Session, name: str) -> Month:
    if name not in (lists := dict(session.rows("campaigns/lists"))):
        raise InputError(f"There is no list {name!r}. Found: {listing(lists)}.")
    return lists[name]


def take_in_outcomes(session: Session) -> None:
    """Check the published months whose data is whole, which renews their lists' results."""
    if (published := published_months(session)) and (setup := stored_setup(session)).kind != "scores":
        check_months(Engine(session, setup), before=shift(max(published), 1))


def _choose(session: Session, query: str, month: Month, **rules: object) -> bool:
    """Fill the scratch tables `query` and `members`. Return whether the scores know none of the members."""
    numbered = f"select *, row_number() over () as _row from ({prepare_query(session, query)})"
    with session.options(threads=1), users_sql():  # So a `top N` that ends inside a tie takes the same rows every time.
        session.con.execute(f"create or replace table _scratch.query as {numbered}")
    rows = Source("The query", "_scratch.query", session.columns("(select * exclude (_row) from _scratch.query)"), None)
    columns = {role: rows.find(column) for role, column in ROLES.items()}
    customer = rows.column("CustomerId")
    [(asked, kept, known, unscored)] = session.rows(
        "campaigns/members", customer=customer, month=month, **columns, **rules
    )
    if not kept:
        raise InputError(f"The list would be empty: the query gave {asked:,} rows, and none is left after suppression.")
    if unscored is not None and published_months(session):
        raise InputError(f"The category {unscored!r} is not scored in {month:%Y-%m}, so its outcomes would be unknown.")
    _check_suppression(session, customer)
    if known and not columns["category"]:
        log.warning("The query has no CategoryCode column, so buying any scored category will count as converting.")
    if 0 < known < kept:
        log.warning("%s rows have a customer who is not in CustomerScores. Check their ids.", f"{kept - known:,}")
    if kept < asked:
        reasons = "suppressed, repeated, over the limit or with Contact false"
        log.info("Left out %s of the query's %s rows: %s.", f"{asked - kept:,}", f"{asked:,}", reasons)
    return not known


def _check_suppression(session: Session, customer: str) -> None:
    [(ids, known, near)] = session.rows("campaigns/suppression", customer=customer)
    if near:
        raise InputError(
            f"The id to suppress {near[0]!r} is no customer's, but {near[1]!r} would be listed. "
            "Spell the ids as the warehouse does: a spreadsheet may have dropped their zeros."
        )
    if ids:
        level = logging.INFO if known else logging.WARNING
        log.log(level, "%s of the %s ids to suppress are known customers.", f"{known:,}", f"{ids:,}")


def _is_over(session: Session, month: Month) -> bool:
    """Return whether the month's outcomes are in already. Sources read in place are too big to ask."""
    if not (published := published_months(session).get(month)):
        return False
    if published.checked_volume or (setup := stored_setup(session)).kind == "scores" or session.setting("in_place"):
        return bool(published.checked_volume)
    feed = Engine(session, setup).feeds.get(month)
    return bool(feed and feed.is_complete)
