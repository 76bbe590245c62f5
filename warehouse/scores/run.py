"""One command's view of a score set: its settings, its source, and where the heavy work is done."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from liftdb.inputs.sources import Source
from liftdb.purchases.reading import named_table
from liftdb.scores.backends.backend import Backend
from liftdb.scores.backends.local import Local
from liftdb.scores.parquet import follow_store
from liftdb.scores.sources.kinds import source_class
from liftdb.scores.sources.source import ScoreSource
from liftdb.scores.windows import WINDOWS, Windows
from liftdb.sql import InputError
from liftdb.store.score_sets import ScoreSet, all_sets
from liftdb.store.session import Session
from liftdb.terms.setup import Setup, stored_setup


@dataclass(frozen=True)
class Run:
    session: Session
    score_set: ScoreSet
    setup: Setup
    backend: Backend
    source: ScoreSource
    windows: Windows


def open_run(score_set: ScoreSet, backend: Backend | None = None, table: Source | None = None) -> Run:
    """Read the set's table as it is now, or the `table` given in its place."""
    session, setup = score_set.session, stored_setup(score_set)
    backend, kind = backend or Local(session), source_class(setup)
    if kind.brings_raw_scores and not table:
        raise InputError(f"These are your own raw scores. Add a {setup.every} with `liftdb scores standardize`.")
    if not kind.runs_on_spark and not isinstance(backend, Local):
        raise InputError("Spark needs a setup made with --transactions.")
    source = kind(backend, score_set, setup, table or named_table(session, setup.source))
    return Run(session, score_set, setup, backend, source, WINDOWS[setup.every])


@contextlib.contextmanager
def open_backend(session: Session, spark: str | None, store: str | None, warehouse: Path) -> Iterator[Backend]:
    if not (spark or store):
        yield Local(session)
        return
    if not (spark and store):
        raise InputError("Spark needs both --spark MASTER and --store PATH.")
    from liftdb.scores.backends.cluster import open_cluster

    with open_cluster(session, spark, store, owner=warehouse.resolve()) as cluster:
        from liftdb.scores.backends.spark import Spark  # Only now is PySpark known to be installed.

        for score_set in all_sets(session):
            follow_store(score_set, cluster.store)
        yield Spark(cluster)
