"""What the transactions hold that a setup does not read, and that may change what a purchase is."""

import logging

from liftdb.dialect.expressions import as_typed, shell_word
from liftdb.inputs.sources import Source
from liftdb.purchases.values import Value
from liftdb.sql import InputError, listing
from liftdb.store.session import Session
from liftdb.terms.setup import Setup

log = logging.getLogger(__name__)
FEW_VALUES, SHOWN_VALUES, SHOWN_NAMES = 30, 6, 20
FEWEST_ORDERS = 20  # With several lines.
REPEATING_SHARE = 0.5  # Of those orders.
FEW_PRICES = 0.25  # If two lines taken at random have one amount this often, the shop just has few prices.


def show_ignored_columns(session: Session, setup: Setup, table: Source) -> None:
    used = {setup.customer, setup.market}
    for option, text in {"--date": setup.date, "--category": setup.category, "--amount": setup.amount}.items():
        used.update(Value.read(session, table, text, option).columns if text else ())
    if not (unused := [column for column in table.columns if column not in used]):
        return
    in_where = Value.read(session, table, setup.where, "--where").columns if setup.where else []
    given = {"rows": table.sql, "setup": setup}
    [counts] = session.rows("scores/ignored.distinct_values", **given, columns=unused)
    few = [column for column, count in zip(unused, counts, strict=True) if count <= FEW_VALUES]
    for column in few:
        shares = session.rows("scores/ignored.shares", **given, column=column)
        shown = ", ".join(
            f"{'empty' if cell is None else repr(cell)} {share:.1%}" for cell, share in shares[:SHOWN_VALUES]
        )
        more = f" and {len(shares) - SHOWN_VALUES} more" if len(shares) > SHOWN_VALUES else ""
        lead = "After --where, %r" if column in in_where else "Not used: %r, which"
        log.info(f"{lead} holds %s%s.", column, shown, more)
    if others := [column for column in unused if column not in [*few, *in_where]]:
        log.info("Not used, with many values: %s.", listing(others, SHOWN_NAMES))
    if few and not setup.where:
        log.info(
            "Every row counts as a purchase. If some are not, such as cancelled orders, leave them out with --where. "
            "If some are in another currency, convert them with an expression in --amount."
        )


def refuse_order_totals(session: Session, setup: Setup, table: Source) -> None:
    """An amount that the user has worked out with an expression is taken as meant."""
    if not setup.amount or setup.amount_sql:
        return
    [(orders, repeating, by_chance)] = session.rows("scores/ignored.repeated_amounts", rows=table.sql, setup=setup)
    if orders >= FEWEST_ORDERS and repeating > REPEATING_SHARE * orders and by_chance < FEW_PRICES:
        raise InputError(
            f"{setup.amount!r} is the same on all the lines of {repeating / orders:.0%} of the orders that have "
            "several, so it looks like the order's total, which each line would count again. Give --amount each "
            "line's own amount, or leave --amount out. If the lines are copies, load each once. If each line really "
            f"cost that much, say so with --amount {shell_word(f'1 * {as_typed(session, setup.amount)}')}."
        )
