"""The warehouse's own features as of a date, for uplift models."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from liftdb.inputs.sources import Source, stored_source
from liftdb.purchases.engine import Engine
from liftdb.purchases.features import of_categories, sum_up
from liftdb.purchases.id_files import id_column
from liftdb.purchases.people import read_customers
from liftdb.purchases.purchases import Purchases
from liftdb.purchases.reading import named_table
from liftdb.sql import InputError, ident, listing
from liftdb.store.relations import Relation
from liftdb.store.schema import public_objects
from liftdb.store.score_sets import ScoreSet, sets_in_use
from liftdb.store.session import Session
from liftdb.terms.periods import parse_day
from liftdb.terms.setup import has_purchases, stored_setup

log = logging.getLogger(__name__)
MOST_CATEGORIES = 12
CATEGORIES, NAMES = "feature_categories", "feature_names"  # Settings: what each experiment's fit chose.
IDLE_DAYS = 7  # With no purchases for longer than this before the date, the data is taken to stop short.


@dataclass(frozen=True)
class Joined:
    rows: Source  # With the features.
    id: str
    everyone: Relation  # The features of every customer.
    names: dict[str, str]  # The name in `rows` of each of those columns.


def with_features(
    session: Session,
    experiment: str,
    rows: Source | None,
    id: str | None,
    as_of: object,
    *,
    fitting: bool,
    listed: Sequence[str] = (),
) -> Joined:
    """Return the rows, or every customer, with features from purchases before `as_of`.

    The fit chooses the categories that get columns, and scoring uses the same.
    """
    wanted = listed if fitting else _recorded(session, CATEGORIES, experiment) or ()
    wide, categories = _wide_features(_set_of_purchases(session), as_of, wanted, fill=fitting or not wanted)
    if fitting:
        _record(session, CATEGORIES, experiment, categories)
    features = as_source(session, f"the features as of {as_of}", wide)
    if rows is None:
        ids = session.view("uplift/history.ids", wide=wide)
        rows, id = as_source(session, features.name, ids), "CustomerId"
    if not (id := rows.column(id) if id else id_column(session, rows)):
        raise InputError(
            "--as-of adds facts about each customer's earlier purchases, so it must know who each row is. Name the "
            f"id column of {rows.name} with --id."
        )
    names = _names_beside(rows, features) if fitting else _names_as_fitted(session, experiment, rows, features)
    if fitting:
        _record(session, NAMES, experiment, names)
    displaced = list(filter(None, map(rows.find, names.values())))
    [(total, known)] = session.rows("uplift/history.matched", rows=rows.sql, id=id, wide=wide)
    if not known:
        raise InputError(f"No {id} in {rows.name} bought anything before {as_of}. Are these the transactions' ids?")
    if known < total:
        log.info(
            "%s of the %s customers bought nothing before %s, so the model knows nothing of their purchases.",
            total - known,
            total,
            as_of,
        )
    joined = session.view("uplift/history.joined", rows=rows.sql, id=id, wide=wide, names=names, displaced=displaced)
    return Joined(replace(rows, sql=joined.name, columns=session.columns(joined)), id, wide, names)


def forget_features(session: Session, experiment: str) -> None:
    """The experiment is dropped, or about to be fitted anew."""
    for setting in (CATEGORIES, NAMES):
        if experiment in (chosen := session.setting(setting) or {}):
            session.save_setting(setting, {name: value for name, value in chosen.items() if name != experiment})


def _record(session: Session, setting: str, experiment: str, value: object) -> None:
    session.save_setting(setting, (session.setting(setting) or {}) | {experiment: value})


def _recorded(session: Session, setting: str, experiment: str) -> Any:
    return (session.setting(setting) or {}).get(experiment)


def _names_beside(rows: Source, features: Source) -> dict[str, str]:
    """Return each feature's name. One that the user's table has taken, perhaps for its outcome, gets another."""
    names = {}
    for column in list(features.columns)[1:]:
        names[column] = column
        while rows.find(names[column]):
            names[column] = f"Past {names[column]}"
    if renamed := [name for column, name in names.items() if name != column]:
        log.info(
            "%s already has columns with the names of some that liftdb adds. liftdb's own are therefore called %s.",
            rows.name,
            listing(renamed),
        )
    return names


def _names_as_fitted(session: Session, experiment: str, rows: Source, features: Source) -> dict[str, str]:
    """Return the names that the model knows. If it was fitted without these features, the user's columns come first."""
    if fitted := _recorded(session, NAMES, experiment):
        return {column: name for column, name in fitted.items() if column in features.columns}
    return {column: column for column in list(features.columns)[1:] if not rows.find(column)}


def save_features(session: Session, table: str, as_of: str, replace: bool) -> pd.DataFrame:
    if table.casefold() in map(str.casefold, public_objects()):
        raise InputError(f"{table} is one of liftdb's own names. Choose another.")
    if stored_source(session, table) and not replace:
        raise InputError(f"{table} exists. Choose another name, or give --replace.")
    wide, _ = _wide_features(_set_of_purchases(session), as_of, (), fill=True)
    session.con.execute(f"create or replace table {ident(table)} as from {wide}")
    saved = Source(table, ident(table), session.columns(ident(table)), table)
    saved.note_id(session, "CustomerId")
    return pd.DataFrame(saved.columns.items(), columns=["Column", "Type"])


def _wide_features(
    score_set: ScoreSet, as_of: object, wanted: Sequence[str], *, fill: bool
) -> tuple[Relation, list[str]]:
    """Return one row per customer, and its categories: those wanted and, to `fill`, the most bought."""
    session, setup, day = score_set.session, stored_setup(score_set), parse_day(as_of, "--as-of")
    purchases = Purchases(engine := Engine(session), setup)
    first, last = purchases.calendar.first_day, purchases.calendar.last_day
    if day <= first:
        raise InputError(f"There are no purchases before {day}: the first is on {first}.")
    if (day - last).days > IDLE_DAYS:
        log.warning("The purchases stop on %s, so as of %s it looks as if nobody has bought lately.", last, day)
    features = sum_up(purchases, day, read_customers(engine, setup, like=purchases.rows))
    most_bought = session.rows(
        "uplift/history.most_bought", totals=features.totals, most=MOST_CATEGORIES if fill else 0
    )
    by_name: dict[str, str] = {}  # Column names ignore letter case.
    for category in [*wanted, *(category for (category,) in most_bought)]:
        by_name.setdefault(category.casefold(), category)
    chosen = list(by_name.values())[:MOST_CATEGORIES]
    wide = engine.collect(
        "uplift/history.wide",
        customers=engine.named(features.customers),
        categories=of_categories(purchases, features, only=chosen),
        pairs=features.pairs,
        chosen=chosen,
        people=setup.customers and engine.read(named_table(session, setup.customers)),
        setup=setup,
    )
    return wide, chosen


def _set_of_purchases(session: Session) -> ScoreSet:
    """Return the first set that is made from transactions."""
    for score_set in sets_in_use(session):
        if has_purchases(score_set):
            return score_set
    raise InputError("Features as of a date come from purchases. Run `liftdb scores setup --transactions` first.")


def as_source(session: Session, name: str, rows: Relation) -> Source:
    return Source(name, rows.name, session.columns(rows), None)
