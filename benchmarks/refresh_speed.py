"""A refresh of 500,000 customers by 10 categories, beside an earlier release's. The two take turns.

python benchmarks/refresh_speed.py PATH_OF_THE_RELEASES_LIFTDB_COMMAND
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from refresh_scale import HISTORY, MONTHS, Cost, write_purchases
from start_up import OURS, cpu_seconds

from liftdb.demo.shop import simulate_shop

TURNS = 2


def cost(command: Path, *arguments: object) -> Cost:
    started = time.perf_counter()
    cpu = cpu_seconds([command, "scores", *arguments])
    return Cost(time.perf_counter() - started, cpu)


def report(name: str, ours: Cost, theirs: Cost) -> None:
    print(f"{name}: {ours.seconds:.1f} s and {ours.cpu_seconds:.1f} s of CPU, {ours.over(theirs)}", flush=True)


def main(release: Path, folder: Path) -> None:
    purchases = write_purchases(simulate_shop(500_000, 10), folder, HISTORY + 1) / "*.parquet"
    files = {OURS: folder / "ours.duckdb", release: folder / "theirs.duckdb"}
    columns = ["--date", "Date", "--category", "CategoryCode", "--amount", "Amount"]
    for command, file in files.items():
        cost(command, "setup", file, "--transactions", purchases, *columns)
    month = f"{MONTHS[HISTORY]:%Y-%m}"
    first = [cost(command, "refresh", file, "--month", month) for command, file in files.items()]
    report("A refresh that trains", *first)
    for _ in range(TURNS):
        copies = {command: shutil.copy(file, file.with_stem(f"{file.stem}_copy")) for command, file in files.items()}
        report("An ordinary refresh", *(cost(command, "refresh", copy) for command, copy in copies.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
