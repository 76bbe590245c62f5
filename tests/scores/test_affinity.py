"""Taste across categories, and training on a sample of the customers, in a shop whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.sparse import csc_array
from shops import COLUMNS, held
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from liftdb.demo.shop import Shop, simulate_shop
from liftdb.scores import sample
from liftdb.scores.sources import affinity
from liftdb.udfs.scores.affinity import RIDGE, fit_affinities

CUSTOMERS, CATEGORIES = 3000, 12


def two_crowds():
    """Half of the customers favour the even categories, and half the odd ones. All are equally active."""
    shop = simulate_shop(CUSTOMERS, CATEGORIES)
    favours = np.add.outer(np.arange(CUSTOMERS), np.arange(CATEGORIES)) % 2 == 0
    return Shop(shop.customers, shop.codes, np.where(favours, 0.15, 0.015))


SHOP = two_crowds()


def predicted(strengths, leading):
    fitted = fit_affinities(csc_array(strengths), leading)
    return fitted, fitted.constants + strengths[
        :, :leading
    ] @ fitted.loadings @ fitted.appeals.T - fitted.own * strengths


def scored(db, purchases):
    db.scores.setup(purchases, **COLUMNS)
    db.scores.refresh("2024-07")
    return db.sql("""
        select CustomerId, CategoryCode, RawScore, Probability, Purchases, RelativeAffinity
        from CustomerScores join ScoreFeatures using (CustomerId, CategoryCode) order by all
    """)


def truth(rows):
    return SHOP.chances[
        rows["CustomerId"].str[1:].astype(int), np.searchsorted(SHOP.codes, rows["CategoryCode"].astype(int))
    ]


@pytest.fixture(scope="module")
def rows(blank, tmp_path_factory):
    with held(blank, tmp_path_factory.mktemp("crowds"), threads=2) as db:
        return scored(db, SHOP.history("2024-01", 6))


@pytest.mark.parametrize("leading", [CATEGORIES, 8])
def test_an_affinity_is_close_to_a_ridge_regression_on_the_other_categories(leading):
    strengths = np.random.default_rng(0).poisson(20 * SHOP.chances)
    _, ours = predicted(strengths, leading)
    standard = (strengths - strengths.mean(axis=0)) / strengths.std(axis=0)
    for category in (0, CATEGORIES - 1):
        others = standard[:, [other for other in range(leading) if other != category]]
        target = strengths[:, category] / strengths[:, category].mean()
        theirs = Ridge(RIDGE * CUSTOMERS).fit(others, target).predict(others)
        assert np.abs(ours[:, category] - theirs).mean() < 0.15 * theirs.std()  # It leaves out the weak directions.


def test_a_categorys_own_purchases_do_not_move_its_affinity():
    strengths = np.random.default_rng(0).poisson(20 * SHOP.chances)
    strengths[1] = strengths[0]
    strengths[1, 3] += 9
    _, ours = predicted(strengths, CATEGORIES)
    assert ours[1, 3] == pytest.approx(ours[0, 3])
    assert ours[1, 5] > ours[0, 5]


def test_unrelated_and_unbought_categories_give_everyone_the_average():
    strengths = np.random.default_rng(0).poisson([1, 2, 3, 1, 0], (CUSTOMERS, 5))
    fitted, ours = predicted(strengths, 5)
    assert fitted.loadings.shape == (5, 0)
    assert ours == pytest.approx(1)


def test_what_else_they_buy_finds_first_time_buyers(rows):
    never = rows[rows["Purchases"] == 0]
    assert roc_auc_score(truth(never) > 0.1, never["RawScore"]) > 0.95


def test_affinities_depend_on_no_later_purchase_nor_on_row_order_or_threads(rows, db):
    later = Shop(SHOP.customers, SHOP.codes, np.roll(SHOP.chances, 1, axis=1)).history("2024-07", 1)
    purchases = pd.concat([SHOP.history("2024-01", 6), later]).sample(frac=1, random_state=0)
    assert_frame_equal(scored(db, purchases), rows, check_exact=True)


def test_a_sample_of_the_customers_trains_nearly_as_good_a_model(rows, db, monkeypatch):
    for name, value in {"MOST_BUYERS": 4000, "MOST_OTHERS": 20_000, "FEWEST_CUSTOMERS": 1000}.items():
        monkeypatch.setattr(sample, name, value)
    monkeypatch.setattr(affinity, "MOST_CUSTOMERS", 1500)
    sampled = scored(db, SHOP.history("2024-01", 6))
    assert len(sampled) == len(rows)
    assert not sampled["RawScore"].equals(rows["RawScore"])
    assert sampled["Probability"].mean() == pytest.approx(truth(sampled).mean(), rel=0.1)
    assert np.corrcoef(sampled["Probability"], truth(sampled))[0, 1] > 0.85
