"""Put staged rows in a table's place, in another database. What differs by database is in the subclasses."""

import logging
from collections.abc import Iterable
from typing import Any, NamedTuple

import pyarrow as pa

from liftdb.sql import InputError, ident, render
from liftdb.store.names import quoted

log = logging.getLogger(__name__)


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


class Tables:
    """What any ADBC driver can tell of its tables."""

    def __init__(self, cursor: Any) -> None:
        self.cursor = cursor

    def replace(self, target: Name, staging: Name) -> None:
        """Refill a table that can hold the rows, which keeps its grants, indexes and views. Make any other anew."""
        if not (kind := self.kind(target)):
            self.rename(staging, target)
            return
        if kind != "table":
            raise InputError(
                f"{target} is a {kind}, not a plain table, so replacing its rows could reach other tables. "
                "Write to a table of its own, and merge from there."
            )
        pairs = _paired(self.columns(target), self.columns(staging))
        if misfit := self._misfit(pairs, staging):
            log.warning("%s %s, so it is made anew, without its grants and indexes.", target, misfit)
            self.cursor.execute(f"drop table {target.sql}")
            self.rename(staging, target)
            return
        self.require_no_cascade(target)
        names, values = ", ".join(ident(old.name) for old, _ in pairs), ", ".join(self.value(*pair) for pair in pairs)
        self.cursor.execute(f"delete from {target.sql}")
        self.cursor.execute(f"insert into {target.sql} ({names}) select {values} from {staging.sql}")
        self.cursor.execute(f"drop table {staging.sql}")

    def _misfit(self, pairs: list[tuple[Column, Column]], staging: Name) -> str | None:
        if not pairs:
            return "has other columns"
        unfit = (old for old, new in pairs if not self.holds(old, new, staging))
        return next((f"cannot hold the new values in its column {old.name!r}" for old in unfit), None)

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

    def require_no_cascade(self, target: Name) -> None:
        """Refuse to empty a table if a foreign key would then delete or change the rows of another."""

    def rename(self, staging: Name, target: Name) -> None:
        self.cursor.execute(f"alter table {staging.sql} rename to {ident(target.table)}")

    def ask(self, template: str, /, **parameters: object) -> list[tuple]:
        self.cursor.execute(render(template, **parameters).strip())
        return self.cursor.fetchall()


def _paired(old: Iterable[Column], new: Iterable[Column]) -> list[tuple[Column, Column]]:
    """Match columns by name in any letter case, since a database folds unquoted names. All match, or none."""
    old, new = (sorted(columns, key=lambda column: (column.name.casefold(), column.name)) for columns in (old, new))
    is_same = [column.name.casefold() for column in old] == [column.name.casefold() for column in new]
    return list(zip(old, new, strict=True)) if is_same else []
