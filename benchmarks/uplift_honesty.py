"""Do the 95% intervals cover the truth, and does the verdict stay quiet when there is nothing to find?

Usage: python benchmarks/uplift_honesty.py [coverage|designs|clean|fits [RUNS]]
"""

import itertools
import logging
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import uplift_designs
from uplift_designs import Design

import liftdb
from liftdb.demo.experiment import simulate
from liftdb.inputs.sources import Source
from liftdb.sql import render, templates
from liftdb.sql.renderer import _environment
from liftdb.terms.assignment import Assignment
from liftdb.uplift.campaign import Campaign, read_campaign
from liftdb.uplift.doubts import doubt_of
from liftdb.uplift.experiment import Experiment
from liftdb.uplift.fit import examine
from liftdb.uplift.sample import CONTROL, Sample
from liftdb.uplift.vetting import Vetted

PLAIN = Design(uplift_designs.clean)  # No option.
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


def null_figures(campaigns: list[pd.DataFrame], design: Design, figures: Sequence[str]) -> dict[str, pd.DataFrame]:
    """Return the intervals that a fit would give each campaign, with the design's option. Age is the score."""
    rows = pd.concat(campaigns, keys=range(len(campaigns)), names=["grp"]).reset_index(level="grp")
    columns = {"unit": rows.get(design.cluster, 0), "stratum": rows.get(design.strata, 0)}
    trials = rows[["grp", "outcome"]].assign(treated=rows.arm == "mail", score=rows.age, **columns)
    template = _environment().from_string(Path(__file__).with_name("uplift_null.sql").read_text())
    with duckdb.connect(config={"threads": 1}) as con:
        con.register("trials", trials)
        options = {"clustered": bool(design.cluster), "stratified": bool(design.strata)}
        return {figure: con.sql(template.render(figure=figure, **options)).df() for figure in figures}


def holds_zero(intervals: pd.DataFrame) -> float:
    """Return the share of the stated intervals that hold 0."""
    stated = intervals.dropna(subset=["Low", "High"])
    return ((stated.Low <= 0) & (stated.High >= 0)).mean()


def doubted(campaigns: Iterable[pd.DataFrame]) -> list[bool]:
    """Return whether a fit would doubt each campaign. These are its own steps, stopped before any model."""
    assignment, found = Assignment("arm", "none"), []
    with tempfile.TemporaryDirectory() as folder:
        store = liftdb.connect(Path(folder) / "null.duckdb", threads=1).store
        with store.write("benchmark") as session:
            for number, rows in enumerate(campaigns):
                with session.scope():
                    table = session.take("rows", pa.Table.from_pandas(rows, preserve_index=False))
                    source = Source("rows", str(table), session.columns(table), None)
                    campaign = read_campaign(session, source, None, assignment, "outcome")
                    record = Experiment(str(number), None, None, assignment, "outcome", [], list(campaign.arms))
                    *_, doubts = examine(session, record, campaign, holdout=0.3, seed=0)
                    found.append(any(doubts.values()))
    return found


def split_is_doubted(rows: pd.DataFrame) -> bool:
    """Return whether a fit's test of the split doubts a campaign. This skips the SQL, and so the balance test too."""
    treated, columns = (rows.arm == "mail").to_numpy(), rows.columns.drop(["arm", "outcome"])
    table = pa.Table.from_pandas(rows.assign(**{"__unit": np.arange(len(rows)), "__stratum": ""}))
    sizes = {"arms": {"mail": treated.sum()}, "controls": np.sum(~treated), "blanks": {"mail": 0, "none": 0}}
    campaign = Campaign(None, None, None, Assignment("arm", "none"), None, {}, **sizes)
    arrays = {"arm": np.where(treated, 0, CONTROL), "outcome": rows.outcome, "held_out": None, "propensity": None}
    return doubt_of(Sample(campaign, dict.fromkeys(columns), None, table, **arrays), Vetted(), "mail") is not None


def null_design(design: Design, runs: int) -> dict[str, float]:
    """Return how often an effect is claimed where there is none, and how often the intervals hold 0."""
    campaigns = [design.simulate(np.random.default_rng(seed)) for seed in range(runs)]
    looks_real = null_figures(campaigns, PLAIN, ["effect"])["effect"].PValue < 0.05
    doubts = [split_is_doubted(rows) for rows in itertools.compress(campaigns, looks_real)]
    figures = null_figures(campaigns, design, ["effect", "deciles", "gain", "autoc"])
    return {
        "p < 0.05": looks_real.mean(),
        "claimed": doubts.count(False) / runs,
        "claimed with the option": (figures["effect"].PValue < 0.05).mean(),
    } | {figure: holds_zero(intervals) for figure, intervals in figures.items()}


def report_coverage(tables: int = 1_000) -> None:
    covered = pd.DataFrame({name: coverage(tables, **design) for name, design in DESIGNS.items()}).T
    print(f"Coverage over {tables:,} tables of {ROWS:,} rows\n{covered.round(3).to_string()}")


def report_designs(runs: int = 1_000) -> None:
    for name, design in uplift_designs.DESIGNS.items():
        shares = ", ".join(f"{figure} {share:.1%}" for figure, share in null_design(design, runs).items())
        print(f"{name}, {runs:,} runs with no effect: {shares}", flush=True)


def report_clean(runs: int = 1_000) -> None:
    doubts = doubted(uplift_designs.clean(np.random.default_rng(seed)) for seed in range(runs))
    print(f"A doubt was raised in {sum(doubts)} of {runs:,} clean experiments.")


def report_fits(fits: int = 200) -> None:
    claims, roles = 0, {"treatment": "Arm", "control": "Control", "outcome": "Outcome", "id": "CustomerId"}
    with tempfile.TemporaryDirectory() as folder:
        db = liftdb.connect(Path(folder) / "null.duckdb", threads=1)
        for seed in range(fits):
            rows = simulate(3_000, world="constant", seed=seed).rows
            claims += db.uplift.fit("null", rows, **roles, compare=()).TargetingHelps.sum()
    print(f"Targeting was said to beat random in {claims} of {fits} fits with a constant effect.")


PARTS = {
    "coverage": report_coverage,
    "designs": report_designs,
    "clean": report_clean,
    "fits": report_fits,
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for part in sys.argv[1:2] or PARTS:
        PARTS[part](*map(int, sys.argv[2:]))
