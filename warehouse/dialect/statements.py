"""One statement of a user's: what it does, what it needs, and why it failed."""

import itertools
import json
import re
from typing import NamedTuple

import duckdb

from liftdb.dialect.tokens import span, split, tokenize
from liftdb.dialect.top import rewrite_top
from liftdb.sql import InputError
from liftdb.store.names import split_name
from liftdb.store.session import Session, explain, users_sql

QUERIES = {"SELECT", "EXPLAIN", "CALL", "PRAGMA"}
UDF_NAMES = re.compile(
    r"\b(predict_uplift|predict_score|predict_probability|explain_score|explain_uplift|lift_score)\"?\s*\(",
    re.IGNORECASE,
)
FRAME_PREFIX = "_liftdb_frame_"  # With its variable's name, the temporary table that holds a frame.
CURLY_QUOTES = re.compile("[‘’“”„]")


class Nature(NamedTuple):
    writes: bool
    has_result: bool


def nature_of(sql: str) -> Nature:
    """Return what one statement in DuckDB's own dialect does."""
    kind = duckdb.extract_statements(sql)[-1].type.name
    words = [token.word for token in tokenize(sql) if token.depth == 0]
    if kind == "MULTI" and words[0] not in {"create", "alter", "insert", "update", "delete"}:
        kind = "SELECT"  # A pivot, which first makes a temporary type.
    changes_rows = {"insert", "update", "delete", "merge", "create"}.intersection(words)
    reads = (
        (kind in QUERIES and not (kind == "EXPLAIN" and changes_rows))
        or kind in {"SET", "VARIABLE_SET", "EXPORT"}
        or (kind == "COPY" and "to" in words and "database" not in words)
        or (kind == "CREATE" and bool({"temp", "temporary"}.intersection(words[1:4:2])))
    )
    return Nature(writes=not reads, has_result=kind in QUERIES or "returning" in words)


def prepare_query(session: Session, query: str) -> str:
    """Return one query in DuckDB's own dialect, with the UDFs that it needs made ready."""
    statements = [rewrite_top(span(query, tokens)) for tokens in split(tokenize(query), ";")]
    try:
        natures = [nature_of(statement) for statement in statements]
    except duckdb.Error as error:
        raise InputError(explain_statement(query, error)) from error
    if natures != [Nature(writes=False, has_result=True)]:
        raise InputError("Give one query that only reads, such as `select top 500 * from CustomerScores ...`.")
    load_udfs(session, statements[0])
    return statements[0]


def files_read_by(sql: str) -> list[str]:
    """Return the quoted texts that may name a file to read: those after `from` or `join`, and functions' arguments."""
    names, tokens = [], tokenize(sql)
    for before, token in itertools.pairwise(tokens):
        is_argument = before.text in ("(", "[", ":=", "=>") or (before.text == "," and token.depth > 0)
        if (quote := token.text[0]) in "'\"" and (is_argument or before.word in ("from", "join")):
            names.append(token.text[1:-1].replace(quote * 2, quote))
    return names


class Scan(NamedTuple):
    """One reading of a stored table."""

    table: tuple[str, str]  # Its schema and its name.
    filters: list[str]  # What DuckDB knows to hold for every row that it uses.


def scans_behind(session: Session, query: str) -> list[Scan]:
    """Return each reading of a stored table that a query makes, through any views."""
    with users_sql():
        [(_, plan)] = session.con.execute(f"explain (format json) {query}").fetchall()
    scans, steps = [], json.loads(plan)
    while steps:
        steps += (step := steps.pop())["children"]
        about = step.get("extra_info", {})
        name, filters = about.get("Table", ""), about.get("Filters", [])
        if name.startswith("warehouse."):
            schema, table = split_name(name.removeprefix("warehouse."))
            scans.append(Scan((schema or "main", table), [filters] if isinstance(filters, str) else filters))
    return scans


def tables_behind(session: Session, query: str) -> set[tuple[str, str]]:
    """Return the schema and the name of each stored table that a query reads, through any views."""
    return {scan.table for scan in scans_behind(session, query)}


def load_udfs(session: Session, sql: str) -> None:
    """Load models and curves only if this statement, or a view of the user's, can need them."""
    used = {name.lower() for name in UDF_NAMES.findall(sql + " " + session.value("scripts/stored_sql"))}
    if used:
        from liftdb.store.models import load_curves, load_models

        if "lift_score" in used:
            load_curves(session)
        if used != {"lift_score"}:
            load_models(session)


def explain_statement(sql: str, error: Exception) -> str:
    """Return the error's message, or its cause if that is a curly quote, which DuckDB reads as a letter."""
    message = explain(error)
    unquoted = " ".join(token.text for token in tokenize(sql) if token.text[0] not in "'\"")
    code = sql if "unterminated" in message else unquoted
    if curly := CURLY_QUOTES.search(code):
        return f"This SQL has a curly quote ({curly[0]}), as pasted from a document. Retype each as ' or \"."
    if "list_forecast" in code.lower() and re.search("cannot contain subqueries|whole rows of scores", message):
        return (
            "list_forecast takes the name of whole rows of CustomerScores or ScoreHistory, as in: with leads as "
            f"(select * from CustomerScores ...) from list_forecast('leads'). {message}"
        )
    if found := re.search(rf'Referenced column "{FRAME_PREFIX}(\w+)"', message):
        name = "{{ " + found[1] + " }}"
        return f"The frame {found[1]!r} is a table, not a value. Write `in (from {name})`, or give one of its columns."
    if "{{" in code.replace(" ", "") and "Parser" in message:
        return message + "\nA query is a template only if it is given a --var."
    return message
