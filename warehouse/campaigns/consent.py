"""Keep the customer table's columns in CustomerScores as they were last loaded, since one may hold consent."""

import logging

from liftdb.dialect.statements import tables_behind
from liftdb.inputs.sources import find_stored
from liftdb.purchases.engine import Engine
from liftdb.purchases.people import read_customers
from liftdb.purchases.reading import named_table
from liftdb.scores.public import current_period, renew_customer_columns
from liftdb.sql import InputError
from liftdb.store.score_sets import ScoreSet, sets_in_use
from liftdb.store.session import Session, users_sql
from liftdb.terms.setup import stored_setup

log = logging.getLogger(__name__)


def follow_load(session: Session, table: str) -> None:
    """Renew the columns in each set whose customer table is the one just loaded, or a view of it."""
    loaded = find_stored(session, table)
    for score_set in sets_in_use(session):
        name = stored_setup(score_set).customers
        if not (loaded and name and (customers := find_stored(session, name))):
            continue
        if customers == loaded or (loaded.schema, loaded.name) in tables_behind(session, f"from {customers.sql}"):
            _renew(score_set, name)


def follow_merged_customers(session: Session) -> None:
    """A scored id whose own row is gone may now have its survivor's."""
    for score_set in sets_in_use(session):
        if name := stored_setup(score_set).customers:
            _renew(score_set, name)


def _renew(score_set: ScoreSet, name: str) -> None:
    if not (period := current_period(score_set)):
        return
    engine, setup = Engine(score_set.session), stored_setup(score_set)
    view = "CustomerScores" if score_set.is_default else f"{score_set.name}.CustomerScores"
    try:
        with users_sql():
            read_customers(engine, setup, like=engine.read(named_table(score_set.session, name)))
    except InputError as error:
        log.warning("%s still shows %s as it was before, so any consent there is out of date. %s", view, name, error)
        return
    before = score_set.session.value("campaigns/consent.unmatched", tables=score_set.tables, period=period)
    renew_customer_columns(score_set, period)
    log.info("%s now shows the newly loaded columns of %s.", view, name)
    if (
        after := score_set.session.value("campaigns/consent.unmatched", tables=score_set.tables, period=period)
    ) > before:
        log.warning(
            "%s of the customers in %s have no row in %s, up from %s, so their columns are NULL and any consent is "
            "unknown. Check that the file is whole, and that its ids kept their leading zeros.",
            f"{after:,}", view, name, f"{before:,}",
        )  # fmt: skip
