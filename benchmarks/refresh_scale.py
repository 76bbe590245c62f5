"""The monthly refresh of a simulated shop: against pandas, and as customers and months grow."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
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


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    copying: float = 0.0  # The seconds that a copy of the file takes, which every write makes.

    def less_copy(self) -> "Cost":
        return replace(self, seconds=self.seconds - self.copying, copying=0.0)

    def over(self, other: "Cost") -> str:
        time, cpu = self.seconds / other.seconds, self.cpu_seconds / other.cpu_seconds
        return f"{time:.2f} times the time, {cpu:.2f} times the CPU"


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


def timed(work: Callable[[], object]) -> Cost:
    started, cpu = time.perf_counter(), time.process_time()
    work()
    return Cost(time.perf_counter() - started, time.process_time() - cpu)


def against_pandas(folder: Path, customers: int = 500_000, turns: int = 3) -> None:
    purchases = write_purchases(simulate_shop(customers, 10), folder, 13)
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
    for _ in range(turns):
        copy = liftdb.connect(shutil.copy(db.store.path, folder / "second.duckdb"))
        ours.append(timed(copy.scores.refresh))
        arguments = (purchases, folder / "last.parquet", "2024-02", model, folder)
        theirs.append(timed(partial(pandas_refresh.refresh, *arguments)))
    rows, gap = copy.sql(
        "select count(*), avg(abs(a.RawScore - b.RawScore)) "
        "from CustomerScores a join read_parquet({{ file }}) b using (CustomerId, CategoryCode)",
        file=folder / "scores.parquet",
    ).iloc[0]
    best, peer = (min(costs, key=attrgetter("seconds")) for costs in (ours, theirs))
    print(f"{rows:,.0f} scores: liftdb {best.seconds:.1f} s, pandas {peer.seconds:.1f} s, {peer.over(best)}")
    print(f"Mean difference between their raw scores: {gap:.1e}")


def scale(folder: Path, customers: int = 270_000) -> None:
    """Refresh twice, at two sizes. The first refresh trains, and the second checks a month and keeps the model."""
    _warm_up(folder)
    *_, small, retrained = _compare_training(folder, customers, retrain=True)
    print(f"A refresh that checks and retrains, over one that only checks: {retrained.over(small)}")
    _, large = _compare_training(folder, 10 * customers)
    print(f"Ten times the customers, in month 2: {large.over(small)}")
    with duckdb.connect(folder / f"{10 * customers}.duckdb", read_only=True) as con:
        scan = "select max(columns(*)) from _liftdb.scores where period = (select Period from Status)"
        queries = {"Scan of one month": scan, "Top 500": TOP_500} | {view: f"from {view}" for view in SUMMARIES}
        for name, query in queries.items():
            print(
                f"{name}: {min(timeit.repeat(lambda q=query: con.sql(q).to_arrow_table(), number=1, repeat=3)):.3f} s"
            )


def months(folder: Path, customers: int = 270_000) -> None:
    _warm_up(folder)
    costs = [refresh_cost(db) for db in month_by_month(folder, customers, 12)]
    print(f"Month 12 over month 2, the copy aside: {costs[-1].less_copy().over(costs[1].less_copy())}")


def _warm_up(folder: Path) -> None:
    """Have Numba compile the kernel, which it does once for an installation."""
    for db in month_by_month(folder, 1000, 1):
        db.scores.refresh()


def _compare_training(folder: Path, customers: int, *, retrain: bool = False) -> list[Cost]:
    """Return the costs of the first refresh and of the second, and then of the second with `--retrain` if asked."""
    warehouses = month_by_month(folder, customers, 2)
    first, db = refresh_cost(next(warehouses)), next(warehouses)
    spare = liftdb.connect(shutil.copy(db.store.path, folder / "spare.duckdb")) if retrain else None
    second = refresh_cost(db)
    if len(db.sql("from ScoreModels")) > 1:
        sys.exit("The second refresh trained a model too, so there is nothing to compare.")
    print(f"The refresh that trains, over the one that does not: {first.over(second)}", flush=True)
    return [first, second, refresh_cost(spare, "--retrain")] if spare else [first, second]


def month_by_month(folder: Path, customers: int, months: int) -> Iterator[liftdb.Warehouse]:
    """Yield a shop's warehouse whenever it has the purchases for another refresh."""
    shop = simulate_shop(customers, 20)
    files = sorted(write_purchases(shop, folder, HISTORY + months - 1).iterdir())
    db = liftdb.connect(folder / f"{customers}.duckdb")
    db.load("sales", files[:HISTORY])
    db.scores.setup(
        "sales", date="Date", category="CategoryCode", amount="Amount", customers=shop.customers, market="Market"
    )
    yield db
    for file in files[HISTORY:]:
        db.load("sales", file, append=True)
        yield db


def refresh_cost(db: liftdb.Warehouse, *options: str) -> Cost:
    path = db.store.path
    copying = timeit.timeit(lambda: _copy(path, path.with_name("copy")), number=1)
    size_before, cpu_before = path.stat().st_size, sum(os.times()[2:4])
    seconds, peak, _ = measured("scores", "refresh", path, *options)
    size, cpu = path.stat().st_size, sum(os.times()[2:4]) - cpu_before
    month, scores, version = db.sql("select Period, Scores, ModelVersion from Status").iloc[0]
    print(
        f"{month:%Y-%m}, model {version}: {scores:,} scores in {seconds:.1f} s, the copy {copying:.1f} s; "
        f"{cpu:.1f} s of CPU; peak {peak:.2f} GB; file {size / 1e9:.2f} GB, "
        f"grown by {(size - size_before) / scores:.1f} bytes a score",
        flush=True,
    )
    return Cost(seconds, cpu, copying)


def _copy(source: Path, target: Path) -> None:
    with Path(shutil.copy(source, target)).open("rb") as file:
        os.fsync(file.fileno())
    target.unlink()
