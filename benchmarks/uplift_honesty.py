"""Do the 95% intervals cover the truth, and does the verdict stay quiet when there is nothing to find?

Usage: python benchmarks/uplift_honesty.py [TABLES [FITS]]
"""

import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import liftdb
from liftdb.demo.experiment import simulate
from liftdb.sql import render, templates

ROWS = 1_000
# In each design the score is uniform on (0, 1) and the true effect is 0.1 + slope * score.
DESIGNS = {
    "0/1, even arms": {"slope": 0.2, "share": 0.5},
    "0/1, no variation": {"slope": 0.0, "share": 0.5},
    "0/1, 80/20 arms": {"slope": 0.2, "share": 0.8},
    "amount": {"slope": 3.0, "share": 0.5, "is_amount": True},
    "amount, propensity": {"slope": 1.0, "share": None, "is_amount": True},
}


def coverage(tables: int, slope: float, share: float | None, is_amount: bool = False) -> dict[str, float]:
    """Return how often each interval holds the value that was worked out from the design."""
    rng, size = np.random.default_rng(0), tables * ROWS
    score = rng.random(size)
    chance = 0.25 + 0.5 * score if share is None else np.full(size, share)
    treated = rng.random(size) < chance
    mean = 0.2 + 0.2 * score + treated * (0.1 + slope * score)
    outcome = rng.gamma(4, mean / 4) if is_amount else rng.random(size) < mean
    con = duckdb.connect(config={"threads": 1})
    for template in templates("macros"):
        con.execute(render(template))
    columns = {"run": np.arange(size) // ROWS, "s": score, "t": treated, "y": outcome, "p": chance}
    con.register("trials", pd.DataFrame(columns))
    given = "t, y, grp := run" + (", propensity := p" if share is None else "")
    effects = con.sql(f"from experiment_effect('trials', {given})").df()
    deciles = con.sql(f"from decile_uplift('trials', s, {given})").df()
    gains = con.sql(f"from cumulative_gain('trials', s, {given}) where Customers = {ROWS * 3 // 10}").df()
    metrics = con.sql(f"from uplift_metrics('trials', s, {given})").df()
    truths = {
        "Effect": (effects.Low, 0.1 + slope / 2, effects.High),
        "Deciles": (deciles.Low, 0.1 + slope * deciles.PredictedUplift, deciles.High),
        "Gain at 30%": (gains.Low, gains.Customers * (0.1 + slope * (1 + gains.Score) / 2), gains.High),
        "Autoc": (metrics.AutocLow, slope / 4, metrics.AutocHigh),
    }
    return {name: np.mean((low <= truth) & (truth <= high)) for name, (low, truth, high) in truths.items()}


def false_claims(fits: int) -> int:
    """Return how many whole fits claim a useful ranking, where the effect is the same for everyone."""
    claims, roles = 0, {"treatment": "Arm", "control": "Control", "outcome": "Outcome", "id": "CustomerId"}
    with tempfile.TemporaryDirectory() as folder:
        db = liftdb.connect(Path(folder) / "null.duckdb", threads=1)
        for seed in range(fits):
            rows = simulate(3_000, world="constant", seed=seed).rows
            claims += db.uplift.fit("null", rows, **roles, compare=()).TargetingHelps.sum()
            print(f"{claims} of {seed + 1}", end="\r", file=sys.stderr)
    return claims


def main(tables: int = 2_000, fits: int = 200) -> None:
    if tables:
        covered = pd.DataFrame({name: coverage(tables, **design) for name, design in DESIGNS.items()}).T
        print(f"Coverage over {tables:,} tables of {ROWS:,} rows\n{covered.round(3).to_string()}", flush=True)
    print(f"Targeting was said to beat random in {false_claims(fits)} of {fits} fits with a constant effect.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
