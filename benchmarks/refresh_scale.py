"""The monthly refresh of a simulated shop: against pandas, and as customers and months grow."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
import timeit
from pathlib import Path

import duckdb
import pandas as pd
import pandas_refresh
import psutil

import liftdb
from liftdb.demo.shop import Shop, simulate_shop
from liftdb.store.models import load_models

MONTHS = [start.date() for start in pd.date_range("2023-01", periods=30, freq="MS")]
HISTORY = 16  # Months before the first refresh: enough that no later one retrains for more history.
TOP_500 = "from CustomerScores where StateCode = 'FL' and CategoryCode = '3491' order by LiftScore desc limit 500"
SUMMARIES = ["Status", "ScoreHealth", "LiftChecks", "LiftCurves", "LocalLift", "ProbabilityBands", "ScoreModels"]


def write_purchases(shop: Shop, folder: Path, months: int) -> Path:
    (folder := folder / f"purchases-{len(shop.customers)}").mkdir()
    for month in MONTHS[:months]:
        shop.purchases(month).to_parquet(folder / f"{month}.parquet")
    return folder


def measured(*arguments: object) -> tuple[float, float, float]:
    """Run a command. Return its seconds, and the peak gigabytes of its own process and of its Spark driver."""
    started, peaks = time.perf_counter(), [0, 0]
    with psutil.Popen(
        [Path(sys.executable).with_name("liftdb"), *map(str, arguments)], stdout=subprocess.DEVNULL
    ) as run:
        while run.poll() is None:
            for index, process in enumerate([run, *run.children()[:1]]):
                with contextlib.suppress(OSError, IndexError):  # It may have just ended.
                    peaks[index] = int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])
            time.sleep(0.1)
    if run.returncode:
        sys.exit(run.returncode)
    return time.perf_counter() - started, peaks[0] * 1024 / 1e9, peaks[1] * 1024 / 1e9


def against_pandas(folder: Path) -> None:
    purchases = write_purchases(simulate_shop(500_000, 10), folder, 13)
    db = liftdb.connect(folder / "first.duckdb")
    db.scores.setup(purchases / "*.parquet", date="Date", category="CategoryCode", amount="Amount")
    db.scores.refresh("2024-01")
    last = "select CustomerId, CategoryCode, RawScore, Probability, Percentile, LiftScore, Purchases"
    joined = "from CustomerScores join ScoreFeatures using (CustomerId, CategoryCode)"
    db.sql(f"copy ({last} {joined}) to {{{{ file }}}}", file=folder / "last.parquet")
    with db.store.read() as session:
        load_models(session)
        model = session.registry.models["scores"]
    ours, theirs = [], []
    for _ in range(3):
        copy = liftdb.connect(shutil.copy(db.store.path, folder / "second.duckdb"))
        ours.append(timeit.timeit(copy.scores.refresh, number=1))
        arguments = (purchases, folder / "last.parquet", "2024-02", model, folder)
        theirs.append(timeit.timeit(lambda arguments=arguments: pandas_refresh.refresh(*arguments), number=1))
    rows, gap = copy.sql(
        "select count(*), avg(abs(a.RawScore - b.RawScore)) "
        "from CustomerScores a join read_parquet({{ file }}) b using (CustomerId, CategoryCode)",
        file=folder / "scores.parquet",
    ).iloc[0]
    print(
        f"{rows:,.0f} scores: liftdb {min(ours):.1f} s, pandas {min(theirs):.1f} s, {min(theirs) / min(ours):.1f} times"
    )
    print(f"Mean difference between their raw scores: {gap:.1e}")


def scale(folder: Path) -> None:
    small = _months(folder, 270_000, 12)
    print(f"Month 12 over month 2, the copy aside: {_ratios(small[-1], small[1])}")
    large = _months(folder, 2_700_000, 2)
    print(f"Ten times the customers, in month 2: {_ratios(large[1], small[1])}")
    with duckdb.connect(folder / "2700000.duckdb", read_only=True) as con:
        scan = "select max(columns(*)) from _liftdb.scores where period = (select Period from Status)"
        queries = {"Scan of one month": scan, "Top 500": TOP_500} | {view: f"from {view}" for view in SUMMARIES}
        for name, query in queries.items():
            print(
                f"{name}: {min(timeit.repeat(lambda q=query: con.sql(q).to_arrow_table(), number=1, repeat=3)):.3f} s"
            )
        blocks = "select count(distinct block_id) * 262144 from pragma_storage_info('_liftdb.scores')"
        [(size, rows)] = con.execute(f"select ({blocks}), count(*) from _liftdb.scores").fetchall()
        print(f"Bytes per stored score: {size / rows:.1f}")


def _months(folder: Path, customers: int, months: int) -> list[tuple[float, float]]:
    """Refresh month after month. Return each one's seconds less the file's copy, and its CPU seconds."""
    shop = simulate_shop(customers, 20)
    files = sorted(write_purchases(shop, folder, HISTORY + months - 1).iterdir())
    db, seconds = liftdb.connect(folder / f"{customers}.duckdb"), []
    db.load("sales", files[:HISTORY])
    db.scores.setup(
        "sales", date="Date", category="CategoryCode", amount="Amount", customers=shop.customers, market="Market"
    )
    for number, file in enumerate([None, *files[HISTORY:]], 1):
        if file:
            db.load("sales", file, append=True)
        copying = timeit.timeit(lambda: _copy(db.store.path, folder / "copy"), number=1)
        cpu = -sum(os.times()[2:4])
        elapsed, peak, _ = measured("scores", "refresh", db.store.path)
        cpu += sum(os.times()[2:4])
        scores, version = db.sql("select Scores, ModelVersion from Status").iloc[0]
        print(
            f"Month {number}, model {version}: {scores:,} scores in {elapsed:.1f} s, the copy {copying:.1f} s; "
            f"{cpu:.1f} s of CPU; peak {peak:.2f} GB; file {db.store.path.stat().st_size / 1e9:.2f} GB",
            flush=True,
        )
        seconds.append((elapsed - copying, cpu))
    return seconds


def _ratios(first: tuple[float, float], second: tuple[float, float]) -> str:
    return f"{first[0] / second[0]:.2f} times the time, {first[1] / second[1]:.2f} times the CPU"


def _copy(source: Path, target: Path) -> None:
    with Path(shutil.copy(source, target)).open("rb") as file:
        os.fsync(file.fileno())
    target.unlink()
