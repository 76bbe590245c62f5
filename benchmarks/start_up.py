"""What a newcomer and an analyst wait for, in CPU seconds.

python benchmarks/start_up.py
"""

import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

OURS = Path(sys.executable).with_name("liftdb")
BARE = "import duckdb, sys; print(duckdb.connect(sys.argv[1], read_only=True).sql('select 1').fetchall())"


def cpu_seconds(command):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    subprocess.run(command, check=True, capture_output=True)
    return used() - before


def compare(name, ours, peer, runs):
    """The two take turns, and each figure is a median."""
    turns = [(cpu_seconds(ours), cpu_seconds(peer)) for _ in range(runs)]
    mine, theirs = map(statistics.median, zip(*turns, strict=True))
    print(f"{name}: {mine:.2f} s against {theirs:.2f} s, a ratio of {mine / theirs:.2f}", flush=True)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cpu_seconds([OURS, "demo", folder / "warming"])
        print(f"demo: {cpu_seconds([OURS, 'demo', folder]):.1f} s")
        file = folder / "demo.duckdb"
        print(f"report: {cpu_seconds([OURS, 'report', file]):.1f} s")
        compare(
            "select 1, against bare DuckDB", [OURS, "sql", file, "select 1"], [sys.executable, "-c", BARE, file], 15
        )


if __name__ == "__main__":
    main()
