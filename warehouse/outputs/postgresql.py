"""PostgreSQL's tables, as its own catalog tells of them."""

from liftdb.outputs.tables import Column, Name, Tables
from liftdb.sql import InputError, ident, listing, render

WHOLE = {"smallint", "integer", "bigint"}
FRACTIONS = {"numeric", "real", "double precision"}
TIMESTAMPS = {"timestamp without time zone", "timestamp with time zone"}


class PostgresTables(Tables):
    def begin(self) -> None:
        """Under a stricter default of the server's, a delete would miss the rows of a run that it had waited for."""
        self.cursor.execute("set transaction isolation level read committed")

    def reserve(self, name: Name) -> None:
        self.ask("outputs/postgresql.reserve", name=name)

    def lock(self, name: Name) -> None:
        self.cursor.execute(f"lock table {name.sql} in exclusive mode")  # Readers go on.

    def has_rows(self, name: Name, filled: Column | None = None) -> bool:
        """A role may be allowed to write a table that it cannot read. Any column of that may hold values."""
        if self.ask("outputs/postgresql.may_read", name=name) != [(True,)]:
            return filled is not None
        return super().has_rows(name, filled)

    def locate(self, name: Name) -> Name:
        [(schema,)] = self.ask("outputs/postgresql.schema", name=name)
        return Name(name.schema or schema, name.table)

    def kind(self, name: Name) -> str | None:
        return next((kind for (kind,) in self.ask("outputs/postgresql.kind", name=name)), None)

    def columns(self, name: Name) -> list[Column]:
        return [Column(*row) for row in self.ask("outputs/postgresql.columns", name=name)]

    def holds(self, old: Column, new: Column, staging: Name) -> bool:
        """The server refuses a whole number that is too large. Any other value must convert back as it was.

        Only a measurement, which is a float with a fraction, may be rounded. So may anything in a numeric(9, 2).
        """
        types = {old.type, new.type}
        is_exact = old.type == "numeric" and new.type in WHOLE
        if len(types) == 1 or is_exact or types <= WHOLE or types == TIMESTAMPS:
            return True
        about = {"staging": staging, "old": old, "new": new, "stored": self.value(old, new)}
        self.cursor.execute(render("outputs/postgresql.try_converting", are_numbers=types <= FRACTIONS, **about))
        return self.ask("outputs/postgresql.converted") == [(True,)]

    def value(self, old: Column, new: Column) -> str:
        return render("outputs/postgresql.cast", value=ident(new.name), source=new.type, target=old.type)

    def require_safe_delete(self, target: Name) -> None:
        if self.ask("outputs/postgresql.hides_rows", name=target) == [(True,)]:
            raise InputError(
                f"Row security on {target} may keep you from removing some of its old rows, which would stay among "
                "the new ones. Nothing was changed. Write as its owner, or to a table of its own."
            )
        if others := [name for (name,) in self.ask("outputs/postgresql.cascades", name=target)]:
            raise InputError(
                f"Replacing the rows of {target} would delete or change rows of {listing(others)}, through a foreign "
                "key. Write to a table of its own, and merge from there."
            )
