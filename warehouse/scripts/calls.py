"""`call workflow(name := value, ...)`: the API's methods as SQL statements."""

import datetime
import decimal
import inspect
import operator
from typing import Any

import pandas as pd

from liftdb.api import Warehouse
from liftdb.scripts.tokens import Token, span, split
from liftdb.sql import InputError, listing
from liftdb.store.session import Session

WORKFLOWS = {
    "load_table": "load",
    "setup_scores": "scores.setup",
    "refresh_scores": "scores.refresh",
    "backtest_scores": "scores.backtest",
    "standardize_scores": "scores.standardize",
    "rollback_scores": "scores.rollback",
    "exclude_month": "scores.exclude",
    "withdraw_month": "scores.withdraw",
    "drop_months": "scores.drop",
    "fit_scores": "scores.fit",
    "score_table": "scores.score",
    "check_scores": "check",
    "fit_uplift": "uplift.fit",
    "score_uplift": "uplift.score",
    "uplift_policy": "uplift.policy",
    "check_uplift": "uplift.check",
    "drop_uplift": "uplift.drop",
    "write_report": "report",
    "create_list": "list.create",
    "list_results": "list.results",
    "drop_list": "list.drop",
    "save_features": "features",
    "forget_customers": "forget",
}
READ_ONLY = {"write_report", "check_scores"}


def workflow_of(tokens: list[Token]) -> str | None:
    """Return the workflow that a statement calls. Any other `call` is DuckDB's."""
    return tokens[1].word if len(tokens) > 1 and tokens[0].word == "call" and tokens[1].word in WORKFLOWS else None


def call(db: Warehouse, session: Session, sql: str, tokens: list[Token]) -> pd.DataFrame:
    """Run the workflow. Each argument is a SQL expression, so it may be a subquery."""
    name = tokens[1].word
    if len(tokens) < 4 or tokens[2].text != "(" or [token.depth for token in tokens].count(0) != 4:
        raise InputError(f"Write it as `call {name}(name := value, ...);`. Is a bracket or a semicolon missing?")
    method = operator.attrgetter(WORKFLOWS[name])(db)
    signature = inspect.signature(method)
    positional, named = [], {}
    for argument in split(tokens[3:-1], ","):
        is_named = len(argument) > 2 and argument[1].text in (":=", "=>", "=")
        expression = argument[2:] if is_named else argument
        if is_named and argument[0].word == "query" and expression[0].text == "(":  # The query itself, unquoted.
            value = span(sql, expression[1:-1])
        else:
            value = session.con.execute(f"select {span(sql, expression)}").fetchall()[0][0]
        if is_named:
            key = argument[0].word.strip('"')
            named["source" if key == "from" else key] = value
        else:
            positional.append(value)
    try:
        given = signature.bind(*positional, **named).arguments
    except TypeError as error:
        raise InputError(f"{name}: {error}. It takes {listing(signature.parameters, 30)}.") from None
    return method(**{key: _convert(value, signature.parameters[key]) for key, value in given.items()})


def _convert(value: Any, parameter: inspect.Parameter) -> Any:
    """Give a value the type that the method expects. A --var is always text, whatever it stands for."""
    annotation = parameter.annotation
    kinds = (annotation.__name__ if annotation in (int, float, bool, str) else str(annotation)).split(" | ")
    if value is None:
        if parameter.default is parameter.empty:
            raise InputError(f"{parameter.name} is required, and cannot be NULL.")
        return parameter.default
    try:
        if "str" not in kinds and "bool" in kinds:
            return {"true": True, "false": False, "1": True, "0": False}[str(value).lower()]
        if "str" not in kinds and ("int" in kinds or "float" in kinds):
            return float(value) if "float" in kinds else int(str(value))
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{parameter.name} must be of type {kinds[0]}, not {value!r}.") from None
    if "Sequence[str]" in kinds[0] and "str" not in kinds:
        return [str(item) for item in (value if isinstance(value, list) else [value])]
    return str(value) if isinstance(value, datetime.date | decimal.Decimal | int) else value
