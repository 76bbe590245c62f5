"""The speed of uplift_metrics beside causalml's, and the memory of a fit on many rows."""

import os
import subprocess
import sys
import time
import timeit
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import liftdb


def metrics(folder: Path, rows: int = 10_000_000) -> None:
    from causalml.metrics import auuc_score, qini_score

    rng = np.random.default_rng(0)
    score, treated = rng.random(rows), rng.integers(2, size=rows)
    frame = pd.DataFrame({"score": score, "w": treated, "y": rng.binomial(1, 0.1 + 0.1 * treated * score)})
    db = liftdb.connect(folder / "scale.duckdb", threads=1)  # causalml has one thread too.
    db.load("scored", frame)
    ours = fastest(lambda: db.sql("from uplift_metrics('scored', score, w, y)"))
    theirs = fastest(lambda: (auuc_score(frame), qini_score(frame)))
    print(f"{rows:,} rows: uplift_metrics {ours:.1f} s of CPU, causalml {theirs:.1f} s, ratio {ours / theirs:.2f}")


def fastest(run) -> float:
    return min(timeit.repeat(run, timer=time.process_time, repeat=3, number=1))


def fit(folder: Path, rows: int = 14_000_000) -> None:
    """Run the command with its defaults, from a Parquet file and with no id, which is the costliest way."""
    features = ", ".join(f"hash(i, {number}) % 1000003 / 1000003 as f{number}" for number in range(12))
    duckdb.sql(f"""
        select {features}, hash(i, 'arm') % 100 < 85 as treated,
            hash(i, 'visit') % 1000003 / 1000003 < 0.03 + 0.04 * f0 + 0.03 * treated::int * f1 as visit
        from range({rows}) as numbers(i)
    """).to_parquet(str(folder / "rows.parquet"))
    command = [sys.executable, "-c", "from liftdb.cli import main; main()", "uplift", "fit", folder / "scale.duckdb"]
    roles = ["--treatment", "treated", "--control", "false", "--outcome", "visit"]
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen([*command, "big", "--from", folder / "rows.parquet", *roles]).pid, 0)
    peak = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    print(f"{rows:,} rows by 12 features: exit status {status}, peak {peak:.2f} GB, ", end="")
    print(f"{time.perf_counter() - started:.0f} s elapsed, {usage.ru_utime + usage.ru_stime:.0f} s of CPU")
