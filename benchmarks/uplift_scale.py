"""The speed of uplift_metrics and of a fit beside causalml's, and the memory of a fit on many rows."""

import os
import subprocess
import sys
import time
import timeit
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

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


def learners(folder: Path) -> None:
    """Time a whole fit with its defaults, on one thread, beside the peers' fit and prediction."""
    from uplift_peers import causalml_r, causalml_x

    db = liftdb.connect(folder / "learners.duckdb", threads=1)
    for rows, width in [(100_000, 20), (20_000, 1_000)]:
        rng = np.random.default_rng(0)
        x, treated = rng.normal(size=(rows, width)), rng.integers(2, size=rows)
        change = treated * (0.2 + 0.4 * (x[:, 3] > 0) + 0.2 * x[:, 4])
        y = rng.binomial(1, expit(-1.5 + 0.6 * x[:, 0] + 0.4 * x[:, 1] * x[:, 2] + change))
        frame = pd.DataFrame(x).add_prefix("f").assign(id=np.arange(rows), treated=treated, y=y)
        runs = {
            "uplift fit": partial(db.uplift.fit, "timed", frame, treatment="treated", control=0, outcome="y", id="id"),
            "causalml R": partial(causalml_r, x, treated, y, x),
            "causalml X": partial(causalml_x, x, treated, y, x),
        }
        with threadpool_limits(1):
            seconds = {name: fastest(run, 3 if width < 100 else 1) for name, run in runs.items()}
        times = ", ".join(f"{name} {taken:.1f} s" for name, taken in seconds.items())
        ratio = seconds["uplift fit"] / seconds["causalml R"]
        print(f"{rows:,} rows by {width:,} features, CPU: {times}; {ratio:.2f} of the R-learner's", flush=True)


def fastest(run, tries: int = 3) -> float:
    return min(timeit.repeat(run, timer=time.process_time, repeat=tries, number=1))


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
