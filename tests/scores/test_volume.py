"""How many will buy: the counts of earlier periods, the forecast from them, and its rates against a known truth."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from shops import COLUMNS, SHOP

from liftdb.purchases.reading import named_table
from liftdb.scores.backends.local import Local
from liftdb.scores.sources.transactions import Transactions
from liftdb.scores.volume import PART_ERROR, Chances, History, shifts
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period
from liftdb.terms.setup import Setup
from liftdb.udfs.calibration import Calibration
from liftdb.udfs.scores.calibration import Cells, fit_curves
from liftdb.udfs.scores.volume import Calendar, forecast

SALES = SHOP.history("2024-01", 7).query("CustomerId < 'C0000300'").astype({"CategoryCode": str})
PURCHASE = Setup("transactions").definition


def obvious_counts(period, setup):
    """Yield each category's candidates, conversions and spend in a period, by the manual's definitions."""
    start = pd.Timestamp(period.first_day)
    before = SALES[SALES["Date"] < start].assign(Age=lambda rows: (start - rows["Date"]).dt.days)
    during = SALES[SALES["Date"].between(start, pd.Timestamp(period.last_day))]
    active = set(before["CustomerId"][before["Age"] <= (setup.active_days or np.inf)])
    for category, own in before.groupby("CategoryCode"):
        ever, lately = set(own["CustomerId"]), set(own["CustomerId"][own["Age"] <= setup.lapsed_days])
        audiences = {"all": active, "new": active - ever, "lapsed": active & ever - lately, "lapse": active & lately}
        listed = audiences["lapse" if setup.target == "lapse" else setup.audience]
        bought = during[(during["CategoryCode"] == category) & during["CustomerId"].isin(listed)]
        buyers = bought["CustomerId"].nunique()
        yield len(listed), len(listed) - buyers if setup.target == "lapse" else buyers, bought["Amount"].sum()


@pytest.mark.parametrize(
    "options",
    [
        {"target": "spend"},
        {"audience": "new", "active_days": 40},
        {"audience": "lapsed", "lapsed_days": 20, "every": "week"},
        {"target": "lapse", "lapsed_days": 45},
    ],
)
def test_earlier_periods_are_counted_as_they_would_have_been_scored(db, options):
    setup, session = Setup("transactions", "sales", **COLUMNS, **options), db.store.session
    coming = Period(datetime.date(2024, 7, 1), setup.every)
    periods = coming.shift(-4).through(coming.previous)
    session.con.from_df(SALES).create("sales")
    source = Transactions(Local(session), ScoreSet(session), setup, named_table(session, "sales"))
    counts = source.counts(coming, periods, source.candidates(coming), model=None)
    found = session.con.sql(f"from {counts} where period < '2024-07-01' order by period, category").df()
    expected = np.array([row for period in periods for row in obvious_counts(period, setup)])
    assert found[["customers", "conversions"]].values.tolist() == expected[:, :2].tolist()
    if setup.target == "spend":
        np.testing.assert_allclose(found["spend"].astype(float), expected[:, 2])


def test_a_steady_series_is_averaged_a_wandering_one_followed_and_a_yearly_one_foreseen():
    rng, months = np.random.default_rng(0), np.arange(37)
    waves = np.cos(2 * np.pi * (months - rng.integers(12, size=(60, 1))) / 12)
    truths = {"steady": np.zeros((60, 37)), "wandering": rng.normal(0, 0.3, (60, 37)).cumsum(axis=1), "yearly": waves}
    for (name, truth), most in zip(truths.items(), (0.5, 1.1, 0.5), strict=True):
        seen = truth[:, :-1] + rng.normal(0, 0.1, (60, 36))
        found = forecast(seen, np.full(seen.shape, 0.01), Calendar(np.full(37, 30), months + 1, 12), 0)
        error, naive = (np.abs(guess - truth[:, -1]).mean() for guess in (found.values, seen[:, -1]))
        assert error < most * naive, name


def test_at_least_and_the_interval_hold_their_rates_against_a_known_truth(published):
    """1,000 lists, each a whole category whose rate wanders and jumps, and whose ranker is far off in its level."""
    rng, shops, categories, customers, known = np.random.default_rng(0), 25, 40, 1000, 24
    months = pd.date_range(end="2023-12", periods=known, freq="MS")
    coming = Period(datetime.date(2024, 1, 1))
    habits, lists = np.array([-1.0, 1.0]), []
    for shop in range(shops):
        steps, jumps = rng.normal(0, [[[0.1]], [[0.2]]], (2, categories, known + 1))
        levels = -2 + steps.cumsum(axis=1) + jumps + rng.normal(0, 0.03, known + 1)
        buyers = rng.binomial(customers // 2, expit(levels[..., None] + habits)).sum(axis=2)
        counts = pd.MultiIndex.from_product([range(categories), months], names=["category", "period"]).to_frame(False)
        counts = counts.assign(customers=customers, conversions=buyers[:, :-1].ravel(), expected=np.nan)
        history = History.of(
            counts.assign(weeks=0, later_weeks=0, newcomers=0, new_buyers=0, doubt=0),
            coming,
            began=coming.shift(-known - 1),
        )
        ranked = Chances(np.full(2, customers // 2), expit(habits - 3), np.zeros(2))
        found = shifts(history, [ranked] * categories, PURCHASE)
        for habit in habits:
            chance = expit(habit - 3 + np.log(found["season_odds"]))
            lists.append(found.reset_index().assign(shop=shop, habit=habit, chance=chance, buyers=buyers[:, -1]))
    with published.store.read() as session:
        session.con.register("halves", pd.concat(lists))
        [(met, covered)] = session.con.sql(f"""
            with leads as (
                select date '2024-01-01' as Month, Month as Period, shop || '/' || category as CategoryCode,
                    (range + 1) * habit as CustomerId, chance as Probability, chance as ExpectedOutcome, 1 as BaseRate,
                    sqrt(chance * (1 - chance)) as OwnSpread, OwnSpread ** 2 * category_shock as CategorySpread,
                    OwnSpread ** 2 * shop_shock as ShopSpread, habit > 0 and range < buyers as Bought
                from halves, range({customers // 2})
            )
            select avg((Actual >= AtLeast)::integer), avg((Actual between Low and High)::integer)
            from list_forecast('leads', grp := CategoryCode, outcome := Bought)
        """).fetchall()
    assert 0.88 < met < 0.94  # Two standard errors under 0.9, and more over it: a whole category's AtLeast is cautious.
    assert 0.936 < covered < 0.964


def cells(margins, rows, rates):
    """One period of some categories, each with a rate for every margin."""
    count = len(rates)
    customers, categories = np.full(count * len(margins), rows, float), np.arange(count).repeat(len(margins))
    return Cells(np.tile(margins, count), customers, rows * np.concatenate(rates), categories, 0 * categories)


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_the_least_likely_keep_a_chance(method):
    margins = np.linspace(-12, 2, 200)
    curve, _ = fit_curves(cells(margins, 10_000, [0.01 + 0.99 * expit(margins)]), method)
    assert curve(np.array([-12, -9, 0])) == pytest.approx([0.01, 0.01, 0.505], rel=0.1)


def test_a_straight_calibration_matches_a_logistic_regression():
    rng, margins = np.random.default_rng(0), np.linspace(-6, 0, 100)
    rates = rng.binomial(5000, expit(0.7 * margins - 1)) / 5000
    curve, _ = fit_curves(cells(margins, 5000, [rates]), "sigmoid")
    np.testing.assert_allclose(curve(margins), Calibration.fit(margins, rates, np.full(100, 5000))(margins), rtol=0.15)


def test_a_category_that_the_model_cannot_rank_gets_flat_chances():
    margins = np.linspace(-5, -1, 20)
    shared, own = fit_curves(cells(margins, 2000, [expit(margins)] * 2 + [np.full(20, 0.08)]), "sigmoid")
    slopes = [
        np.diff(logit(own.get(category, shared)(margins[[3, 16]])))[0] / np.ptp(margins[[3, 16]])
        for category in range(3)
    ]
    assert min(slopes[:2]) > 0.8 and slopes[2] < 0.15


def test_a_category_that_is_split_or_discontinued_leaves_the_others_forecasts_alone():
    values = np.random.default_rng(0).normal(-2, 0.04, (4, 12))
    calendar, noise = Calendar(np.full(13, 30), np.arange(13) + 1, 12), np.full((4, 12), 0.002)
    usual = forecast(values, noise, calendar, 0)
    for fall in (0.7, 7):
        found = forecast(values - fall * (np.arange(48) == 11).reshape(4, 12), noise, calendar, 0)
        assert found.values[1:] == pytest.approx(usual.values[1:], abs=0.03)
        spreads = [np.sqrt(each.own_variances[1:] + each.shop_variance + PART_ERROR**2) for each in (found, usual)]
        np.testing.assert_array_less(spreads[0], 1.2 * spreads[1])


def test_strong_seasons_in_every_category_are_foreseen():
    rng, months = np.random.default_rng(0), np.arange(27)
    truth = np.cos(2 * np.pi * (months - rng.integers(12, size=(10, 1))) / 12)
    seen = truth[:, :-1] + rng.normal(0, 0.03, (10, 26))
    found = forecast(seen, np.full(seen.shape, 0.001), Calendar(np.full(27, 30), months + 1, 12), 0)
    assert np.abs(found.values - truth[:, -1]).mean() < 0.06


def test_a_young_category_follows_its_own_count_and_a_crowd_inflates_none(db):
    """Each month a fifth of the regulars buy "old". From May as many buy "young", and in July a crowd comes once."""
    rng, months = np.random.default_rng(0), pd.date_range("2024-01", periods=7, freq="MS")

    def sales(month, category, customers):
        days = month + pd.to_timedelta(rng.integers(month.days_in_month, size=len(customers)), "D")
        return pd.DataFrame({"CustomerId": customers, "Date": days, "CategoryCode": category})

    bought = [(month, "old") for month in months] + [(month, "young") for month in months[4:]]
    parts = [sales(*each, rng.choice(1000, 200, replace=False)) for each in bought]
    everyone, crowd = sales(months[0], "old", range(1000)), sales(months[-1], "old", range(1000, 2000))
    db.load("sales", pd.concat([everyone, *parts, crowd]))
    db.scores.setup("sales", date="Date", category="CategoryCode")
    db.scores.refresh("2024-07", force=True)
    expected = db.sql("select sum(Probability) from CustomerScores where CategoryCode = 'young'").iloc[0, 0]
    assert expected == pytest.approx(200, rel=0.1)
    db.scores.refresh("2024-08", force=True)
    forecast = db.sql("from list_forecast('CustomerScores', grp := CategoryCode)").set_index("Cohort")
    assert forecast["Expected"].tolist() == pytest.approx([200, 200], rel=0.2)
