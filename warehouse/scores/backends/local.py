"""The warehouse's own DuckDB as a back end. It computes the parts one after another."""

from collections.abc import Mapping
from typing import TypeVar

from liftdb.purchases.engine import Parts
from liftdb.scores.backends.backend import Backend, Scored
from liftdb.scores.parquet import note_parquet, parquet_of
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period

Key = TypeVar("Key")
BATCH_ROWS = 6_000_000  # Rows are scored and ranked a few categories at a time, so that neither step spills.


class Local(Backend):
    def batches(self, sizes: Mapping[str, int]) -> list[list[str]]:
        return _batches(sizes, BATCH_ROWS)

    def rank(self, scored: Scored) -> Parts:
        batches = _batches(scored.size_of_each(self.session), BATCH_ROWS)
        given = {"rows": scored.rows, "sizes": scored.sizes, "in_billionths": scored.in_billionths}
        return Parts(tuple(str(self.view("scores/backends/duckdb.rank", **given, segments=own)) for own in batches))

    def beside(self, outcomes: Parts, scores: Parts, segments: Relation) -> Parts:
        return outcomes

    def save_scores(self, score_set: ScoreSet, period: Period, scores: Parts, segments: Relation) -> None:
        self._append(f"{score_set.tables}.scores", scores, period=period)

    def save_outcomes(self, score_set: ScoreSet, period: Period, outcomes: Parts) -> None:
        self._append(f"{score_set.tables}.outcomes", outcomes, period=period, order="category, customer")
        note_parquet(score_set, period, outcomes=None)

    def save_features(self, score_set: ScoreSet, features: Mapping[str, Parts | Relation]) -> None:
        for table, rows in features.items():
            self._append(f"{score_set.tables}.{table}", rows if isinstance(rows, Parts) else Parts.whole(rows))

    def save_customers(self, score_set: ScoreSet, period: Period, customers: Parts) -> None:
        self.session.con.execute(
            f"create or replace table {score_set.tables}.customers as from {self.keyed(customers)}"
        )

    def saved(self, score_set: ScoreSet, period: Period, table: str) -> Parts:
        if files := parquet_of(score_set, period).get(table):
            return self.keyed(self.view("scores/published.rows_in_files", files=files))
        return self.view("scores/published.rows", tables=score_set.tables, table=table, period=period)

    def _append(self, table: object, rows: Parts, **how: object) -> None:
        with self.in_bulk():
            for part in rows.each:
                self.session.run("scores/backends/duckdb.append", table=table, rows=part, **how)


def _batches(sizes: Mapping[Key, int], most_rows: int) -> list[list[Key]]:
    """Cut the keys, in order, into runs that have at most so many rows, or one key."""
    batches: list[list[Key]] = [[]]
    rows = 0
    for key, size in sizes.items():
        if batches[-1] and rows + size > most_rows:
            batches.append([])
            rows = 0
        batches[-1].append(key)
        rows += size
    return batches
