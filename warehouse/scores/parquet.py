"""The record of the rows that Spark runs left as Parquet files, outside the warehouse."""

from collections.abc import Iterable
from pathlib import Path

from liftdb.store.score_sets import ScoreSet, all_sets
from liftdb.store.session import Session
from liftdb.terms.periods import Period

Files = tuple[str, int]  # A pattern, and how many files it must match.


def run_folders(store: Path, score_set: ScoreSet, period: Period, table: str) -> Path:
    """Return the folder that holds every run of a period's "scores", "outcomes" or "customers"."""
    root = store if score_set.is_default else store / "sets" / score_set.name
    return root / table / f"{period.every}={period.first_day}"


def parquet_of(score_set: ScoreSet, period: Period) -> dict[str, Files]:
    """Return the files of each of a period's tables that is not in the warehouse."""
    return (score_set.setting("parquet") or {}).get(str(period.first_day), {})


def note_parquet(score_set: ScoreSet, period: Period, **tables: Files | None) -> None:
    """Record where tables are now. None means in the warehouse."""
    _note_runs(score_set, tables.values())
    noted = {table: files for table, files in (parquet_of(score_set, period) | tables).items() if files}
    periods = (score_set.setting("parquet") or {}) | {str(period.first_day): noted}
    score_set.save_setting("parquet", {day: tables for day, tables in sorted(periods.items()) if tables})


def _note_runs(score_set: ScoreSet, more: Iterable[Files | None]) -> None:
    """Remember the runs that a period reads, and new ones, for `forget` to reach after the period has let them go."""
    new = {files[0] for files in more if files}
    if patterns := {*every_run(score_set.session), *new}:
        score_set.session.save_setting("spark_runs", sorted(patterns))


def every_run(session: Session) -> list[str]:
    """Return the file pattern of all that Spark has written for this warehouse, whether or not it is still read."""
    periods = [tables for score_set in all_sets(session) for tables in (score_set.setting("parquet") or {}).values()]
    in_use = {pattern for tables in periods for pattern, _ in tables.values()}
    return sorted(in_use.union(session.setting("spark_runs") or []))


def follow_store(score_set: ScoreSet, store: Path) -> None:
    """Read each period from this store if its run is there, as it is after the store was moved."""
    for day, tables in (score_set.setting("parquet") or {}).items():
        period = Period.parse(day, "period", score_set.every, score_set.week_start)
        for table, (pattern, count) in tables.items():
            folder, run = run_folders(store, score_set, period, table), pattern[pattern.rindex("run=") :]
            if any(folder.glob(run)):
                note_parquet(score_set, period, **{table: ((folder / run).as_posix(), count)})
