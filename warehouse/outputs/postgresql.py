"""PostgreSQL's tables, as its own catalog tells of them."""

from liftdb.outputs.tables import Column, Name, Tables
from liftdb.sql import InputError, ident, listing, render

WHOLE = {"smallint", "integer", "bigint"}
FRACTIONS = {"numeric", "real", "double precision"}
TIMESTAMPS = {"timestamp without time zone", "timestamp with time zone"}


class PostgresTables(Tables):
    def locate(self, name: Name) -> Name:
        [(schema,)] = self.ask("outputs/postgresql.schema", name=name)
        return Name(name.schema or schema, name.table)

    def kind(self, name: Name) -> str | None:
        return next((kind for (kind,) in self.ask("outputs/postgresql.kind", name=name)), None)

    def columns(self, name: Name) -> list[Column]:
        return [Column(*row) for row in self.ask("outputs/postgresql.columns", name=name)]

    def holds(self, old: Column, new: Column, staging: Name) -> bool:
        """Within a family of types, the server rounds or refuses. Across families, each value must convert back."""
        types = {old.type, new.type}
        is_exact = old.type == "numeric" and new.type in WHOLE  # A float could merge two ids.
        if len(types) == 1 or is_exact or any(types <= family for family in (WHOLE, FRACTIONS, TIMESTAMPS)):
            return True
        self.cursor.execute(render("outputs/postgresql.try_converting", staging=staging, old=old, new=new))
        return self.ask("outputs/postgresql.converted") == [(True,)]

    def value(self, old: Column, new: Column) -> str:
        if {old.type, new.type} == TIMESTAMPS:  # The warehouse's times are in UTC, and the server's zone is any.
            return f"{ident(new.name)} at time zone 'UTC'"
        return f"{ident(new.name)}::{old.type}"

    def require_no_cascade(self, target: Name) -> None:
        if others := [name for (name,) in self.ask("outputs/postgresql.cascades", name=target)]:
            raise InputError(
                f"Replacing the rows of {target} would delete or change rows of {listing(others)}, through a foreign "
                "key. Write to a table of its own, and merge from there."
            )
