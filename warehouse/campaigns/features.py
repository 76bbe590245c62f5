"""The warehouse's own features as of a date, for uplift models."""

import datetime
import logging
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from liftdb.campaigns.ids import id_column
from liftdb.campaigns.members import list_month, take_in_outcomes
from liftdb.scores.engine import Engine
from liftdb.scores.setup import stored_setup
from liftdb.sql import InputError, ident, listing
from liftdb.store.schema import public_objects
from liftdb.store.session import Session
from liftdb.store.sources import Source, stored_source

log = logging.getLogger(__name__)
MOST_CATEGORIES = 12


def list_campaign(session: Session, experiment: str, name: str) -> tuple[Source, str, str, str, str]:
    """Return a list's customers with features from before its month, then the id, treatment, control and outcome."""
    month = list_month(session, name)
    take_in_outcomes(session)
    [(with_outcome, held_out, categories)] = session.rows("campaigns/campaign", name=name)
    if not held_out:
        raise InputError(f"The list {name!r} has no holdout, so it is no experiment.")
    if not with_outcome:
        raise InputError(f"The outcomes of {name!r} are not in yet. Load all the purchases of {month:%Y-%m} first.")
    rows = Source(f"list {name}", "_liftdb_campaign", session.columns("_liftdb_campaign"), None)
    rows, id = with_features(session, experiment, rows, "CustomerId", month, fitting=True, listed=categories)
    return rows, id, "Arm", "Holdout", "Converted"


def with_features(
    session: Session,
    experiment: str,
    rows: Source | None,
    id: str | None,
    as_of: object,
    *,
    fitting: bool,
    listed: Sequence[str] = (),
) -> tuple[Source, str]:
    """Return the rows, or every customer, with features from purchases before `as_of`, and the id column.

    The fit chooses the categories that get columns, and scoring uses the same.
    """
    chosen = session.setting("feature_categories") or {}
    chosen[experiment] = _compute(session, as_of, listed if fitting else chosen.get(experiment, ()), fill=fitting)
    if fitting:
        session.save_setting("feature_categories", chosen)
    features = Source(f"the features as of {as_of}", "_liftdb_features", session.columns("_liftdb_features"), None)
    if rows is None:
        return features, "CustomerId"
    if not (id := rows.column(id) if id else id_column(session, rows)):
        raise InputError(f"--as-of joins features by customer, so name the id column of {rows.name} with --id.")
    added = [column for column in features.columns if column != "CustomerId"]
    if clashing := [column for column in added if rows.find(column)]:
        log.warning("%s has its own %s, which are used as they are.", rows.name, listing(clashing))
    added = [column for column in added if column not in clashing]
    [(total, known)] = session.rows("campaigns/join_features", rows=rows.sql, id=id, columns=added)
    if not known:
        raise InputError(f"No {id} in {rows.name} bought anything before {as_of}. Are these the transactions' ids?")
    if known < total:
        log.info("%s of %s customers bought nothing before %s, so they have no features.", total - known, total, as_of)
    return Source(rows.name, "_liftdb_joined", session.columns("_liftdb_joined"), rows.table), id


def save_features(session: Session, table: str, as_of: str, replace: bool) -> pd.DataFrame:
    if table.casefold() in map(str.casefold, public_objects()):
        raise InputError(f"{table} is one of liftdb's own names. Choose another.")
    if stored_source(session, table) and not replace:
        raise InputError(f"{table} exists. Choose another name, or give --replace.")
    _compute(session, as_of, (), fill=True)
    session.con.execute(f"create or replace table {ident(table)} as from _liftdb_features")
    saved = Source(table, ident(table), session.columns(ident(table)), table)
    saved.note_id(session, "CustomerId")
    return pd.DataFrame(saved.columns.items(), columns=["Column", "Type"])


def _compute(session: Session, as_of: object, categories: Sequence[str], *, fill: bool) -> list[str]:
    """Fill `_liftdb_features`, and return its categories: those given and, with `fill`, the most bought."""
    setup = stored_setup(session)
    if setup.kind != "transactions":
        raise InputError("Features as of a date come from purchases. Run `liftdb scores setup --transactions` first.")
    text = str(as_of).removesuffix(" 00:00:00")
    try:
        day = datetime.date.fromisoformat(f"{text}-01" if len(text) == len("2025-06") else text)
    except ValueError:
        raise InputError(f"--as-of takes a date like 2025-06-01, not {as_of!r}.") from None
    engine = Engine(session, replace(setup, only=(), audience="all"))
    first, last = engine.feeds[min(engine.feeds)].first_day, engine.feeds[max(engine.feeds)].last_day
    if day <= first:
        raise InputError(f"There are no purchases before {day}: the first is on {first}.")
    if (day - last).days > 7:
        log.warning("The purchases stop on %s, so as of %s every customer looks idle.", last, day)
    engine.prepare(day)
    most_bought = [category for (category,) in session.rows("campaigns/top_categories", most=MOST_CATEGORIES)]
    by_name: dict[str, str] = {}  # Column names ignore letter case.
    for category in [*categories, *most_bought] if fill or not categories else categories:
        by_name.setdefault(category.casefold(), category)
    categories = list(by_name.values())[:MOST_CATEGORIES]
    session.run("campaigns/features", setup=setup, categories=categories)
    return categories
