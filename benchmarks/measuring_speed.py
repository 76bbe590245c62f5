"""Measure 40 lists, and count 30 months of a control group again, beside another installation of liftdb.

python benchmarks/measuring_speed.py PATH_OF_THE_OTHER_LIFTDB_COMMAND
"""

import sys
import tempfile
from pathlib import Path

from refresh_speed import COLUMNS, cost, report
from start_up import OURS

from liftdb.demo.shop import simulate_shop

CUSTOMERS, LISTS = 50_000, 40
CREATE = "call create_list('l{0}', $$from CustomerScores where hash(CustomerId) % 40 = {0}$$, holdout := 0.2);"


def main(other: Path, folder: Path) -> None:
    sales = simulate_shop(CUSTOMERS).history("2022-01", 34)
    sales.query("Date < '2024-10-01'").to_parquet(history := folder / "history.parquet")
    sales.query("Date >= '2024-10-01'").to_parquet(october := folder / "october.parquet")
    files = {OURS: folder / "ours.duckdb", other: folder / "theirs.duckdb"}
    for command, file in files.items():
        cost(command, "load", file, "sales", history)
        cost(command, "scores", "setup", file, "--transactions", "sales", *COLUMNS)
        cost(command, "scores", "refresh", file)
        cost(command, "sql", file, "\n".join(map(CREATE.format, range(LISTS))))
        cost(command, "load", file, "sales", october, "--append")
    report(f"{LISTS} lists", *(cost(command, "list", "results", file) for command, file in files.items()))
    for command, file in files.items():
        cost(command, "control", "start", file, "--share", "0.1", "--on", "2022-05-01")
    report("30 months", *(cost(command, "control", "results", file, "--recount") for command, file in files.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
