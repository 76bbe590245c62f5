"""The table macros, against worked checks, slow NumPy references and known truth."""

import itertools

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from liftdb.sql import render, templates

RANKED = ["decile_uplift", "cumulative_gain", "uplift_metrics"]


@pytest.fixture(scope="module")
def query():
    con = duckdb.connect()
    for template in templates("macros"):
        con.execute(render(template))

    def run(call, **columns):
        con.register("trial", pd.DataFrame(columns))
        return con.sql(f"from {call}").df()

    return run


def tied_table(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(40, 300))
    s = rng.integers(rng.choice([3, 20, 1000]), size=rows) / 7
    p = rng.uniform(0.2, 0.8, rows) if seed % 3 == 0 else np.full(rows, 0.3)
    y = rng.normal(5, 2, rows) if seed % 2 else (rng.random(rows) < 0.4).astype(float)
    return {"s": s, "t": rng.random(rows) < p, "y": y, "p": p}


def slow_effect(rows, t, y, p, **_):
    if t[rows].all() or not t[rows].any():
        return np.nan
    return np.average(y[rows & t], weights=1 / p[rows & t]) - np.average(y[rows & ~t], weights=1 / (1 - p[rows & ~t]))


def area(x, y):
    known = ~np.isnan(y)
    return np.trapezoid(np.r_[0, y[known]], np.r_[0, x[known]])


def test_the_worked_z_test(query):
    y = np.repeat([1, 0, 1, 0], [1856, 3144, 1335, 3665])
    row = query("experiment_effect('trial', t, y)", t=np.repeat([1, 0], 5000), y=y).iloc[0]
    np.testing.assert_allclose([row.Effect, row.Z, row.PValue], [0.1042, 11.177190529878043, 5.273302441543889e-29])


@pytest.mark.parametrize("rows", [12, 40, 2000])
def test_an_amount_gets_welchs_test(query, rows):
    rng = np.random.default_rng(rows)
    t = np.arange(rows) % 3 == 0
    y = rng.normal(10 + t, 1 + t)
    row, welch = (
        query("experiment_effect('trial', t, y)", t=t, y=y).iloc[0],
        stats.ttest_ind(y[t], y[~t], equal_var=False),
    )
    np.testing.assert_allclose([row.Z, row.PValue], [welch.statistic, welch.pvalue], rtol=1e-3)
    np.testing.assert_allclose([row.Low, row.High], welch.confidence_interval(), atol=0.002 * (row.High - row.Low))


def test_the_worked_gain_curve(query):
    table = {"s": np.arange(9, 1, -1) / 10, "t": [1, 1, 0, 1, 0, 0, 1, 0], "y": [1, 1, 0, 0, 1, 0, 1, 0]}
    gain = query("cumulative_gain('trial', s, t, y)", **table).Gain
    np.testing.assert_allclose(gain, [np.nan, np.nan, 3, 2.6667, 0.8333, 2, 2.9167, 4], atol=1e-4)


def test_the_worked_autoc(query):
    rng = np.random.default_rng(3)
    effect, t = rng.random(50_000), rng.random(50_000) < 0.5
    row = query("uplift_metrics('trial', s, t, y)", s=effect, t=t, y=t * effect).iloc[0]
    assert abs(row.Autoc - 0.25) < row.AutocHigh - row.AutocLow < 0.02


@pytest.mark.parametrize("seed", range(6))
def test_curves_and_areas_match_slow_references(query, seed):
    table = tied_table(seed)
    s, t, y, p = table.values()
    cutoffs, rows = np.unique(s)[::-1], len(s)
    reached = np.array([(s >= cutoff).sum() for cutoff in cutoffs])
    treated = np.array([t[s >= cutoff].sum() for cutoff in cutoffs])
    effects = np.array([slow_effect(s >= cutoff, **table) for cutoff in cutoffs])
    gain, qini = effects * reached, np.where(treated == 0, 0, effects * treated)
    curve = query("cumulative_gain('trial', s, t, y, propensity := p)", **table)
    np.testing.assert_allclose(
        curve[["Gain", "NormalizedGain", "Qini"]].T, [gain, gain / abs(gain[-1]), qini], atol=1e-9
    )

    weight = np.where(t, 1 / p, 1 / (1 - p))
    robust = np.zeros(rows)
    for arm, sign in ((t, 1), (~t, -1)):
        robust[arm] = sign * rows * weight[arm] / weight[arm].sum() * (y[arm] - np.average(y[arm], weights=weight[arm]))
    shared = pd.Series(robust).groupby(s).transform("mean").to_numpy()[np.argsort(-s)]
    auuc = area(reached / rows, gain)
    expected = {
        "Auuc": auuc,
        "NormalizedAuuc": auuc / abs(gain[-1]),
        "GainOverRandom": (auuc - gain[-1] / 2) / rows,
        "QiniCoefficient": (area(reached / rows, qini) - qini[-1] / 2) / t.sum(),
        "Autoc": np.mean(shared.cumsum() / np.arange(1, rows + 1) - shared.mean()),
    }
    metrics = query("uplift_metrics('trial', s, t, y, propensity := p)", **table)
    np.testing.assert_allclose(metrics[list(expected)].iloc[0], list(expected.values()), atol=1e-8)

    lift = query("cumulative_lift('trial', s, y)", **table).Lift
    np.testing.assert_allclose(lift, [y[s >= cutoff].mean() / y.mean() for cutoff in cutoffs])


@pytest.mark.parametrize("seed", [1, 2, 4, 5, 7])
def test_deciles_match_a_slow_reference(query, seed):
    table = tied_table(seed)
    s, t, y, _ = table.values()
    slot = np.floor(10 * (stats.rankdata(-s) - 0.5) / len(s))
    expected = []
    for rows in (slot == value for value in np.unique(slot)):
        top = s >= s[rows].min()
        gain = slow_effect(top, **table) * top.sum()
        expected.append([t[rows].sum(), s[rows].mean(), slow_effect(rows, **table), gain])
    bins = query("decile_uplift('trial', s, t, y)", **table)
    columns = ["Treated", "PredictedUplift", "ActualUplift", "CumulativeGain"]
    np.testing.assert_allclose(bins[columns], expected, atol=1e-7)
    if seed % 2:  # An amount that is not skewed.
        groups = [slot == value for value in np.unique(slot)]
        welch = [stats.ttest_ind(y[rows & t], y[rows & ~t], equal_var=False).confidence_interval() for rows in groups]
        np.testing.assert_allclose(bins.High - bins.Low, np.ptp(welch, axis=1), rtol=0.01)


def counts(treated, of_treated, control, of_control):
    y = np.repeat([1, 0, 1, 0], [treated, of_treated - treated, control, of_control - control])
    return {"t": np.repeat([1, 0], [of_treated, of_control]), "y": y}


@pytest.mark.parametrize("amount", [1, 50])
def test_no_conversion_in_a_tiny_control_is_no_evidence(query, amount):
    for call in (f"experiment_effect('trial', t, {amount} * y)", f"decile_uplift('trial', 0, t, {amount} * y)"):
        row = query(call, **counts(29, 5800, 0, 200)).iloc[0]
        assert row.Low / amount == pytest.approx(-0.0139, abs=0.001)  # Newcombe's.
        assert row.High / amount > 0.0072 and row.get("PValue", 1) > 0.3


def test_many_conversions_get_the_pooled_z_test_with_unequal_arms_too(query):
    row = query("experiment_effect('trial', t, y)", **counts(900, 9000, 125, 1000)).iloc[0]
    assert row.PValue == pytest.approx(stats.chi2_contingency([[900, 8100], [125, 875]], correction=False).pvalue)


@pytest.mark.parametrize("sizes", [(580, 20), (40, 40), (200, 140)])
def test_the_exact_level_and_coverage_hold_at_every_rate(query, sizes):
    """Every possible result of two arms is weighed by its binomial probability, as far as 0.12 can reach."""
    most = [int(stats.binom.isf(1e-4, size, 0.12)) + 1 for size in sizes]
    rows = f"""(select a, b, i < {sizes[0]} as t, case when t then i < a else i - {sizes[0]} < b end as y
        from range({most[0]}) x(a), range({most[1]}) y(b), range({sum(sizes)}) z(i))"""
    found = query(f"(with every as {rows} from experiment_effect('every', t, y, grp := a * 1000 + b))", unused=[0])
    assert ((found.Low > 0) | (found.High < 0)).equals(found.PValue < 0.05)
    for treated, control in itertools.product([0.001, 0.004, 0.01, 0.03, 0.06, 0.12], repeat=2):
        chance = stats.binom.pmf(found.Cohort // 1000, sizes[0], treated)
        chance *= stats.binom.pmf(found.Cohort % 1000, sizes[1], control)
        assert chance[(found.Low <= treated - control) & (treated - control <= found.High)].sum() > 0.94


def test_an_amounts_interval_and_p_value_agree_at_the_very_edge(query):
    t, y = np.arange(7) < 3, np.array([1.0, 5, 12, 3, 4, 4.5, 6])
    low = query("experiment_effect('trial', t, y)", t=t, y=y).Low[0]
    for nudge in (-1e-6, 1e-6):
        row = query("experiment_effect('trial', t, y)", t=t, y=y + t * (nudge - low)).iloc[0]
        assert (row.Low > 0) == (row.PValue < 0.05) == (nudge > 0)


def test_a_tiny_control_with_no_conversions_does_not_make_likely_buyers_look_persuadable(query):
    s, t = np.arange(3000), np.arange(3000) % 60 > 0
    assert query("uplift_metrics('trial', s, t, y)", s=s, t=t, y=t & (s > 2700) & (s % 10 == 1)).PValue[0] > 0.1


@pytest.mark.parametrize(
    "call", [*(f"{macro}('trial', s, t, y)" for macro in RANKED), "cumulative_lift('trial', s, y)"]
)
def test_scores_that_differ_by_rounding_error_tie_and_no_others(query, call):
    clean = [0.1, 0.1, 0, 0, 1e-4, 1e-4, 1e-30, 2e-30, 1.7e12, 1.7e12 + 1, 0.5, 0.500000001]
    noisy = [0.3 - 0.2, 0.2 - 0.1, 0.3 - 0.2 - 0.1, 0, 0.5003 - 0.5002, 1e-4, *clean[6:]]
    rest = {"t": np.arange(12) % 2, "y": np.arange(12) % 3 == 0}
    pd.testing.assert_frame_equal(found := query(call, s=noisy, **rest), query(call, s=clean, **rest))
    assert "Score" not in found or len(found) == 9


@pytest.mark.parametrize("macro", RANKED)
def test_row_order_column_names_groups_and_rows_without_an_outcome_change_nothing(query, macro):
    table = tied_table(2)
    plain = query(f"{macro}('trial', s, t, y)", **table).drop(columns="Cohort")
    waiting = pd.DataFrame({"s": [np.nan, 9], "t": True, "y": np.nan})
    both = pd.concat([pd.DataFrame(table), waiting, pd.DataFrame(tied_table(3)).assign(g="other")])
    both = both.sample(frac=1, random_state=0)
    swapped = {"outcome": both.s, "score": both.t, "treated": both.y, "cohort": both.g}
    result = query(f"{macro}('trial', outcome, score, treated, grp := cohort) where Cohort is null", **swapped)
    pd.testing.assert_frame_equal(result.drop(columns="Cohort"), plain)


def test_a_constant_score_is_one_bin_and_no_better_than_random(query):
    table = tied_table(1)
    assert len(query("decile_uplift('trial', 0.5, t, y)", **table)) == 1
    row = query("uplift_metrics('trial', 0.5, t, y)", **table).iloc[0]
    np.testing.assert_allclose([row.GainOverRandom, row.Autoc, row.PValue], [0, 0, 0.5], atol=1e-12)


def test_a_campaign_with_no_effect_or_one_arm_gives_nulls(query):
    table = {"s": [4, 3, 2, 1], "t": [1, 0, 1, 0], "y": ["yes", "No", "no", "Yes"]}
    row = query("uplift_metrics('trial', s, t, y)", **table).iloc[0]
    assert np.isnan(row.NormalizedAuuc) and row.GainOverRandom > 0
    assert query("uplift_metrics('trial', s, true, y)", **table)[["Auuc", "Autoc", "PValue"]].isna().all(axis=None)
    assert query("experiment_effect('trial', true, y)", **table)[["Effect", "Z", "PValue"]].isna().all(axis=None)


@pytest.mark.parametrize("macro", RANKED)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nullif(s, 0), t, y", "A score is NULL or NaN"),
        ("'nan'::double, t, y", "A score is NULL or NaN"),
        ("s, t::integer * 2, y", "must be 0/1 or boolean, not 2"),
        ("s, nullif(t, true), y", "must be 0/1 or boolean, not NULL"),
        ("s, t, 'maybe'", "An outcome is maybe"),
        ("s, t, y, propensity := 1", "above 0 and below 1"),
    ],
)
def test_bad_input_is_named(query, macro, arguments, message):
    with pytest.raises(duckdb.Error, match=message):
        query(f"{macro}('trial', {arguments})", s=[0, 1], t=[True, False], y=[1, 0])


def test_pooling_near_ranks_in_a_large_table_moves_nothing_that_matters(query):
    rng, rows = np.random.default_rng(0), 1_100_000
    effect, t = np.sort(rng.random(rows))[::-1], rng.random(rows) < 0.5
    y = rng.normal(t * effect)
    robust = np.where(t, (y - y[t].mean()) / t.mean(), (y[~t].mean() - y) / (1 - t.mean()))
    reached = np.arange(1, rows + 1)
    with np.errstate(invalid="ignore"):
        gain = ((y * t).cumsum() / t.cumsum() - (y * ~t).cumsum() / (~t).cumsum()) * reached
    row = query("uplift_metrics('trial', s, t, y)", s=effect, t=t, y=y).iloc[0]
    assert abs(row.Autoc - np.mean(robust.cumsum() / reached)) < (row.AutocHigh - row.AutocLow) / 1000
    assert row.Auuc == pytest.approx(area(reached / rows, gain), rel=1e-5)
