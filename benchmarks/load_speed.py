"""Load a CSV beside DuckDB's `read_csv`, append a day to a large table, and load from PostgreSQL beside pandas.

python benchmarks/load_speed.py csv [ROWS]
python benchmarks/load_speed.py append [ROWS] [PYTHON]    # PYTHON has another release installed, to compare with
python benchmarks/load_speed.py postgres [ROWS]
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import duckdb
import postgres

import liftdb

QUERY = "select * from orders"
ORDERS = """
    create unlogged table orders as
    select n * 7919 % 500000 as customer_id, date '2024-01-01' + (n % 365)::integer as ordered_on,
        'category ' || n % 20 as category, (n % 9973 / 100.0)::numeric(9, 2) as amount
    from generate_series(1::bigint, {rows}) n
"""
PANDAS = "import sys, pandas, sqlalchemy; pandas.read_sql(sys.argv[2], sqlalchemy.create_engine(sys.argv[1]))"
SALES = """
    select 'C' || lpad((hash(n) % 500000)::varchar, 7, '0') as CustomerId,
        date '2024-01-01' + (n * 365 // {rows})::integer as Date, 3000 + hash(n, 1) % 40 as CategoryCode,
        (hash(n, 2) % 20000 / 100)::decimal(9, 2) as Amount
    from range({first}, {last}) t(n)
"""
READ_CSV = "with duckdb.connect(path) as con: con.execute('create table sales as from read_csv(?)', [file])"
LOAD = "liftdb.connect(path).load('sales', file, append=True)"
PROGRAM = """
import sys, time, {imports}
for path, file in zip(sys.argv[1::2], sys.argv[2::2]):
    started = time.process_time()
    {call}
print(time.process_time() - started)
"""
RUNS = 3


def measure(command: list) -> tuple[float, float, float]:
    """Return a program's seconds, its CPU seconds, and its peak memory in GB."""
    started = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed.")
    return time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def cpu_seconds(python: str, call: str, start: Path | None, file: Path) -> tuple[float, float]:
    """Return the least CPU time that loading a file takes as a command, and as a call in a running Python.

    Each run begins with a copy of the warehouse `start`, or with none.
    """
    first, second = file.with_name("first.duckdb"), file.with_name("second.duckdb")

    def fresh(path: Path) -> Path:
        path.unlink(missing_ok=True)
        return shutil.copy(start, path) if start else path

    program = [python, "-c", PROGRAM.format(imports="liftdb" if call == LOAD else "duckdb", call=call)]
    commands, calls = [], []
    for _ in range(RUNS):
        load = [Path(python).with_name("liftdb"), "load", fresh(first), "sales", file, "--append"]
        commands.append(measure(load if call == LOAD else [*program, first, file])[1])
        twice = [*program, fresh(first), file, fresh(second), file]  # The first call pays for the imports.
        calls.append(float(subprocess.run(twice, capture_output=True, check=True).stdout))
    return min(commands), min(calls)


def show(title: str, ours: tuple[float, float], peer: tuple[float, float]) -> None:
    for way, mine, theirs in zip(("command", "Python"), ours, peer, strict=True):
        print(f"{title}, {way}: {mine:.2f} CPU s against {theirs:.2f}, or {mine / theirs:.2f} times")


def from_csv(folder: Path, rows: int = 1_000_000) -> None:
    duckdb.sql(SALES.format(rows=rows, first=0, last=rows)).to_csv(str(file := folder / "sales.csv"))
    liftdb.connect(existing := folder / "existing.duckdb").sql("create table other as select 1")
    peer = cpu_seconds(sys.executable, READ_CSV, None, file)
    show(f"{rows:,} rows into a warehouse", cpu_seconds(sys.executable, LOAD, existing, file), peer)
    show(f"{rows:,} rows into a new file", cpu_seconds(sys.executable, LOAD, None, file), peer)


def append_a_day(folder: Path, rows: int = 10_000_000, other_python: str = sys.executable) -> None:
    duckdb.sql(SALES.format(rows=rows, first=0, last=rows)).to_csv(str(year := folder / "year.csv"))
    duckdb.sql(SALES.format(rows=rows, first=rows, last=rows + rows // 365)).to_csv(str(day := folder / "day.csv"))
    times = []
    for number, python in enumerate([sys.executable, other_python]):
        measure([Path(python).with_name("liftdb"), "load", start := folder / f"{number}.duckdb", "sales", year])
        times.append(cpu_seconds(python, LOAD, start, day))
    show(f"A day onto {rows:,} rows", *times)


def from_postgres(folder: Path, rows: int = 10_000_000) -> None:
    path, program = folder / "load.duckdb", Path(sys.executable).with_name("liftdb")
    with postgres.running() as server:
        server.sql(ORDERS.format(rows=rows))
        expected = server.sql("select count(*)::text, sum(amount)::text from orders")  # This also warms the cache.
        load = [program, "load", path, "orders", server.url, "--replace", "--memory-limit", "500MB", "--query"]
        fifth = measure([*load, f"{QUERY} limit {rows // 5}"])
        ours = measure([*load, QUERY])
        peer = measure([sys.executable, "-c", PANDAS, server.url.replace("://", "+psycopg2://"), QUERY])
    with duckdb.connect(path, read_only=True) as con:
        assert con.execute("select count(*)::varchar, sum(amount)::varchar from orders").fetchall() == expected
    for name, (seconds, cpu, memory) in {"liftdb, a fifth": fifth, "liftdb": ours, "pandas.read_sql": peer}.items():
        print(f"{name:16} {seconds:6.1f} s {cpu:6.1f} CPU s {memory:5.2f} GB")
    print(f"{rows:,} rows: {ours[0] / peer[0]:.2f} of pandas' time, in {ours[2] / peer[2]:.2f} of its memory")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        part = {"csv": from_csv, "append": append_a_day, "postgres": from_postgres}[sys.argv[1]]
        part(Path(scratch), *map(int, sys.argv[2:3]), *sys.argv[3:])
