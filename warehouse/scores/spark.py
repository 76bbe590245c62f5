"""The Engine's steps on Spark, from the same templates.

Customers are dealt into buckets, whose features and raw scores need nothing from each other but the categories'
totals. The scores are then sorted into parts of even size, whatever the segments' sizes, and each part is ranked
alone and offset by the parts before it.
"""

import logging
from pathlib import Path

import pyarrow as pa

from liftdb.scores.cluster import Cluster, Shared, put
from liftdb.scores.engine import Engine, checked_segments
from liftdb.scores.months import Month
from liftdb.scores.published import follow_store, note_parquet, parquet_of
from liftdb.scores.setup import Setup, named_source, open_inputs
from liftdb.sql import InputError, ident, literal, render
from liftdb.store.session import Session
from liftdb.store.sources import Source, parquet_pattern

log = logging.getLogger(__name__)
PURCHASES = "customer_id string, category string, market string, day date, amount double"
OUTCOMES = "month date, category string, customer_id string, outcome int"
RAW_SCORES = "segment int, customer_id string, raw_score double, past_purchases int, last_purchase date"
SCORES = (
    f"month date, {RAW_SCORES}, probability double, rank int, reached int, lift_score double, lift_floor double, "
    "market string, category string"
)


class SparkEngine(Engine):
    def __init__(self, session: Session, setup: Setup, cluster: Cluster) -> None:
        self.cluster = cluster
        super().__init__(session, setup)

    def open(self, rows: Source | None) -> None:
        session, setup = self.session, self.setup
        open_inputs(session, setup)
        follow_store(session, self.cluster.store)
        log.info("Dealing the customers into buckets on Spark.")
        clean = render("scores/transactions/input", setup=setup) + "from _liftdb_purchases"
        tasks = [f"create temp view _liftdb_rows as from {rows}; {clean}" for rows in self.slices(str(setup.source))]
        purchases, customers = self.deal(tasks, PURCHASES, len(tasks)), {}
        if not purchases:
            raise InputError(f"{setup.source} has no usable rows.")
        kinds = {name: "varchar" if is_text else "double" for name, is_text in setup.feature_columns.items()}
        if setup.customers:
            types = session.columns("_liftdb_customers")
            kinds |= {name: "boolean" for name in kinds if types[name] == "BOOLEAN"}
            kinds = ({str(setup.market): "varchar"} if setup.market_in_customers else {}) | kinds
            self.customer_slices = self.slices(setup.customers)
            reading = [render("spark/customers", setup=setup, columns=kinds, rows=r) for r in self.customer_slices]
            customers = self.deal(reading, "customer_id string, fields array<string>", len(tasks))
        self.buckets = [
            render("spark/bucket", setup=setup, columns=kinds, purchases=files, customers=customers.get(bucket))
            for bucket, files in purchases.items()
        ]
        if setup.customers:
            repeated = render("load/bad_id", rows="_liftdb_customers", id=setup.customers_id, allow_missing=True)
            for id in self.from_buckets(repeated)[0].to_pylist():
                raise InputError(f"{setup.customers} has more than one row with {setup.customers_id} = {id!r}.")
        put(session, "days", self.from_buckets(render("scores/transactions/days")))

    def total_features(self, month: Month) -> None:
        put(self.session, "totals", self.from_buckets(self.features(month) + render("scores/transactions/totals")))

    def define_candidates(self, month: Month) -> None:
        self.session.run("scores/segments", rows="_scratch.category_features")

    def sample(self, month: Month, converters: int, others: int) -> pa.Table:
        self.prepare(month)
        outcomes = render("scores/transactions/outcomes", month=month)
        counts = self.from_buckets(outcomes + render("scores/count_converters", categories=list(self.sizes)))
        sample = render(
            "scores/sample", **self.sampling(month, converters / max(sum(counts[0].to_pylist()), 1), others)
        )
        return self.from_buckets(self.candidates(month) + outcomes + sample, "category_features")

    def rehearse(self, month: Month, model: str) -> None:
        self.prepare(month)
        parts = self.rank(month, model)
        self.tally_parts(parts, self.write_outcomes(month), self.shared("segments", "offsets"), lift_scores=False)

    def score(self, month: Month, model: str | None, **standardizing: object) -> None:
        self.prepare(month)
        parts = self.rank(month, str(model))
        self.keep(
            "sizes", "from _scratch.segments join (select distinct segment, size from _scratch.offsets) using (segment)"
        )
        scores = [render("scores/standardize", rows=rows, month=month, **standardizing) for rows in parts]
        tasks = [f"from ({rows}) join _scratch.segments using (segment)" for rows in scores]
        shared = self.shared("segments", "offsets", "promises", model=model)
        folder = self.cluster.write(self.cluster.frame(tasks, SCORES, shared), "market", "category")
        note_parquet(self.session, month, scores=self.cluster.publish(folder, "scores", month, "*/*/*.parquet"))

    def tally(self, month: Month) -> None:
        if "scores" not in (files := parquet_of(self.session, month)):
            return super().tally(month)  # DuckDB published this month, so it is small enough to check here.
        self.session.con.execute(f"select max(month) from ({self.stored(month)} limit 1)")  # Fails if a file is lost.
        parts = [f"from {rows}" for rows in self.cluster.slices(self.session, files["scores"][0])]
        self.session.run("scores/save_outcomes", month=month, all_known=True, keep=False)
        segments = self.session.con.sql(f"from {checked_segments(month)}").to_arrow_table()
        self.tally_parts(
            parts, outcomes := self.write_outcomes(month), Shared({"segments": segments}), lift_scores=True
        )
        return note_parquet(
            self.session, month, outcomes=self.cluster.publish(outcomes, "outcomes", month, "*.parquet")
        )

    def keep_current(self, customer_columns: list[str]) -> None:
        """The features are too many to keep, and the customers' columns go beside the scores."""
        self.session.run("scores/drop_features")
        customers = render("scores/customers", setup=self.setup, columns=customer_columns)
        self.session.con.execute(f"create or replace table _liftdb.customers as from ({customers}) limit 0")
        if customer_columns and self.prepared:
            (folder := self.cluster.new_folder()).mkdir()
            tasks = [
                f"create temp view _liftdb_customers as from {rows}; "
                f"copy ({customers}) to {literal(folder / f'{number}.parquet')}; select 1"
                for number, rows in enumerate(self.customer_slices)
            ]
            self.cluster.collect(tasks, Shared())
            files = self.cluster.publish(folder, "customers", self.prepared, "[0-9]*.parquet")
            note_parquet(self.session, self.prepared, customers=files)

    def rank(self, month: Month, model: str) -> list[str]:
        """Score every candidate, fill the scratch table `offsets`, and return the query of each ranked part."""
        from pyspark.sql.functions import desc, spark_partition_id

        scoring = self.candidates(month) + render("scores/raw_scores", model=model, categories=None)
        raw = self.cluster.frame(
            [b + scoring for b in self.buckets], RAW_SCORES, self.shared("category_features", model=model)
        )
        raw = self.cluster.spark.read.parquet(self.cluster.write(raw).as_posix())  # Finding the ranges reads it twice.
        in_order = raw.repartitionByRange(
            self.cluster.tasks_for(sum(self.sizes.values())), "segment", desc("raw_score"), "customer_id"
        )
        files = _partitions(self.cluster.write(in_order.withColumn("part", spark_partition_id()), "part"))
        if not files:
            raise InputError(f"There is nobody to score in {month:%Y-%m}. Check --only and --audience.")
        parts = {part: render("spark/slice", files=pattern, rows=None, hive=False) for part, pattern in files.items()}
        edges = [render("spark/edges", part=part, rows=rows) for part, rows in parts.items()]
        put(self.session, "edges", self.cluster.collect(edges, Shared()))
        self.keep("offsets", render("spark/offsets"))
        return [render("spark/rank", part=part, rows=rows) for part, rows in parts.items()]

    def write_outcomes(self, month: Month) -> Path:
        outcomes = render("scores/transactions/outcomes", month=month)
        tasks = [
            f"{bucket}{outcomes} select {literal(month)} as month, * from _scratch.outcomes" for bucket in self.buckets
        ]
        # A category's rows lie together, so that a task reads only those it needs.
        return self.cluster.write(
            self.cluster.frame(tasks, OUTCOMES, Shared()).repartition("category").sortWithinPartitions("category")
        )

    def tally_parts(self, parts: list[str], outcomes: Path, shared: Shared, *, lift_scores: bool) -> None:
        about = {"rows": "from _scratch.scored", "segments": "_scratch.segments", "lift_scores": lift_scores}
        preludes = [render("spark/outcomes", rows=rows, outcomes=outcomes / "*.parquet") for rows in parts]
        for table, template in {"tallies": "scores/tally", "counting": "scores/counting"}.items():
            put(self.session, table, self.cluster.collect([p + render(template, **about) for p in preludes], shared))

    def features(self, month: Month) -> str:
        return render("scores/transactions/features", setup=self.setup, cutoff=month)

    def candidates(self, month: Month) -> str:
        return self.features(month) + render("scores/transactions/candidates", setup=self.setup, cutoff=month)

    def from_buckets(self, sql: str, *tables: str) -> pa.Table:
        return self.cluster.collect([bucket + sql for bucket in self.buckets], self.shared(*tables))

    def shared(self, *tables: str, model: str | None = None) -> Shared:
        rows = {table: self.session.con.sql(f"from _scratch.{table}").to_arrow_table() for table in tables}
        registry = self.session.registry
        return Shared(rows, {model: registry.models[model].dump()}, registry.curves) if model else Shared(rows)

    def slices(self, table: str) -> list[str]:
        """Return a source's rows in slices: where they lie if set up in place, else through an export."""
        if pattern := parquet_pattern(self.session, table):
            return self.cluster.slices(self.session, pattern, hive=True)
        file = self.cluster.new_folder().with_suffix(".parquet")
        self.session.con.execute(f"copy {ident(named_source(self.session, table).name)} to {literal(file)}")
        return self.cluster.slices(self.session, file.as_posix())

    def deal(self, tasks: list[str], columns: str, buckets: int) -> dict[int, str]:
        """Write the tasks' rows in buckets by customer, and return each bucket's file pattern."""
        from pyspark.sql.functions import pmod, xxhash64

        rows = self.cluster.frame(tasks, columns, Shared()).withColumn("bucket", pmod(xxhash64("customer_id"), buckets))
        return _partitions(self.cluster.write(rows.repartition(buckets, "bucket"), "bucket"))


def _partitions(folder: Path) -> dict[int, str]:
    return {int(path.name.split("=")[1]): (path / "*.parquet").as_posix() for path in sorted(folder.glob("*=*"))}
