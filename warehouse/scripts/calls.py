"""`call workflow(name := value, ...)`: the API's methods as SQL statements."""

import datetime
import decimal
import inspect
import logging
import operator
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Protocol

from liftdb.arguments import is_frame
from liftdb.dialect.tokens import Token, span, split
from liftdb.sql import InputError, ident, listing
from liftdb.store.session import Session
from liftdb.store.store import Store
from liftdb.workflow import WORKFLOWS, Argument, several

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


class Api(Protocol):
    """The object whose methods are the workflows."""

    store: Store


def workflow_of(tokens: list[Token]) -> str | None:
    """Return the workflow that a statement calls. Any other `call` is DuckDB's."""
    return tokens[1].word if len(tokens) > 1 and tokens[0].word == "call" and tokens[1].word in WORKFLOWS else None


def call(db: Api, session: Session, sql: str, tokens: list[Token], frames: Collection[str] = ()) -> "pd.DataFrame":
    """Run the workflow. Each argument is a SQL expression, so it may be a subquery, or name one of the `frames`."""
    name = tokens[1].word
    if len(tokens) < 4 or tokens[2].text != "(" or [token.depth for token in tokens].count(0) != 4:
        raise InputError(f"Write it as `call {name}(name := value, ...);`. Is a bracket or a semicolon missing?")
    method = operator.attrgetter(WORKFLOWS[name].command.replace(" ", "."))(db)
    signature = inspect.signature(method)
    positional, named = [], {}
    for argument in split(tokens[3:-1], ","):
        is_named = len(argument) > 2 and argument[1].text in (":=", "=>", "=")
        expression = argument[2:] if is_named else argument
        if is_named and argument[0].word == "query" and expression[0].text == "(":  # The query itself, unquoted.
            value = span(sql, expression[1:-1])
        elif span(sql, expression) in map(ident, frames):
            value = session.con.sql(f"from {span(sql, expression)}").to_arrow_table()
        else:
            value = session.con.execute(f"select {span(sql, expression)}").fetchall()[0][0]
        if is_named:
            key = argument[0].word.strip('"')
            if (key := "source" if key == "from" else key) in named:
                log.warning("%s takes one value and was given it again. Only the last counts.", key)
            named[key] = value
        else:
            positional.append(value)
    try:
        given = signature.bind(*positional, **named).arguments
    except TypeError as error:
        raise InputError(f"{name}: {error}. It takes {listing(signature.parameters, 30)}.") from None
    return method(**{key: _convert(value, WORKFLOWS[name].arguments[key]) for key, value in given.items()})


def _convert(value: Any, argument: Argument) -> Any:
    """SQL has no keyword for a default, and writes many names and days as numbers or dates."""
    if value is None:
        if argument.is_required:
            raise InputError(f"{argument.name} is required, and cannot be NULL.")
        return argument.default
    if argument.kind in (bool, int, float):  # The method reads these from text itself.
        return value
    has_named_items = isinstance(value, dict)  # A MAP or a STRUCT.
    if argument.kind is list and not has_named_items and not is_frame(value):
        return [str(item) for item in several(value)]
    return str(value) if isinstance(value, datetime.date | decimal.Decimal | int) else value
