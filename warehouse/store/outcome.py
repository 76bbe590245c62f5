"""What happened to a customer, as a number."""

from dataclasses import dataclass

from liftdb.sql import InputError, ident
from liftdb.store.session import Session
from liftdb.store.sources import Source


@dataclass(frozen=True)
class Outcome:
    """A template reads its values with `lib.outcome(outcome.sql)`: yes is 1, no is 0 and a blank is NULL."""

    name: str
    sql: str
    is_amount: bool  # Otherwise it is yes or no.

    @classmethod
    def read(cls, session: Session, source: Source, given: str) -> "Outcome":
        """Find the outcome in a source and tell its type from all its rows. Refuse values that are neither."""
        column = source.column(given)
        source.require_numbers(session, [column])
        [(unreadable, is_amount)] = session.rows("store/outcome", rows=source.sql, outcome=ident(column))
        if unreadable is not None:
            raise InputError(
                f"The outcome {column!r} holds {unreadable!r}. It must be 0/1, true/false, yes/no or an amount."
            )
        return cls(column, ident(column), is_amount)
