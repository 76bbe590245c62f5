"""The short form of benchmarks/uplift_honesty.py."""

import runpy
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

from liftdb.sql import render
from liftdb.store.relations import Relation
from liftdb.uplift.evaluate import Judged

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "uplift_honesty.py"))


@pytest.mark.parametrize("design", ["0/1, 80/20 arms", "amount, propensity"])
def test_intervals_cover_the_truth(design):
    covered = BENCHMARK["coverage"](300, **BENCHMARK["DESIGNS"][design])
    assert covered == pytest.approx(dict.fromkeys(covered, 0.95), abs=0.04)  # Three standard errors.


def test_the_paired_comparisons_interval_matches_a_bootstrap():
    rng, con = np.random.default_rng(0), duckdb.connect()
    con.execute("create schema _liftdb;" + render("tables/uplift_comparisons"))
    effect, treated = rng.random(1000), rng.random(1000) < 0.3
    scores = {"sharp": effect, "blurred": np.round(effect + rng.normal(0, 0.2, 1000), 1)}
    rows = pd.DataFrame({"treated": treated, "outcome": rng.normal(4 * treated * effect), "propensity": np.nan})
    rows = pd.concat({model: rows.assign(uplift=s) for model, s in scores.items()}, names=["model", "position"])
    con.register("predicted", rows.reset_index().assign(held_out=True))
    con.execute(render("uplift/compare", judged=Judged("mail", "Email", "sharp", Relation("predicted"))))
    [(low, high)] = con.sql("select low, high from _liftdb.uplift_comparisons").fetchall()

    def autoc(score, t, y):
        robust = np.where(t, (y - y[t].mean()) / t.mean(), (y[~t].mean() - y) / (1 - t.mean()))
        _, tie, sizes = np.unique(-score, return_inverse=True, return_counts=True)
        return np.mean(np.repeat(np.bincount(tie, robust) / sizes, sizes).cumsum() / np.arange(1, len(y) + 1))

    y, draws = rows.outcome["sharp"].to_numpy(), rng.integers(1000, size=(500, 1000))
    differences = [np.subtract(*(autoc(s[i], treated[i], y[i]) for s in scores.values())) for i in draws]
    assert high - low == pytest.approx(2 * 1.96 * np.std(differences), rel=0.15)
