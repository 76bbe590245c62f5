"""Run templates over rows that may be too many for one query. Spark's back end runs the same ones on a cluster."""

import contextlib
from dataclasses import dataclass
from typing import ClassVar

import pyarrow as pa

from liftdb.inputs.sources import Source
from liftdb.sql import render
from liftdb.store.relations import Relation
from liftdb.store.session import Session

# DuckDB takes customers times categories for the smaller side of their join with the purchases, and would hold it.
BULK_JOINS = {"disabled_optimizers": "build_side_probe_side"}
# None of these wins on numbers or rounded scores, and trying them doubles the time to store those.
BULK_STORAGE = {"disabled_compression_methods": "dictionary,alprd,zstd"}
MERGED_IDS, MERGED_CODES = Relation("_liftdb.merged_ids"), Relation("_liftdb.merged_codes")


@dataclass(frozen=True)
class Parts:
    """Rows as many as the customers or more, in parts that are computed apart. Each is what goes after `from`."""

    each: tuple[str, ...]

    @classmethod
    def whole(cls, rows: object) -> "Parts":
        return cls((str(rows),))

    def __str__(self) -> str:
        """Rows in one part can go into any template."""
        [rows] = self.each
        return rows


class Engine:
    """The session's own DuckDB. A template runs once for each part of the Parts that it is given.

    A Relation, or a lone part, goes to every run. Rows know their customer by a key, the column `customer`.
    """

    numbers_customers: ClassVar[bool] = True  # Whether the key is the customer's number. If not, it is their id.

    def __init__(self, session: Session) -> None:
        self.session = session

    def view(self, template: str, /, **parameters: object) -> Parts:
        """Return a query's rows without computing them yet."""
        count = max((len(value.each) for value in parameters.values() if isinstance(value, Parts)), default=1)
        queries = []
        for part in range(count):
            own = {name: self._in_part(value, part) for name, value in parameters.items()}
            queries.append(f"({render(template, **own)}\n)")
        return Parts(tuple(queries))

    def _in_part(self, value: object, part: int) -> object:
        if isinstance(value, Parts):
            return value.each[part if len(value.each) > 1 else 0]
        return self.reach(value) if isinstance(value, Relation) else value

    def reach(self, relation: Relation) -> str:
        """Return how a part reads one of the session's small relations."""
        return relation.name

    def keep(self, template: str, /, **parameters: object) -> Parts:
        """Compute a query's rows, for several later steps to read."""
        return Parts.whole(self.collect(template, **parameters))

    def collect(self, template: str, /, **parameters: object) -> Relation:
        """Return the rows from all parts to the session. On a cluster, they must be few."""
        first, *others = self.view(template, **parameters).each
        with self.session.disabling(**BULK_JOINS):
            table = self.session.create("table", template, f"from {first}")
            for part in others:
                self.session.con.execute(f"insert into {table} from {part}")
        return table

    def fetch(self, template: str, /, **parameters: object) -> pa.Table:
        """Return the rows from all parts, which must be few, to Python."""
        with self.session.scope():
            return self.session.con.table(self.collect(template, **parameters).name).to_arrow_table()

    def read(self, table: Source) -> Parts:
        """Return a table of the user's. A view keeps a template's own names, such as `customers`, from hiding it."""
        return Parts.whole(self.session.create("view", "given", f"from {table.sql}"))

    def by_customer(self, rows: Parts, like: Parts | None = None) -> Parts:
        """Put each customer's rows in one part: the same part that they have in `like`."""
        return rows

    def keyed(self, rows: Parts) -> Parts:
        """Return the rows with the key in place of their `customer_id`. An id that is new gets its number."""
        for part in rows.each if self.numbers_customers else ():
            last = self.session.value("purchases/numbers.last_number")
            added = self.session.value("purchases/numbers.add_customers", rows=part, session=self.session)
            if added and self._merged_ids:
                self.session.run("purchases/numbers.link", after=last, session=self.session)
        return self.view("purchases/numbers.keyed", rows=rows, by_number=self.numbers_customers)

    def named(self, rows: Parts) -> Parts:
        """Return the rows with their `customer_id` beside the key."""
        return self.view("purchases/numbers.named", rows=rows, by_number=self.numbers_customers)

    def placed(self, rows: Parts) -> Parts:
        """Return the rows with a `place`, which sorts as their ids do, and with a `digest` of the id to sample by."""
        return self.view("purchases/numbers.placed", rows=rows, by_number=self.numbers_customers, ids=self._merged_ids)

    def first_named(self, rows: Parts) -> Parts:
        """Return the rows with the first id that each customer had as `customer_id`, for draws that must not change."""
        named = self.named(rows)
        return self.view("purchases/merged.first_named", rows=named, ids=MERGED_IDS) if self._merged_ids else named

    def with_survivors(self, rows: Parts) -> Parts:
        """Return the rows with a `survivor`: the key of the id that their customer was merged into, or their own."""
        how = {"ids": self._merged_ids, "by_number": self.numbers_customers}
        return self.view("purchases/merged.with_survivors", rows=rows, **how)

    def as_survivors(self, rows: Parts) -> Parts:
        """Return the rows with that key in place of their own."""
        return self.view("purchases/merged.as_survivors", rows=self.with_survivors(rows)) if self._merged_ids else rows

    def only_survivors(self, rows: Parts) -> Parts:
        """Return the rows less those of the ids that were merged into others."""
        return (
            self.view("purchases/merged.only_survivors", rows=self.with_survivors(rows)) if self._merged_ids else rows
        )

    def under_every_id(self, rows: Parts) -> Parts:
        """Return a customer table's rows. A merged `customer_id` that has none borrows that of another of its ids."""
        if not self._merged_ids:
            return rows
        described = self.collect("purchases/merged.described", rows=rows, ids=MERGED_IDS)
        loans = self.session.keep("purchases/merged.loans", described=described)
        return self.view("purchases/merged.with_borrowed", rows=rows, loans=loans)

    def recoded(self, rows: Parts) -> Parts:
        """Return the rows with the code that their `category` has today."""
        has_map = self.session.setting("has_merged_categories")
        return self.view("purchases/merged.recoded", rows=rows, codes=MERGED_CODES) if has_map else rows

    @property
    def _merged_ids(self) -> Relation | None:
        return MERGED_IDS if self.session.setting("has_merged_customers") else None

    def in_bulk(self) -> contextlib.AbstractContextManager[None]:
        """Tune DuckDB to store a row per customer and category. What a script disabled stays disabled."""
        return self.session.disabling(**BULK_JOINS, **BULK_STORAGE)
