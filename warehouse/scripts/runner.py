"""Run a user's SQL: `top N`, `call`, variables and the UDFs. A script succeeds whole or changes nothing."""

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from liftdb.arguments import is_frame
from liftdb.dialect.statements import FRAME_PREFIX, explain_statement, files_read_by, load_udfs, nature_of
from liftdb.dialect.tokens import Token, span, split, tokenize
from liftdb.dialect.top import rewrite_top
from liftdb.scripts.calls import Api, call, workflow_of
from liftdb.scripts.copying import drafted
from liftdb.scripts.templating import TableName, render_script
from liftdb.sql import InputError, ident
from liftdb.sql.secrets import passwords
from liftdb.store.session import Session
from liftdb.store.targets import require_no_input
from liftdb.workflow import WORKFLOWS


@dataclass(frozen=True)
class Statement:
    sql: str
    line: int | None  # None for a lone query, which needs no pointer.
    workflow: str | None
    writes: bool
    has_result: bool


def run_script(
    db: Api,
    script: str,
    variables: Mapping[str, object] | None,
    emit: Callable[[duckdb.DuckDBPyRelation, bool], None],
    *,
    needs_result: bool = False,
    target: Path | None = None,
) -> dict[str, str]:
    """Run every statement, and return the alerts of any health check. With variables, the script is a template.

    `emit` gets each result while it can still be streamed, and whether it is the last. `target` is the file that
    it will write, which no statement may read.
    """
    given = variables or {}
    tables = {name: TableName(f"{FRAME_PREFIX}{name}") for name, value in given.items() if is_frame(value)}
    frames: dict[str, Any] = {table: given[name] for name, table in tables.items()}
    statements = parse(script) if variables is None else parse(*render_script(script, {**variables, **tables}))
    if needs_result and not any(statement.has_result for statement in statements):
        raise InputError("This SQL has no result to write. End it with a query.")
    if target:
        require_no_input(target, [name for statement in statements for name in files_read_by(statement.sql)])
    last = next((statement for statement in reversed(statements) if statement.has_result), None)
    writes = any(statement.writes for statement in statements)
    alerts: dict[str, str] = {}
    opening = db.store.write("sql") if writes else db.store.read(suits=partial(_binds, statements))
    with opening as session, db.store.sending() as outbox, _as_tables(session, frames):
        for statement in statements:
            outbox.files.deliver_for(statement.sql)
            with _blamed(statement.sql, statement.line):
                if statement.workflow:
                    session.reset()
                    frame = call(db, session, statement.sql, tokenize(statement.sql), frames)
                    for kind, message in frame.attrs.get("alerts", {}).items():
                        alerts[kind] = f"{alerts[kind]}\n{message}" if kind in alerts else message
                    emit(session.con.from_df(frame), statement is last)
                    continue
                load_udfs(session, statement.sql)
                if statement.has_result:
                    if (result := session.con.sql(statement.sql)) is not None:
                        emit(result, statement is last)
                else:
                    with drafted(statement.sql, db.store.path) as sql:
                        session.con.execute(sql)
        session.reset()
    return alerts


@contextlib.contextmanager
def _as_tables(session: Session, frames: Mapping[str, Any]) -> Iterator[None]:
    """Have each frame be a temporary table while the script runs."""
    for table, frame in frames.items():
        from liftdb.loader import copy_frame

        copy_frame(session.con, frame, table)
    yield
    for table in frames:
        session.con.execute(f"drop table if exists temp.{ident(table)}")


def parse(sql: str, lines: Sequence[int] = ()) -> list[Statement]:
    """Check the whole script before any of it runs."""
    parts = split(tokenize(sql), ";")
    if not parts:
        raise InputError("There is no SQL to run.")
    statements, open_transaction = [], None
    for tokens in parts:
        index = sql.count("\n", 0, tokens[0].start)
        line = index + 1 if len(parts) > 1 else None
        if lines:  # It came from a template, whose own lines the user knows.
            line = lines[min(index, len(lines) - 1)]
        with _blamed(text := span(sql, tokens), line):
            statements.append(_classify(rewrite_top(text), tokens, line))
            if tokens[0].word in {"begin", "start"}:
                open_transaction = line or 1
            elif tokens[0].word in {"commit", "end", "rollback", "abort"}:
                open_transaction = None
            if open_transaction and (statements[-1].workflow or tokens is parts[-1]):
                raise InputError(
                    f"The transaction begun on line {open_transaction} is still open. "
                    "Remove it: a script already succeeds whole or changes nothing."
                )
    return statements


def _binds(statements: Sequence[Statement], session: Session) -> bool:
    """Return whether the file has all that the statements name: no workflow, no UDF, and no newer view or column.

    A file with opt-outs or a control group never suits, since an older format's score views include those people.
    """
    if session.setting("has_suppressed") or session.setting("has_control_group"):
        return False
    try:
        for statement in statements:
            session.con.execute(f"explain {statement.sql}")
    except duckdb.Error:
        return False
    return True


def _classify(sql: str, tokens: list[Token], line: int | None) -> Statement:
    if workflow := workflow_of(tokens):
        return Statement(sql, line, workflow, writes=WORKFLOWS[workflow].writes, has_result=True)
    return Statement(sql, line, None, *nature_of(sql))


@contextlib.contextmanager
def _blamed(sql: str, line: int | None) -> Iterator[None]:
    """Say which statement failed."""
    try:
        yield
    except (duckdb.Error, InputError) as error:
        message = explain_statement(sql, error)
        if sql.lower().startswith("call ") and "does not exist" in message:
            message = f"{message.splitlines()[0]} liftdb's own calls: {', '.join(WORKFLOWS)}."
        if secrets := passwords(sql):  # DuckDB quotes a stretch of the statement, which may hold any part of one.
            message = re.sub("|".join(map(re.escape, secrets)), "***", message.partition("\nLINE ")[0].rstrip())
        raise InputError(f"Line {line}: {message}" if line else message) from (None if secrets else error)
