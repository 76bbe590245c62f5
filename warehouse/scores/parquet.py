"""The record of the rows that Spark runs left as Parquet files, outside the warehouse."""

from pathlib import Path

from liftdb.store.periods import Period
from liftdb.store.score_sets import ScoreSet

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
    noted = {table: files for table, files in (parquet_of(score_set, period) | tables).items() if files}
    periods = (score_set.setting("parquet") or {}) | {str(period.first_day): noted}
    score_set.save_setting("parquet", {day: tables for day, tables in sorted(periods.items()) if tables})


def follow_store(score_set: ScoreSet, store: Path) -> None:
    """Read each period from this store if its run is there, as it is after the store was moved."""
    for day, tables in (score_set.setting("parquet") or {}).items():
        period = Period.parse(day, "period", score_set.every)
        for table, (pattern, count) in tables.items():
            folder, run = run_folders(store, score_set, period, table), pattern[pattern.rindex("run=") :]
            if any(folder.glob(run)):
                note_parquet(score_set, period, **{table: ((folder / run).as_posix(), count)})
