"""What a newcomer and an analyst wait for, in CPU seconds, beside an earlier release.

python benchmarks/start_up.py PATH_OF_THE_RELEASES_LIFTDB_COMMAND
"""

import resource
import shutil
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


def main(release):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cpu_seconds([OURS, "demo", folder / "warming"])
        compare("demo", [OURS, "demo", folder / "ours"], [release, "demo", folder / "theirs"], runs=1)

        theirs = folder / "theirs" / "demo.duckdb"
        same = shutil.copy(theirs, folder / "same.duckdb")
        cpu_seconds([OURS, "sql", same, "create table upgraded (n integer)"])
        compare("report", [OURS, "report", same], [release, "report", theirs], runs=3)
        compare(
            "select 1, against bare DuckDB", [OURS, "sql", same, "select 1"], [sys.executable, "-c", BARE, same], 15
        )


if __name__ == "__main__":
    main(sys.argv[1])
