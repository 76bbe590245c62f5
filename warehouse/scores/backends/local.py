"""The warehouse's own DuckDB as a back end. It computes the parts one after another."""

import contextlib
from collections.abc import Mapping

from liftdb.inputs.sources import Source
from liftdb.scores.backends.backend import Backend, Parts
from liftdb.scores.parquet import note_parquet, parquet_of
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period

BATCH_ROWS = 3_000_000  # Categories are ranked a few at a time, so that the sort seldom spills.
BULK_SETTINGS = {
    # DuckDB takes customers times categories for the smaller side of their join with the purchases, and would hold it.
    "disabled_optimizers": "build_side_probe_side",
    # None of these wins on ids or rounded scores, and trying them doubles the time to store those.
    "disabled_compression_methods": "dictionary,alprd,zstd",
}


class Local(Backend):
    def reach(self, relation: Relation) -> str:
        return relation.name

    def keep(self, template: str, /, **parameters: object) -> Parts:
        return Parts.whole(self.collect(template, **parameters))

    def collect(self, template: str, /, **parameters: object) -> Relation:
        first, *others = self.view(template, **parameters).each
        with self._in_bulk():
            table = self.session.create("table", template, f"from {first}")
        self._append(table, Parts(tuple(others)))
        return table

    def read(self, table: Source) -> Parts:
        """A view keeps a template's own names, such as `customers`, from hiding the user's table."""
        return Parts.whole(self.session.create("view", "given", f"from {table.sql}"))

    def by_customer(self, rows: Parts, like: Parts | None = None) -> Parts:
        return rows

    def by_category(self, rows: Parts, sizes: Mapping[str, int]) -> Parts:
        batches = (self.view("scores/backends/duckdb.batch", rows=rows, categories=batch) for batch in _batches(sizes))
        return Parts(tuple(batch.each[0] for batch in batches))

    def rank(self, raw_scores: Parts, sizes: Mapping[str, int]) -> Parts:
        return self.view("scores/backends/duckdb.rank", rows=self.by_category(raw_scores, sizes))

    def beside(self, outcomes: Parts, scores: Parts, segments: Relation) -> Parts:
        return outcomes

    def save_scores(self, score_set: ScoreSet, period: Period, scores: Parts, segments: Relation) -> None:
        self._append(f"{score_set.tables}.scores", scores, period=period)

    def save_outcomes(self, score_set: ScoreSet, period: Period, outcomes: Parts) -> None:
        self._append(f"{score_set.tables}.outcomes", outcomes, period=period, order="category")
        note_parquet(score_set, period, outcomes=None)

    def save_features(self, score_set: ScoreSet, features: Mapping[str, Parts | Relation]) -> None:
        for table, rows in features.items():
            self._append(f"{score_set.tables}.{table}", rows if isinstance(rows, Parts) else Parts.whole(rows))

    def save_customers(self, score_set: ScoreSet, period: Period, customers: Parts) -> None:
        self.session.con.execute(f"create or replace table {score_set.tables}.customers as from {customers.each[0]}")

    def saved(self, score_set: ScoreSet, period: Period, table: str) -> Parts:
        files = parquet_of(score_set, period)
        return self.view("scores/published.rows", tables=score_set.tables, table=table, period=period, files=files)

    def _append(self, table: object, rows: Parts, **how: object) -> None:
        for part in rows.each:
            with self._in_bulk():
                self.session.run("scores/backends/duckdb.append", table=table, rows=part, **how)

    def _in_bulk(self) -> contextlib.AbstractContextManager[None]:
        """Tune DuckDB for a row per customer and category. What a script disabled stays disabled."""
        disabled = {name: f"{self.session.option(name)},{value}" for name, value in BULK_SETTINGS.items()}
        return self.session.options(**disabled)


def _batches(sizes: Mapping[str, int]) -> list[list[str]]:
    """Cut the categories, in order, into runs of about BATCH_ROWS."""
    batches: list[list[str]] = [[]]
    rows = 0
    for category, size in sizes.items():
        if batches[-1] and rows + size > BATCH_ROWS:
            batches.append([])
            rows = 0
        batches[-1].append(category)
        rows += size
    return batches
