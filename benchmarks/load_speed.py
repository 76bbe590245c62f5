"""Load rows from a PostgreSQL of its own: `liftdb load` against `pandas.read_sql`, each in a fresh process.

python benchmarks/load_speed.py [ROWS]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import duckdb
import postgres

QUERY = "select * from orders"
ORDERS = """
    create unlogged table orders as
    select n * 7919 % 500000 as customer_id, date '2024-01-01' + (n % 365)::integer as ordered_on,
        'category ' || n % 20 as category, (n % 9973 / 100.0)::numeric(9, 2) as amount
    from generate_series(1::bigint, {rows}) n
"""
PANDAS = "import sys, pandas, sqlalchemy; pandas.read_sql(sys.argv[2], sqlalchemy.create_engine(sys.argv[1]))"


def measure(command: list) -> tuple[float, float, float]:
    """Return a program's seconds, its CPU seconds, and its peak memory in GB."""
    started = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed.")
    return time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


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
        from_postgres(Path(scratch), *map(int, sys.argv[1:]))
