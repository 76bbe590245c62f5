"""Run SQL on Spark's executors, each task in a DuckDB of its own. Spark schedules, retries and shuffles.

Tasks read only files and write only through Spark's committer or to a name of their own, so a lost executor
costs time and nothing else.
"""

from __future__ import annotations

import contextlib
import hashlib
import math
import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from liftdb.purchases.engine import Parts
from liftdb.sql import InputError, render
from liftdb.store.session import Session, blank_session, explain

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

TASK_ROWS, TASK_MEMORY = 2_000_000, "1GB"


@dataclass(frozen=True)
class Udfs:
    """The models and splines that steps have handed to the UDFs, as they are sent to every task."""

    arguments: Mapping[int, Any]

    @classmethod
    def of(cls, session: Session) -> Udfs:
        return cls(dict(session.arguments))

    def results(self, tasks: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatchReader]:
        """On an executor, yield the last result of each task's SQL."""
        for sql in (sql for batch in tasks for sql in batch["sql"].to_pylist()):
            with tempfile.TemporaryDirectory() as spill, blank_session(Path(spill), 1, TASK_MEMORY) as session:
                session.registry.arguments.update(self.arguments)
                yield session.con.sql(sql).to_arrow_reader(100_000)


class Cluster:
    def __init__(self, session: Session, spark: SparkSession, store: Path, work: Path) -> None:
        self.session, self.spark, self.store, self.work = session, spark, store, work
        self._deferred: list[str] = []  # For each task of the next job, statements to run first.

    def defer(self, statements: Sequence[str]) -> None:
        """Have one task run each of these. Jobs are slow to start, so they ride with the next of as many tasks."""
        self._deferred = self._after_deferred(statements)

    def finish(self) -> None:
        """Run what was deferred."""
        if self._deferred:
            self.collect(["select 1"] * len(self._deferred))

    def _after_deferred(self, tasks: Sequence[str]) -> list[str]:
        if len(tasks) != len(self._deferred):
            self.finish()
        earlier, self._deferred = self._deferred or [""] * len(tasks), []
        return [first + then for first, then in zip(earlier, tasks, strict=True)]

    def tasks_for(self, rows: int) -> int:
        return max(math.ceil(rows / TASK_ROWS), self.spark.sparkContext.defaultParallelism)

    def slices(self, pattern: object, *, hive: bool = False) -> Parts:
        """Return parts that together hold the files' rows, about one task's worth in each."""
        files = self.session.rows("scores/backends/spark.file_sizes", pattern=pattern)
        total = sum(rows for _, rows in files)
        most = max(math.ceil(total / self.tasks_for(total)), 1)
        slices: list[tuple[list[str], tuple[int, int] | None]] = []
        room = 0
        for file, rows in files:
            if rows > most:
                slices += [([file], (start, start + most)) for start in range(0, rows, most)]
                room = 0
            elif room > 0:
                slices[-1][0].append(file)
                room -= rows
            else:
                slices.append(([file], None))
                room = most - rows
        return Parts(
            tuple(render("scores/backends/spark.read", files=files, rows=rows, hive=hive) for files, rows in slices)
        )

    def frame(self, parts: Parts) -> DataFrame:
        """Return the parts' rows, which stay on the cluster."""
        from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

        self.finish()
        udfs = Udfs.of(self.session)
        columns = from_arrow_schema(self.session.con.sql(f"from {parts.each[0]} limit 0").to_arrow_table().schema)
        schema = to_arrow_schema(columns)

        def run(tasks: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            return (batch.cast(schema) for rows in udfs.results(tasks) for batch in rows)

        return self._spread([f"from {part}" for part in parts.each]).mapInArrow(run, columns)

    def collect(self, tasks: Sequence[str]) -> pa.Table:
        """Return the tasks' rows, which must be few, with DuckDB's own types."""
        udfs = Udfs.of(self.session)

        def run(tasks: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for rows in udfs.results(tasks):
                with pa.ipc.new_stream(sink := pa.BufferOutputStream(), rows.schema) as writer:
                    writer.write_table(rows.read_all())
                yield pa.record_batch({"rows": [sink.getvalue().to_pybytes()]})

        streams = self._spread(self._after_deferred(tasks)).mapInArrow(run, "rows binary").collect()
        return pa.concat_tables(pa.ipc.open_stream(bytes(stream)).read_all() for (stream,) in streams)

    def write(self, rows: DataFrame, *partitions: str) -> Path:
        """Write Parquet to a new folder that lasts as long as this run."""
        rows.write.partitionBy(*partitions).parquet(_mounted(folder := self.new_folder()))
        return folder

    def read(self, folder: Path) -> DataFrame:
        return self.spark.read.parquet(_mounted(folder))

    def new_folder(self) -> Path:
        return self.work / uuid.uuid4().hex[:12]

    def _spread(self, tasks: Sequence[str]) -> DataFrame:
        """Return one partition per task."""
        return self.spark.createDataFrame(
            self.spark.sparkContext.parallelize([(sql,) for sql in tasks], len(tasks)), "sql string"
        )


def _mounted(folder: Path) -> str:
    """Spark would look for a bare path in its default filesystem, such as HDFS. It does not decode %20."""
    return f"file://{folder.as_posix()}"


@contextlib.contextmanager
def open_cluster(session: Session, master: str, store: str, *, owner: Path) -> Iterator[Cluster]:
    """Start Spark, with an empty working folder in the store. The warehouse's lock makes that folder ours alone."""
    try:
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException
        from pyspark.sql import SparkSession
    except ImportError:
        raise InputError(
            '--spark needs PySpark and Java 17. Install liftdb with its extra: pip install ".[spark]"'
        ) from None
    if "://" in str(store):
        raise InputError("--store must be a folder that the driver and every executor have mounted at the same path.")
    folder = Path(store).expanduser().absolute()
    work = folder / f"_work-{hashlib.sha256(bytes(owner)).hexdigest()[:8]}"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    running = SparkSession.getActiveSession()
    try:
        with contextlib.ExitStack() as stack:
            stack.callback(shutil.rmtree, work, ignore_errors=True)
            spark = running or stack.enter_context(SparkSession.builder.master(master).appName("liftdb").getOrCreate())
            yield Cluster(session, spark, folder, work)
    except (PySparkException, Py4JError) as error:
        causes = [line for line in explain(error).splitlines() if line.strip() and not line.startswith((" ", "\t"))]
        raise InputError("Spark failed, and nothing was published. " + " ".join(causes[:4])) from error
