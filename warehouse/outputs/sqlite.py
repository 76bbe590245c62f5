"""SQLite's tables. Their names ignore letter case, and a column's type is only an affinity."""

from liftdb.outputs.tables import Column, Name, Tables

SECONDS_TO_WAIT = 30  # For the readers and writers that have the file locked.


class SqliteTables(Tables):
    def begin(self) -> None:
        self.ask("outputs/sqlite.wait_for_locks", seconds=SECONDS_TO_WAIT)

    def kind(self, name: Name) -> str | None:
        return next((kind for (kind,) in self.ask("outputs/sqlite.kind", name=name)), None)

    def columns(self, name: Name) -> list[Column]:
        return [Column(*row) for row in self.ask("outputs/sqlite.columns", name=name)]

    def holds(self, old: Column, new: Column, staging: Name) -> bool:
        return not self.ask("outputs/sqlite.changed", staging=staging, old=old, new=new)
