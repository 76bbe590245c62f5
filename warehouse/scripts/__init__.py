"""Run a user's SQL: `top N`, `call`, variables and the UDFs. A script succeeds whole or changes nothing."""

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import duckdb

from liftdb.api import Warehouse
from liftdb.scripts.calls import READ_ONLY, WORKFLOWS, call, workflow_of
from liftdb.scripts.templating import render_script
from liftdb.scripts.tokens import Token, span, split, tokenize
from liftdb.scripts.top import rewrite_top
from liftdb.sql import InputError
from liftdb.store.session import Session, explain

QUERIES = {"SELECT", "EXPLAIN", "CALL", "PRAGMA"}
UDF_NAMES = re.compile(r"\b(predict_uplift|predict_score|predict_probability|lift_score)\"?\s*\(", re.IGNORECASE)
CURLY_QUOTES = re.compile("[‘’“”„]")


@dataclass(frozen=True)
class Statement:
    sql: str
    line: int | None  # None for a lone query, which needs no pointer.
    workflow: str | None
    writes: bool
    has_result: bool


def run_script(
    db: Warehouse,
    script: str,
    variables: Mapping[str, object] | None,
    emit: Callable[[duckdb.DuckDBPyRelation, bool], None],
    *,
    needs_result: bool = False,
) -> dict[str, str]:
    """Run every statement, and return the alerts of any health check. With variables, the script is a template.

    `emit` gets each result while it can still be streamed, and whether it is the last.
    """
    statements = parse(*render_script(script, variables)) if variables is not None else parse(script)
    if needs_result and not any(statement.has_result for statement in statements):
        raise InputError("This SQL has no result to write. End it with a query.")
    last = next((statement for statement in reversed(statements) if statement.has_result), None)
    writes = any(statement.writes for statement in statements)
    alerts: dict[str, str] = {}
    with db.store.write("sql") if writes else db.store.read() as session:
        for statement in statements:
            with _blamed(statement.sql, statement.line):
                if statement.workflow:
                    session.reset()
                    frame = call(db, session, statement.sql, tokenize(statement.sql))
                    alerts |= frame.attrs.get("alerts", {})
                    emit(session.con.from_df(frame), statement is last)
                    continue
                _load_udfs(session, statement.sql)
                result = session.con.sql(statement.sql) if statement.has_result else session.con.execute(statement.sql)
                if isinstance(result, duckdb.DuckDBPyRelation):
                    emit(result, statement is last)
        session.reset()
    return alerts


def parse(sql: str, lines: Sequence[int] = ()) -> list[Statement]:
    """Check the whole script before any of it runs."""
    parts = split(tokenize(sql), ";")
    if not parts:
        raise InputError("There is no SQL to run.")
    statements, open_transaction = [], None
    for tokens in parts:
        index = sql.count("\n", 0, tokens[0].start)
        line = lines[min(index, len(lines) - 1)] if lines else index + 1 if len(parts) > 1 else None
        with _blamed(text := span(sql, tokens), line):
            statements.append(_classify(rewrite_top(text), tokens, line))
            if tokens[0].word in {"begin", "start", "commit", "end", "rollback", "abort"}:
                open_transaction = line or 1 if tokens[0].word in {"begin", "start"} else None
            if open_transaction and (statements[-1].workflow or tokens is parts[-1]):
                raise InputError(
                    f"The transaction begun on line {open_transaction} is still open. "
                    "Remove it: a script already succeeds whole or changes nothing."
                )
    return statements


def prepare_query(session: Session, query: str) -> str:
    """Return one query in DuckDB's own dialect, with the UDFs that it needs made ready."""
    statement, *others = parse(query)
    if others or statement.writes or statement.workflow or not statement.has_result:
        raise InputError("Give one query that only reads, such as `select top 500 * from CustomerScores ...`.")
    _load_udfs(session, statement.sql)
    return statement.sql


def _classify(sql: str, tokens: list[Token], line: int | None) -> Statement:
    if workflow := workflow_of(tokens):
        return Statement(sql, line, workflow, writes=workflow not in READ_ONLY, has_result=True)
    kind = duckdb.extract_statements(sql)[-1].type.name
    words = [token.word for token in tokens if token.depth == 0]
    if kind == "MULTI" and words[0] not in {"create", "alter", "insert", "update", "delete"}:
        kind = "SELECT"  # A pivot, which first makes a temporary type.
    changes_rows = {"insert", "update", "delete", "merge", "create"}.intersection(words)
    reads = (
        (kind in QUERIES and not (kind == "EXPLAIN" and changes_rows))
        or kind in {"SET", "VARIABLE_SET", "EXPORT"}
        or (kind == "COPY" and "to" in words and "database" not in words)
        or (kind == "CREATE" and bool({"temp", "temporary"}.intersection(words[1:4:2])))
    )
    return Statement(sql, line, None, writes=not reads, has_result=kind in QUERIES or "returning" in words)


def _load_udfs(session: Session, sql: str) -> None:
    """Load models and curves only if this statement, or a view of the user's, can need them."""
    used = {name.lower() for name in UDF_NAMES.findall(sql + " " + session.value("scripts/stored_sql"))}
    if used:
        from liftdb.store.models import load_curves, load_models

        if "lift_score" in used:
            load_curves(session)
        if used != {"lift_score"}:
            load_models(session)


@contextlib.contextmanager
def _blamed(sql: str, line: int | None) -> Iterator[None]:
    """Say which statement failed, and name curly quotes, which DuckDB reads as letters."""
    try:
        yield
    except (duckdb.Error, InputError) as error:
        message = explain(error)
        code = sql if "unterminated" in message else " ".join(t.text for t in tokenize(sql) if t.text[0] not in "'\"")
        if curly := CURLY_QUOTES.search(code):
            message = f"This SQL has a curly quote ({curly[0]}), as pasted from a document. Retype each as ' or \"."
        elif "{{" in code.replace(" ", "") and "Parser" in message:
            message += "\nA query is a template only if it is given a --var."
        elif code.lower().startswith("call ") and "does not exist" in message:
            message = f"{message.splitlines()[0]} liftdb's own calls: {', '.join(WORKFLOWS)}."
        raise InputError(f"Line {line}: {message}" if line else message) from error
