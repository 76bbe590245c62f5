"""SQLite's tables. Their names ignore letter case, and a column's type is only an affinity."""

from liftdb.outputs.tables import Column, Name, Tables
from liftdb.sql import ident


class SqliteTables(Tables):
    def kind(self, name: Name) -> str | None:
        return next((kind for (kind,) in self.ask("outputs/sqlite.kind", name=name)), None)

    def columns(self, name: Name) -> list[Column]:
        return [Column(*row) for row in self.ask("outputs/sqlite.columns", name=name)]

    def holds(self, old: Column, new: Column, staging: Name) -> bool:
        return not self.ask("outputs/sqlite.changed", staging=staging, old=old, new=new)

    def rename(self, staging: Name, target: Name) -> None:
        """SQLite would refuse while a view lacks its dropped table. So the views are tried afterwards instead."""
        self.cursor.execute("pragma legacy_alter_table = on")
        super().rename(staging, target)
        for (view,) in self.ask("outputs/sqlite.views", name=target):
            self.cursor.execute(f"select * from {ident(view)} limit 0")
