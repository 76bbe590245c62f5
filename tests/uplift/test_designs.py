"""Strata, clusters and outcomes that mislead a plain comparison, against results worked out by hand."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from uplift_designs import DESIGNS, SECOND_WAVE, Design, clean, clusters, opened, repeated, waves
from uplift_honesty import examined

from liftdb.terms.assignment import Assignment
from liftdb.udfs.uplift.trial import Trial

ROLES = {"treatment": "arm", "control": "none", "outcome": "outcome", "learner": "s", "compare": ()}
ROLES |= {"param": {"n_estimators": 5}}
RNG = np.random.default_rng(0)
WAVES, STORES, CLEAN = waves(RNG, 3000), clusters(RNG, 8), clean(np.random.default_rng(1), 3000)
IS_TREATED = CLEAN.arm == "mail"
BARE = CLEAN[["age", "arm", "outcome"]]
BOUGHT = RNG.random(3000) < 0.1 + 0.15 * IS_TREATED
HOURS = pd.to_timedelta(RNG.integers(40_000, size=3000), "s")
TWO_ARMS = WAVES.assign(arm=WAVES.arm.where((WAVES.arm == "none") | (RNG.random(3000) < 0.5), "call"))
IS_PART = IS_TREATED & (BARE.age % 3 == 0)


def from_counts(column, groups):
    """Return rows from each group's label, arm, size and buyers."""
    parts = [
        pd.DataFrame({column: label, "arm": arm, "outcome": np.arange(size) < buyers})
        for label, arm, size, buyers in groups
    ]
    rows = pd.concat(parts, ignore_index=True)
    return rows.assign(id=rows.index, age=np.random.default_rng(1).integers(18, 80, len(rows)))


ROLLOUT = from_counts("wave", [(0, "none", 600, 30), (0, "mail", 600, 30), (1, "mail", 1200, 300)])
ONE_CONTROL = from_counts("store", [(0, "none", 400, 40), (1, "mail", 400, 30), (2, "mail", 400, 90)])


def look(db, rows, *, exclude=(), **design):
    """Return the doubts of a fit, without its models."""
    _, vetted, doubts = examined(db.store.session, rows, Assignment("arm", "none", **design), exclude=exclude)
    vetted.warn()
    return list(doubts.values())


@pytest.mark.parametrize(
    ("rows", "options", "advice"),
    [
        pytest.param(WAVES.assign(sent=WAVES.sent + HOURS), {}, "--strata sent", id="times"),
        pytest.param(WAVES.rename(columns={"sent": "a b"}).astype({"a b": str}), {}, '--strata "a b"', id="text"),
        pytest.param(WAVES.assign(sent=WAVES.sent.dt.day * 3 % 5), {}, "--strata sent", id="codes in no order"),
        pytest.param(TWO_ARMS, {}, "--strata sent", id="two arms"),
        pytest.param(ROLLOUT, {}, "--strata wave", id="a wave with no control"),
        pytest.param(ROLLOUT.assign(wave=ROLLOUT.wave.map({1: "VIP"})), {}, "--strata wave", id="a tier with none"),
        pytest.param(ROLLOUT.rename(columns={"wave": "opened"}), {}, "--strata opened", id="under another name"),
        pytest.param(STORES, {}, "--cluster store", id="stores"),
        pytest.param(ONE_CONTROL, {}, "--cluster store", id="one control store"),
        pytest.param(clusters(RNG, 1000), {}, "--cluster store", id="households"),
        pytest.param(repeated(RNG), {}, "'customer', which repeats", id="repeated rows"),
        pytest.param(
            BARE.assign(day=pd.to_datetime(np.where(IS_TREATED, "2025-02-01", "2025-01-01"))),
            {},
            "'day'",
            id="before and after",
        ),
        pytest.param(
            BARE.assign(outcome=BARE.outcome.mask(IS_TREATED & (BARE.age < 30))), {}, "is blank for", id="lost outcomes"
        ),
        pytest.param(WAVES[["age", "arm", "outcome"]], {"planned_share": 0.55}, "55.0% was planned", id="lost rows"),
    ],
)
def test_a_design_is_noticed_and_its_option_named(open_db, rows, options, advice):
    assert all(advice in doubt for doubt in look(open_db, rows, **options))


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        pytest.param(CLEAN, {"planned_share": IS_TREATED.mean().round(1)}, id="offer, send date, postcode"),
        pytest.param(
            BARE.assign(promo=np.where(IS_TREATED, RNG.choice(["A", "B"], 3000), "C"), held=~IS_TREATED), {}, id="codes"
        ),
        pytest.param(
            BARE.assign(customer=RNG.integers(700, size=3000), tags=[[1]] * 3000), {}, id="arm varies within an id"
        ),
        pytest.param(BARE.assign(Opened=IS_PART, sent_on=CLEAN.signed_up.where(IS_PART)), {}, id="some were reached"),
        pytest.param(opened(np.random.default_rng(0)).rename(columns={"opened": "wave"}), {}, id="a fifth opened"),
        pytest.param(
            TWO_ARMS.assign(agent=np.where(TWO_ARMS.arm == "call", "Ann", None)), {"strata": "sent"}, id="of one arm"
        ),
        pytest.param(BARE.sort_values("arm").assign(row=range(3000)), {}, id="sorted by arm"),
        pytest.param(BARE.assign(outcome=BOUGHT, ordered=CLEAN.signed_up.where(BOUGHT)), {}, id="order date"),
        pytest.param(WAVES, {"exclude": ["sent"]}, id="excluded"),
        pytest.param(TWO_ARMS.assign(sent=WAVES.sent + HOURS), {"strata": "sent"}, id="strata by day"),
        pytest.param(repeated(RNG), {"cluster": "customer"}, id="clusters"),
    ],
)
def test_a_sound_design_raises_no_doubt(open_db, rows, options):
    assert not any(look(open_db, rows, **options))


def test_a_doubt_reaches_every_result_that_could_be_acted_on(open_db, caplog):
    verdict = open_db.uplift.fit("doubted", WAVES, **ROLES).iloc[0]
    assert not (verdict.HasEffect or verdict.TargetingHelps or verdict.LooksRandomized)
    assert verdict.Verdict == f"No effect of arm mail on outcome can be claimed. {verdict.Doubt}"
    open_db.uplift.score("doubted", WAVES)
    assert set(open_db.uplift.policy("doubted", value=10, cost=0.1).Doubt) == {verdict.Doubt}
    assert set(open_db.uplift.check("doubted", WAVES).Verdict) == {"in doubt"}
    for view in ("ExperimentEffects", "TargetingPolicy", "ContactList", "UpliftChecks"):
        assert set(open_db.sql(f"from {view} where Experiment = 'doubted'").Doubt) == {verdict.Doubt}
    assert caplog.text.count(verdict.Doubt) == 4


def test_strata_are_compared_within_and_weighted_by_size(open_db, caplog):
    groups = [(1, "mail", 400, 20), (1, "none", 1600, 80), (2, "mail", 1600, 320), (2, "none", 400, 80)]
    rows = from_counts("wave", [*groups, (3, "mail", 100, 90)])
    verdict = open_db.uplift.fit("waves", rows, **ROLES | {"learner": "t", "param": {}}, id="id", strata="wave").iloc[0]
    assert verdict.LooksRandomized and not verdict.HasEffect
    assert "Left out 100 rows, because their value of 'wave' does not occur in every arm" in caplog.text
    effect = open_db.sql("from ExperimentEffects where Experiment = 'waves'").iloc[0]
    margin = 1.96 * np.sqrt((0.05 * 0.95 + 0.2 * 0.8) * (1 / 400 + 1 / 1600) / 4)
    np.testing.assert_allclose([effect.Effect, effect.Low, effect.High], [0, -margin, margin], atol=1e-4)

    held_out = open_db.sql("select *, CustomerId::int as id from UpliftHoldout where Experiment = 'waves'").merge(rows)
    assert held_out.groupby(["wave", "arm"]).size().tolist() == [120, 480, 480, 120]
    assert abs(held_out.Uplift.mean()) < 0.045  # Pooling the waves gives 0.09, here and below.
    everyone = open_db.uplift.policy("waves", value=1, cost=0).iloc[1]
    assert everyone.Low < 0 < everyone.High < 0.09 * 4000
    checks = open_db.uplift.check("waves", rows)
    assert checks.Doubt.isna().all() and abs(np.average(checks.ActualUplift, weights=checks.Treated)) < 0.02


def test_a_mark_that_decides_the_verdict_gets_both_readings_and_any_other_a_warning(open_db, caplog):
    [doubt] = look(open_db, ROLLOUT)
    assert "--exclude wave (effect 0.133)" in doubt and "--strata wave (effect 0, no evidence)" in doubt
    assert look(open_db, clusters(RNG, 2)) == [None]
    assert "'store' marks 100% of 'mail'" in caplog.text and "If control is instead one store" in caplog.text


def test_a_wave_with_no_control_is_noticed_when_control_has_no_send_date(open_db, caplog):
    sent = pd.to_datetime(ROLLOUT.wave.map({0: "2025-03-01", 1: "2025-03-08"})).where(ROLLOUT.arm == "mail")
    rows = ROLLOUT.assign(wave=sent)
    [doubt] = look(open_db, rows)
    assert "'wave' marks 100% of 'mail'" in doubt and "leave that one out" in doubt
    assert look(open_db, rows, planned_share=0.75) == look(open_db, rows, observational=True) == [None]
    assert "leave that one out" not in caplog.text
    assert look(open_db, rows.assign(wave=sent.dt.day)) == [None]
    assert "leave that one out" in caplog.text


def test_a_wave_that_happens_to_even_the_arms_is_warned_of_with_its_option(open_db, caplog):
    rows = from_counts("wave", [(0, "none", 900, 45), (0, "mail", 300, 15), (1, "mail", 600, 150)])
    assert look(open_db, rows) == [None]
    assert "only with those rows. If the marked rows are instead a group that had no control, give" in caplog.text


def test_columns_that_earn_the_same_warning_share_one(open_db, caplog):
    variants = {f"variant{number}": IS_TREATED & (BARE.index % 3 == number % 3) for number in range(9)}
    assert look(open_db, BARE.assign(**variants)) == [None]
    assert len(caplog.records) == 2  # The model leaves them out, and they mark no control.
    assert all(caplog.text.count(repr(name)) == 2 for name in variants)


def renamed(design):
    """Return a campaign with its roles, and the same under names that would mislead."""
    rng = np.random.default_rng(5)
    rows = design.simulate(rng)
    misleading = ["opened", "send_wave", "offer", "store", "customer_id", "abierto", "顧客", "sent date", "treated"]
    for names in (rows.columns, rng.permutation(misleading).tolist()):
        name = dict(zip(rows.columns, names, strict=False))
        yield rows.rename(columns=name), name


def unnamed(text, name):
    """Return a doubt with each column's place for its name."""
    text = text if isinstance(text, str) else ""
    for place, each in enumerate(name.values()):
        text = re.sub(rf"""('|--\w+ "?){each}\b"?""", f"<{place}>", text)
    return text


EVERY_DESIGN = DESIGNS | {"second wave": SECOND_WAVE, "opened": Design(opened), "clean": Design(clean)}


@pytest.mark.parametrize("design", EVERY_DESIGN)
def test_no_name_changes_a_doubt_or_what_the_models_see(open_db, design):
    seen = []
    for rows, name in renamed(EVERY_DESIGN[design]):
        sample, vetted, doubts = examined(open_db.store.session, rows, Assignment(name["arm"], "none"), name["outcome"])
        seen.append(
            [unnamed(doubts["mail"], name), sample.trial(vetted.features).values, sample.held_out, sample.outcome]
        )
    np.testing.assert_equal(*seen)


@pytest.mark.full
@pytest.mark.parametrize("design", EVERY_DESIGN)
def test_no_name_changes_a_verdict(open_db, design):
    design, seen = EVERY_DESIGN[design], []
    for rows, name in renamed(design):
        roles = {"treatment": "arm", "outcome": "outcome", "strata": design.strata, "cluster": design.cluster}
        verdict = open_db.uplift.fit(
            "named", rows, **ROLES | {role: name.get(column) for role, column in roles.items()}
        ).iloc[0]
        seen.append([unnamed(verdict.Doubt, name), verdict.HasEffect, verdict.TargetingHelps, verdict.TargetingPValue])
    np.testing.assert_equal(*seen)


def test_clusters_are_the_unit_of_every_interval(open_db):
    rates = [0.06, 0.11, 0.18, 0.25, 0.05, 0.09, 0.14, 0.20]
    rows = from_counts("store", [(n, "mail" if n < 4 else "none", 500, 500 * rate) for n, rate in enumerate(rates)])
    open_db.uplift.fit("stores", rows, **ROLES | {"learner": "auto", "compare": "t"}, id="id", cluster="store")
    effect = open_db.sql("from ExperimentEffects where Experiment = 'stores'").iloc[0]
    by_store = stats.ttest_ind(rates[:4], rates[4:], equal_var=False).confidence_interval()
    np.testing.assert_allclose([effect.Effect, effect.Low, effect.High], [0.03, *by_store], atol=0.005)

    held_out = open_db.sql("select CustomerId::int as id from UpliftHoldout where Experiment = 'stores'").merge(rows)
    means = held_out.groupby(["arm", "store"]).outcome.agg(["mean", "size"])
    assert means["size"].tolist() == [500] * 4
    margin = stats.t.ppf(0.975, 2) * np.sqrt(means["mean"].groupby("arm").var().sum() / 2)
    open_db.uplift.policy("stores", value=1, cost=0)
    everyone = open_db.sql("from PolicyComparison where Experiment = 'stores' and Policy = 'Everyone'").iloc[0]
    width = everyone.High - everyone.Low - everyone.Allowance
    assert width / 4000 == pytest.approx(by_store.high - by_store.low, rel=0.03)
    to_the_end = open_db.sql("from TargetingPolicy where Experiment = 'stores' and Fraction = 1").iloc[0]
    assert (to_the_end.High - to_the_end.ExpectedProfit) / 4000 == pytest.approx(margin, rel=0.01)
    end = open_db.sql("from CumulativeGain where Experiment = 'stores' and Fraction = 1").iloc[0]
    assert (end.High - end.Gain) / 2000 >= 0.99 * margin
    checks = open_db.uplift.check("stores", rows)
    assert (checks.High - checks.Low).min() > (by_store.high - by_store.low) / 2


@pytest.mark.parametrize(("count", "folds"), [(4, 2), (40, 5)])
def test_a_fold_holds_whole_clusters_of_both_arms(count, folds):
    cluster = np.random.default_rng(0).integers(count, size=800)
    trial = Trial(
        [], np.empty((800, 0)), cluster % 2 == 0, np.zeros(800), np.full(800, 0.5), is_binary=True, cluster=cluster
    )
    rows = pd.DataFrame({"cluster": cluster, "fold": trial.fold, "treated": trial.treated})
    assert rows.groupby("cluster").fold.nunique().max() == 1
    assert rows.groupby("fold").treated.nunique().tolist() == [2] * folds


def test_a_customer_with_several_rows_counts_once(open_db):
    once = from_counts("region", [("north", "mail", 200, 52), ("north", "none", 200, 40)])
    open_db.uplift.fit("repeated", pd.concat([once] * 12), **ROLES, id="id", cluster="id")
    effect = open_db.sql("from ExperimentEffects where Experiment = 'repeated'").iloc[0]
    margin = stats.t.ppf(0.975, 398) * np.sqrt((0.26 * 0.74 + 0.2 * 0.8) / 199)
    np.testing.assert_allclose([effect.Low, effect.High], [0.06 - margin, 0.06 + margin], atol=1e-4)


def test_an_expression_is_the_outcome_and_its_columns_are_no_features(open_db):
    rows = from_counts("region", [("north", "mail", 2000, 200), ("north", "none", 2000, 100)])
    rows = rows.assign(revenue=(30 + 40 * (rows.id % 2)).where(rows.outcome)).drop(columns="outcome")
    open_db.uplift.fit("blanks", rows, **ROLES | {"outcome": "coalesce(Revenue, 0)"}, id="id")
    effect = open_db.sql("from ExperimentEffects where Experiment = 'blanks'").iloc[0]
    np.testing.assert_allclose([effect.Effect, effect.Low, effect.High], [2.5, 1.62, 3.38], atol=0.01)
    assert np.isnan(effect.Cap)
    assert "revenue" not in set(open_db.sql("from UpliftFeatures where Experiment = 'blanks'").Feature)
    assert open_db.uplift.check("blanks", rows).Treated.sum() == 2000


def test_a_few_huge_amounts_are_named_and_capped(open_db):
    rng = np.random.default_rng(2)
    amounts = rng.normal(20 + 2 * IS_TREATED, 4)
    amounts[:5] = 50_000
    verdict = open_db.uplift.fit("whales", BARE.assign(outcome=amounts), **ROLES).iloc[0]
    assert not verdict.HasEffect and "A few rows decide this: with the 10 largest capped" in verdict.Verdict
    effect, cap = open_db.sql("from ExperimentEffects where Experiment = 'whales'").iloc[0], np.sort(amounts)[-11]
    capped = pd.Series(amounts.clip(max=cap)).groupby(IS_TREATED).mean()
    assert (effect.Cap, effect.CappedEffect) == pytest.approx((cap, capped[True] - capped[False]))
    assert 0 < effect.CappedLow < 2 < effect.CappedHigh


@pytest.mark.full
def test_the_report_leads_with_a_doubt_and_survives_missing_intervals(db, tmp_path):
    db.uplift.fit("doubted", WAVES, **ROLES)
    db.uplift.policy("doubted", value=10, cost=0.1)
    verdict = db.uplift.fit("few", clusters(np.random.default_rng(3), 4), **ROLES, cluster="store").Verdict[0]
    assert "too few to say whether targeting beats random" in verdict
    db.uplift.policy("few", value=10, cost=0)
    db.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "It is in doubt, so no effect is claimed." in page and "do not act on what is marked as in doubt" in page
    assert "--strata sent" in page and "It raised" not in page


def test_a_later_step_of_the_outcome_is_first_advised_to_be_excluded(open_db):
    counts = [(0, "none", 2970, 400), (0, "mail", 2934, 600), (1, "none", 30, 30), (1, "mail", 66, 66)]
    [doubt] = look(open_db, from_counts("paid", counts))
    assert doubt.index("--exclude paid") < doubt.index("--strata paid")
