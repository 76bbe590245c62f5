"""Do the 95% intervals cover the truth, and does the verdict stay quiet when there is nothing to find?

Usage: python benchmarks/uplift_honesty.py [coverage|designs|claims|clean|adjusted [RUNS]]
"""

import contextlib
import itertools
import logging
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import uplift_designs
from uplift_designs import Design

import liftdb
from liftdb.inputs.sources import Source
from liftdb.sql import render, templates
from liftdb.sql.renderer import _environment
from liftdb.store.session import Session
from liftdb.terms.assignment import Assignment
from liftdb.uplift import outcomes
from liftdb.uplift.campaign import Campaign, read_campaign
from liftdb.uplift.doubts import doubt_of
from liftdb.uplift.experiment import Experiment
from liftdb.uplift.fit import examine
from liftdb.uplift.sample import CONTROL, Sample
from liftdb.uplift.vetting import Vetted

PLAIN = Design(uplift_designs.clean)  # No option.
EVEN = Assignment("arm", "none")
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


@contextlib.contextmanager
def scratch_session() -> Iterator[Session]:
    with tempfile.TemporaryDirectory() as folder:
        store = liftdb.connect(Path(folder) / "null.duckdb", threads=1).store
        with store.write("benchmark") as session:
            yield session


def examined(
    session: Session,
    rows: pd.DataFrame,
    assignment: Assignment = EVEN,
    outcome: str = "outcome",
    exclude: Sequence[str] = (),
) -> tuple[Sample, Vetted, dict[str, str | None]]:
    """Return a fit's sample, features and doubts. These are its own steps, stopped before any model."""
    table = session.take("rows", pa.Table.from_pandas(rows, preserve_index=False))
    campaign = read_campaign(
        session, Source("rows", str(table), session.columns(table), None), None, assignment, outcome
    )
    record = Experiment(str(table), None, None, assignment, outcome, exclude, list(campaign.arms))
    return examine(session, record, campaign, holdout=0.3, seed=0)


def split_is_doubted(session: Session, rows: pd.DataFrame) -> bool:
    """Return whether a fit's test of the split doubts a campaign. This skips the leak guards and the balance test."""
    treated, place = (rows.arm == "mail").to_numpy(), np.arange(len(rows))
    ours = {"arm": rows.arm, "outcome": rows.outcome, "unit": place, "position": place, "cluster": place, "stratum": ""}
    ours |= {"propensity": treated.mean(), "shares": [[1.0]] * len(rows)}
    table = pa.Table.from_pandas(rows.assign(**{f"__{name}": values for name, values in ours.items()}))
    sizes = {"arms": {"mail": treated.sum()}, "controls": np.sum(~treated), "blanks": {"mail": 0, "none": 0}}
    arrays = np.where(treated, 0, CONTROL), rows.outcome.to_numpy(), None, table["__propensity"].to_numpy()
    with session.scope():
        stored = session.take("rows", table)
        campaign = Campaign(None, stored, None, EVEN, SimpleNamespace(sql="outcome"), {}, **sizes)
        sample = Sample(campaign, dict.fromkeys(rows.columns.drop(["arm", "outcome"])), stored, table, *arrays)
        return doubt_of(session, sample, Vetted(), "mail") is not None


def false_effects(design: Design, runs: int) -> tuple[list[pd.DataFrame], dict[str, float]]:
    """Return campaigns with no effect, and how often one is claimed without the design's option."""
    campaigns = [design.simulate(np.random.default_rng(seed)) for seed in range(runs)]
    looks_real = null_figures(campaigns, PLAIN, ["effect"])["effect"].PValue < 0.05
    with scratch_session() as session:
        doubts = [split_is_doubted(session, rows) for rows in itertools.compress(campaigns, looks_real)]
    return campaigns, {"p < 0.05": looks_real.mean(), "claimed": doubts.count(False) / runs}


def adjusted_interval(session: Session, rows: pd.DataFrame, assignment: Assignment) -> tuple[float, float]:
    """Return the adjusted effect's interval, by a fit's own steps but for its models of the effect."""
    with session.scope():
        sample, vetted, _ = examined(session, rows, assignment)
        trial, name = sample.trial(vetted.features, "mail", threads=1), str(sample.rows)
        outcomes.record(session, name, sample, "mail", [outcomes.Expected(*trial.outcomes[:2])])
        return session.con.sql(
            f"select adjusted_low, adjusted_high from _liftdb.uplift_outcomes where experiment = '{name}'"
        ).fetchall()[0]


def null_design(design: Design, runs: int) -> dict[str, float]:
    """Return how often an effect is claimed where there is none, and how often the intervals hold 0."""
    campaigns, shares = false_effects(design, runs)
    figures = null_figures(campaigns, design, ["effect", "deciles", "gain", "autoc"])
    shares["claimed with the option"] = (figures["effect"].PValue < 0.05).mean()
    return shares | {figure: holds_zero(intervals) for figure, intervals in figures.items()}


def percentages(shares: dict[str, float]) -> str:
    return ", ".join(f"{figure} {share:.1%}" for figure, share in shares.items())


def report_coverage(tables: int = 1_000) -> None:
    covered = pd.DataFrame({name: coverage(tables, **design) for name, design in DESIGNS.items()}).T
    print(f"Coverage over {tables:,} tables of {ROWS:,} rows\n{covered.round(3).to_string()}")


def report_designs(runs: int = 1_000) -> None:
    for name, design in uplift_designs.DESIGNS.items():
        print(f"{name}, {runs:,} runs with no effect: {percentages(null_design(design, runs))}", flush=True)


def report_claims(runs: int = 1_000) -> None:
    for name, design in (uplift_designs.DESIGNS | {"second wave": uplift_designs.SECOND_WAVE}).items():
        shares = percentages(false_effects(design, runs)[1])
        print(f"{name}, {runs:,} runs with no effect and no option: {shares}", flush=True)


def report_clean(runs: int = 1_000) -> None:
    with scratch_session() as session:
        for simulate in (uplift_designs.clean, uplift_designs.opened):
            doubts = sum(split_is_doubted(session, simulate(np.random.default_rng(seed))) for seed in range(runs))
            print(f"{simulate.__name__}: a doubt was raised in {doubts} of {runs:,} sound experiments.", flush=True)


def report_adjusted(runs: int = 200) -> None:
    with scratch_session() as session:
        for is_chosen in (False, True):
            campaigns = (uplift_designs.varied(np.random.default_rng(seed), is_chosen) for seed in range(runs))
            assignment = replace(EVEN, observational=is_chosen)
            low, high = np.transpose([adjusted_interval(session, rows, assignment) for rows in campaigns])
            covered, width = np.mean((low <= 1) & (high >= 1)), np.mean(high - low)
            print(f"observational={is_chosen}: covered {covered:.1%} of {runs} runs, width {width:.3f}", flush=True)


PARTS = {
    "coverage": report_coverage,
    "designs": report_designs,
    "claims": report_claims,
    "clean": report_clean,
    "adjusted": report_adjusted,
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for part in sys.argv[1:2] or PARTS:
        PARTS[part](*map(int, sys.argv[2:]))
