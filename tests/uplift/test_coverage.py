"""The short form of benchmarks/uplift_honesty.py."""

import duckdb
import numpy as np
import pandas as pd
import pytest
import uplift_designs
import uplift_honesty

from liftdb.sql import render
from liftdb.store.relations import Relation
from liftdb.uplift.evaluate import Judged


@pytest.mark.full
@pytest.mark.parametrize("design", ["0/1, 80/20 arms", "amount, propensity"])
def test_intervals_cover_the_truth(design):
    covered = uplift_honesty.coverage(300, **uplift_honesty.DESIGNS[design])
    assert covered == pytest.approx(dict.fromkeys(covered, 0.95), abs=0.04)  # Three standard errors.


@pytest.mark.full
@pytest.mark.parametrize("name", uplift_designs.DESIGNS)
def test_intervals_hold_zero_where_there_is_no_effect(name):
    design = uplift_designs.DESIGNS[name]
    campaigns = [design.simulate(np.random.default_rng(seed)) for seed in range(120)]
    figures = ["effect", "autoc"] + (["deciles", "gain"] if name == "8 clusters" else [])
    for figure, intervals in uplift_honesty.null_figures(campaigns, design, figures).items():
        assert intervals.Low.notna().mean() > 0.9, figure
        assert uplift_honesty.holds_zero(intervals) > 0.89, figure  # Three standard errors under 0.95.


def test_the_paired_comparisons_interval_matches_a_bootstrap():
    rng, con = np.random.default_rng(0), duckdb.connect()
    con.execute("create schema _liftdb;" + render("tables/uplift_comparisons"))
    effect, treated = rng.random(1000), rng.random(1000) < 0.3
    scores = {"sharp": effect, "blurred": np.round(effect + rng.normal(0, 0.2, 1000), 1)}
    rows = pd.DataFrame(
        {"treated": treated, "unit": 0, "outcome": rng.normal(4 * treated * effect), "propensity": np.nan}
    )
    rows = pd.concat({model: rows.assign(score=s) for model, s in scores.items()}, names=["grp", "position"])
    con.register("predicted", rows.reset_index().assign(held_out=True))
    con.execute(
        render("uplift/compare", judged=Judged("mail", "Email", "sharp", Relation("predicted"), is_clustered=False))
    )
    [(low, high)] = con.sql("select low, high from _liftdb.uplift_comparisons").fetchall()

    def autoc(score, t, y):
        robust = np.where(t, (y - y[t].mean()) / t.mean(), (y[~t].mean() - y) / (1 - t.mean()))
        _, tie, sizes = np.unique(-score, return_inverse=True, return_counts=True)
        return np.mean(np.repeat(np.bincount(tie, robust) / sizes, sizes).cumsum() / np.arange(1, len(y) + 1))

    y, draws = rows.outcome["sharp"].to_numpy(), rng.integers(1000, size=(250, 1000))
    differences = [np.subtract(*(autoc(s[i], treated[i], y[i]) for s in scores.values())) for i in draws]
    assert high - low == pytest.approx(2 * 1.96 * np.std(differences), rel=0.15)
