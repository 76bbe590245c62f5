"""Put staged rows in a table's place, in another database. What differs by database is in the subclasses."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from liftdb.sql import InputError, ident, listing, render
from liftdb.store.names import quoted

ADVICE = "Nothing was changed. Change the query or the table, or write to a new table."


class Name(NamedTuple):
    schema: str | None
    table: str

    @property
    def sql(self) -> str:
        return quoted(self.schema, self.table)

    def __str__(self) -> str:
        return f"{self.schema}.{self.table}" if self.schema else self.table


class Column(NamedTuple):
    name: str
    type: str
    has_default: bool = False


class Tables:
    """What any ADBC driver can tell of its tables."""

    def __init__(self, cursor: Any) -> None:
        self.cursor = cursor

    def begin(self) -> None:
        """Set up the transaction, before its first statement."""

    def replace(self, target: Name, staging: Name) -> None:
        """Make the table, or refill the one that is there, which keeps its grants, indexes and views."""
        self.reserve(target)
        if not (kind := self.kind(target)):
            self.cursor.execute(f"alter table {staging.sql} rename to {ident(target.table)}")
            return
        if kind != "table":
            raise InputError(
                f"{target} is a {kind}, not a plain table, so replacing its rows could reach other tables. "
                "Write to a table of its own, and merge from there."
            )
        self.lock(target)
        self.require_safe_delete(target)
        values = self._values(target, staging)
        self.cursor.execute(f"delete from {target.sql}")
        if self.has_rows(target):
            raise InputError(f"A trigger on {target} keeps its old rows from being removed. {ADVICE}")
        names, cells = ", ".join(map(ident, values)), ", ".join(values.values())
        self.cursor.execute(f"insert into {target.sql} ({names}) select {cells} from {staging.sql}")
        self.cursor.execute(f"drop table {staging.sql}")

    def _values(self, target: Name, staging: Name) -> dict[str, str]:
        """Return SQL for each of the table's columns that the staged rows fill. Refuse a table that does not fit."""
        existing, values = self.columns(target), {}
        for new in self.columns(staging):
            if not (old := _named(existing, new.name)):
                names = listing((column.name for column in existing), 40)
                raise InputError(f"{target} has no column {new.name!r}. It has {names}. {ADVICE}")
            if old.name in values:
                raise InputError(f"The result has two columns for {old.name!r} of {target}. {ADVICE}")
            if self.holds(old, new, staging):
                values[old.name] = self.value(old, new)
            elif not self.has_rows(staging, filled=new):
                values[old.name] = "null"
            else:
                raise InputError(
                    f"The column {old.name!r} of {target} is {old.type}, which cannot hold all of the new values as "
                    f"they are. {ADVICE}"
                )
        for old in existing:
            if old.name not in values and not old.has_default and self.has_rows(target, filled=old):
                raise InputError(
                    f"The result lacks the column {old.name!r} of {target}, which has no default and holds values "
                    f"that would be lost. {ADVICE}"
                )
        return values

    def reserve(self, name: Name) -> None:
        """Wait for any other run of liftdb that is making or refilling the table."""

    def lock(self, name: Name) -> None:
        """Keep every other writer out of the table until the commit."""

    def has_rows(self, name: Name, filled: Column | None = None) -> bool:
        """Return whether the table has a row, or one with a value in the `filled` column."""
        condition = f"where {ident(filled.name)} is not null" if filled else ""
        self.cursor.execute(f"select 1 from {name.sql} {condition} limit 1")
        return bool(self.cursor.fetchall())

    def locate(self, name: Name) -> Name:
        """Return the table that the database means by a name, whether or not it exists yet."""
        return name

    def kind(self, name: Name) -> str | None:
        """Return "table" for a plain one, or what else has that name. A query that failed could end the transaction."""
        connection = self.cursor.connection
        wanted = (name.schema or connection.adbc_current_db_schema, name.table)
        for catalog in connection.adbc_get_objects(depth="tables", table_name_filter=name.table).read_all().to_pylist():
            for schema in catalog["catalog_db_schemas"] or []:
                for table in schema["db_schema_tables"] or []:
                    if (schema["db_schema_name"], table["table_name"]) == wanted:
                        return table["table_type"].lower().removeprefix("base ")
        return None

    def columns(self, name: Name) -> list[Column]:
        """Whole numbers of any width are one type, since the database refuses one that does not fit."""
        self.cursor.execute(f"select * from {name.sql} where 1 = 0")
        fields = self.cursor.fetch_arrow_table().schema
        return [Column(each.name, "integer" if pa.types.is_integer(each.type) else str(each.type)) for each in fields]

    def holds(self, old: Column, new: Column, staging: Name) -> bool:
        """Return whether the table's column can hold the staged one's values."""
        return old.type == new.type

    def value(self, old: Column, new: Column) -> str:
        """Return SQL for the staged column, as the table's takes it."""
        return ident(new.name)

    def require_safe_delete(self, target: Name) -> None:
        """Refuse to empty a table if that would leave rows in it, or change the rows of another."""

    def ask(self, template: str, /, **parameters: object) -> list[tuple]:
        self.cursor.execute(render(template, **parameters).strip())
        return self.cursor.fetchall()


def _named(columns: Sequence[Column], name: str) -> Column | None:
    """Return the column of that name or, since a database folds unquoted names, of that name in any letter case."""
    alike = [column for column in columns if column.name.casefold() == name.casefold()]
    return min(alike, key=lambda column: column.name != name, default=None)
