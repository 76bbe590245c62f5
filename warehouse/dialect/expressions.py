"""A SQL expression that a user gives in place of a column."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import duckdb

from liftdb.inputs.sources import Source
from liftdb.sql import InputError, ident, listing
from liftdb.store.session import Session

NOT_OF_ONE_ROW = {"STAR", "SUBQUERY", "WINDOW"}


@dataclass(frozen=True)
class Expression:
    sql: str  # As DuckDB writes it back, so that it is one expression and can stand anywhere.
    columns: list[str]

    @classmethod
    def parse(cls, session: Session, source: Source, text: str, option: str) -> "Expression":
        unknown = f"{source.name} has no column {text!r}. Its columns: {listing(source.columns, 40)}."
        try:
            sql = f"({duckdb.SQLExpression(text)})"
        except duckdb.Error as error:
            raise InputError(f"{unknown} Nor is it an expression: {str(error).splitlines()[0]}") from None
        [(tree,)] = session.con.execute("select json_serialize_sql(?)", [f"select {text}"]).fetchall()
        nodes = list(_nodes(json.loads(tree)))
        named = {source.find(name) for node in nodes for name in node.get("column_names", ())}
        columns = [column for column in source.columns if column in named]
        if not columns or any(
            node.get("alias") for node in nodes[:1]
        ):  # Two bare words parse as a column and an alias.
            raise InputError(unknown)
        if any(node["class"] in NOT_OF_ONE_ROW for node in nodes):
            raise InputError(f"{option} must be worked out from each row's own columns, and {text!r} is not.")
        try:
            session.columns(f"(from {source.sql} where {sql} is null)")
        except duckdb.Error as error:
            reason = str(error).partition("\n\nLINE")[0]
            raise InputError(f"{option} {text!r} cannot be worked out from each row. {reason}") from None
        return cls(sql, columns)


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    """Yield the expressions of a parse tree, outermost first."""
    if isinstance(tree, dict):
        if "class" in tree:
            yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from _nodes(branch)


def as_typed(session: Session, column: str) -> str:
    """Return a column's name as a user would write it in an expression: quoted only if it must be."""
    query = "from duckdb_keywords() where keyword_name = lower(?) and keyword_category <> 'unreserved'"
    is_plain = re.fullmatch(r"[A-Za-z_]\w*", column) and not session.con.execute(query, [column]).fetchall()
    return column if is_plain else ident(column)


def shell_word(text: str) -> str:
    """Return an option's value as it can be pasted into a shell."""
    needs_quotes, is_safe_in_double = shlex.quote(text) != text, not re.search(r'["$`\\!]', text)
    return f'"{text}"' if needs_quotes and is_safe_in_double else shlex.quote(text)
