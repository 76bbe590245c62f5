"""Read a table's name as a user types it: `orders`, `marts.orders`, or `"my.schema"."orders"`."""

import re

from liftdb.sql import ident

PART = r'"(?:[^"]|"")+"|[^."]+'
QUALIFIED = re.compile(rf"(?:(?P<schema>{PART})\.)?(?P<table>{PART})")


def split_name(name: str) -> tuple[str | None, str]:
    """Return the schema, if the name has one, and the table."""
    found = QUALIFIED.fullmatch(name.strip())
    if not found:
        return None, name
    return found["schema"] and _unquoted(found["schema"]), _unquoted(found["table"])


def quoted(schema: str | None, table: str) -> str:
    return f"{ident(schema)}.{ident(table)}" if schema else ident(table)


def _unquoted(part: str) -> str:
    return part[1:-1].replace('""', '"') if part.startswith('"') else part
