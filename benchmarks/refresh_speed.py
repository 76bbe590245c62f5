"""A shop of 500,000 customers by 10 categories, beside another installation of liftdb. The two take turns.

python benchmarks/refresh_speed.py PATH_OF_THE_OTHER_LIFTDB_COMMAND [refresh | backtest]
"""

import shutil
import sys
import tempfile
import time
import timeit
from pathlib import Path

import duckdb
from refresh_scale import HISTORY, MONTHS, Cost, write_purchases
from start_up import OURS, cpu_seconds

from liftdb.demo.shop import simulate_shop

TURNS = 2
COLUMNS = ["--date", "Date", "--category", "CategoryCode", "--amount", "Amount"]
QUERIES = {
    "Top 500": "from CustomerScores order by LiftScore desc limit 500",
    "One customer's rows": "from CustomerScores where CustomerId = 'C0123456'",
    "All of CustomerScores": "from CustomerScores",
}


def cost(command: Path, *arguments: object) -> Cost:
    started = time.perf_counter()
    cpu = cpu_seconds([command, *arguments])
    return Cost(time.perf_counter() - started, cpu)


def report(name: str, ours: Cost, theirs: Cost) -> None:
    print(f"{name}: {ours.seconds:.1f} s and {ours.cpu_seconds:.1f} s of CPU, {ours.over(theirs)}", flush=True)


def query_seconds(file: Path, query: str) -> float:
    """Return the least time in which plain DuckDB hands over a query's rows."""
    with duckdb.connect(file, read_only=True) as con:
        return min(timeit.repeat(lambda: con.sql(query).to_arrow_table(), number=1, repeat=3))


def refresh(files: dict[Path, Path], last_month: Path) -> None:
    report("A refresh that trains", *(cost(command, "scores", "refresh", file) for command, file in files.items()))
    for command, file in files.items():
        cost(command, "load", file, "sales", last_month, "--append")
    for _ in range(TURNS):
        copies = {command: shutil.copy(file, file.with_stem(f"{file.stem}_copy")) for command, file in files.items()}
        report("An ordinary refresh", *(cost(command, "scores", "refresh", copy) for command, copy in copies.items()))
    ours, theirs = (copies[command].stat().st_size - file.stat().st_size for command, file in files.items())
    print(f"It adds {ours / 1e6:.1f} MB to the file, {ours / theirs:.2f} times as much")
    for name, query in QUERIES.items():
        ours, theirs = (query_seconds(copy, query) for copy in copies.values())
        print(f"{name}: {ours:.3f} s, {ours / theirs:.2f} times as long")


def backtest(files: dict[Path, Path], _: Path) -> None:
    months = ["--start", f"{MONTHS[HISTORY - 6]:%Y-%m}", "--end", f"{MONTHS[HISTORY - 1]:%Y-%m}"]
    report("Six months", *(cost(command, "scores", "backtest", file, *months) for command, file in files.items()))


def main(other: Path, part: str, folder: Path) -> None:
    *history, last_month = sorted(write_purchases(simulate_shop(500_000, 10), folder, HISTORY + 1).iterdir())
    files = {OURS: folder / "ours.duckdb", other: folder / "theirs.duckdb"}
    for command, file in files.items():
        cost(command, "load", file, "sales", *history)
        cost(command, "scores", "setup", file, "--transactions", "sales", *COLUMNS)
    {"refresh": refresh, "backtest": backtest}[part](files, last_month)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "refresh", Path(scratch))
