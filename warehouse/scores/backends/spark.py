"""Spark as a back end. A part is one task, and whatever passes between tasks is Parquet in the run's folder.

Customers are dealt into buckets, whose features and raw scores need nothing from each other but the categories'
totals. The scores are then sorted into parts of even size, whatever the segments' sizes, and each part is ranked
alone and offset by the parts before it.
"""

import logging
from collections.abc import Mapping
from pathlib import Path

from pyspark.sql.functions import desc, pmod, spark_partition_id, xxhash64

from liftdb.inputs.sources import Source, parquet_pattern
from liftdb.purchases.engine import Parts
from liftdb.scores.backends.backend import Backend, Scored
from liftdb.scores.backends.cluster import Cluster
from liftdb.scores.backends.local import Local
from liftdb.scores.parquet import note_parquet, parquet_of, run_folders
from liftdb.sql import render
from liftdb.store.relations import Relation
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period

log = logging.getLogger(__name__)


class Spark(Backend):
    numbers_customers = False

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster.session)
        self.cluster = cluster
        self._exported: dict[Relation, str] = {}

    def reach(self, relation: Relation) -> str:
        if relation not in self._exported:
            self._exported[relation] = _read(self._export(relation))
        return self._exported[relation]

    def keep(self, template: str, /, **parameters: object) -> Parts:
        """The files are written by the time that a task reads them."""
        return Parts(tuple(map(_read, self._write_each(self.view(template, **parameters)))))

    def collect(self, template: str, /, **parameters: object) -> Relation:
        rows = self.cluster.collect([f"from {part}" for part in self.view(template, **parameters).each])
        return self.session.take(template, rows)

    def read(self, table: Source) -> Parts:
        """Read the rows where they lie if they were set up in place, else through an export."""
        if pattern := parquet_pattern(self.session, table.name):
            return self.cluster.slices(pattern, hive=True)
        return self.cluster.slices(self._export(table.sql))

    def by_customer(self, rows: Parts, like: Parts | None = None) -> Parts:
        log.info("Dividing the customers among Spark's tasks.")
        count = len((like or rows).each)
        dealt = self.cluster.frame(rows).withColumn("bucket", pmod(xxhash64("customer"), count))
        buckets = _partitions(self.cluster.write(dealt.repartition(count, "bucket"), "bucket"))
        return Parts(tuple(buckets.get(number) or _empty(rows) for number in range(count)))

    def in_warehouse(self, rows: Parts) -> Parts:
        files = self._write_each(self.view("scores/backends/spark.with_ids", rows=rows))
        self.cluster.finish()
        return Local(self.session).keyed(Parts.whole(_read([file.as_posix() for file in files])))

    def rank(self, scored: Scored) -> Parts:
        written = self.cluster.write(self.cluster.frame(scored.rows))  # Sorting reads it twice.
        count = sum(scored.size_of_each(self.session).values())
        in_order = self.cluster.read(written).repartitionByRange(
            self.cluster.tasks_for(count), "segment", desc("raw_score"), "place"
        )
        folder = self.cluster.write(in_order.withColumn("part", spark_partition_id()), "part")
        parts = _partitions(folder) or {0: _read(written / "*.parquet")}
        tasks = [render("scores/backends/spark.edges", rows=rows, part=part) for part, rows in parts.items()]
        edges = self.session.take("edges", self.cluster.collect(tasks))
        offsets = self.session.keep("scores/backends/spark.offsets", edges=edges)
        ranked = [
            self.view("scores/backends/spark.rank_part", rows=rows, part=part, offsets=offsets)
            for part, rows in parts.items()
        ]
        return Parts(tuple(part.each[0] for part in ranked))

    def beside(self, outcomes: Parts, scores: Parts, segments: Relation) -> Parts:
        if len(outcomes.each) > 1:
            outcomes = Parts.whole(_read(self._write_by_category(outcomes) / "*.parquet"))
        return self.view("scores/backends/spark.outcomes_beside", outcomes=outcomes, scores=scores, segments=segments)

    def save_scores(self, score_set: ScoreSet, period: Period, scores: Parts, segments: Relation) -> None:
        named = self.view("scores/backends/spark.with_names", scores=scores, segments=segments)
        folder = self.cluster.write(self.cluster.frame(named), "market", "category")
        self._publish(score_set, period, "scores", folder, "*/*/*.parquet")

    def save_outcomes(self, score_set: ScoreSet, period: Period, outcomes: Parts) -> None:
        folder = self._write_by_category(self.view("scores/backends/spark.with_ids", rows=outcomes))
        self._publish(score_set, period, "outcomes", folder, "*.parquet")

    def save_features(self, score_set: ScoreSet, features: Mapping[str, Parts | Relation]) -> None:
        """They are too many to keep."""

    def save_customers(self, score_set: ScoreSet, period: Period, customers: Parts) -> None:
        Local(self.session).save_customers(score_set, period, Parts.whole(_empty(customers)))
        [first, *_] = self._write_each(customers)
        self.cluster.finish()
        self._publish(score_set, period, "customers", first.parent, "[0-9]*.parquet")

    def saved(self, score_set: ScoreSet, period: Period, table: str) -> Parts:
        if not (files := parquet_of(score_set, period).get(table)):
            rows = render("scores/backends/spark.by_id", rows=Local(self.session).saved(score_set, period, table))
            return self.cluster.slices(self._export(f"({rows})"))
        self.session.con.execute(f"{render('scores/published.rows_in_files', files=files)} limit 1").fetchall()
        pattern, _ = files  # That query failed if one of them is lost.
        return self.keyed(Parts.whole(_read(pattern)) if table == "outcomes" else self.cluster.slices(pattern))

    def _export(self, rows: object) -> Path:
        """Write rows that only the session can read to a file that every task can."""
        file = self.cluster.new_folder().with_suffix(".parquet")
        self.session.rows("scores/backends/spark.write", rows=rows, file=file)
        return file

    def _write_each(self, rows: Parts) -> list[Path]:
        (folder := self.cluster.new_folder()).mkdir()
        files = {folder / f"{number}.parquet": part for number, part in enumerate(rows.each)}
        self.cluster.defer(
            [render("scores/backends/spark.write", rows=part, file=file) for file, part in files.items()]
        )
        return list(files)

    def _write_by_category(self, outcomes: Parts) -> Path:
        """A category's rows lie together, so that a task reads only those that it needs."""
        return self.cluster.write(self.cluster.frame(outcomes).repartition("category").sortWithinPartitions("category"))

    def _publish(self, score_set: ScoreSet, period: Period, table: str, folder: Path, files: str) -> None:
        """Move a finished folder into the store, and note its file pattern and file count."""
        target = run_folders(self.cluster.store, score_set, period, table) / f"run={folder.name}"
        target.parent.mkdir(parents=True, exist_ok=True)
        folder.rename(target)
        if count := len(list(target.glob(files))):
            note_parquet(score_set, period, **{table: ((target / files).as_posix(), count)})


def _read(files: object) -> str:
    return render("scores/backends/spark.read", files=files)


def _empty(rows: Parts) -> str:
    return f"(from {rows.each[0]} limit 0)"


def _partitions(folder: Path) -> dict[int, str]:
    return {int(path.name.split("=")[1]): _read(path / "*.parquet") for path in sorted(folder.glob("*=*"))}
