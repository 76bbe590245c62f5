"""The one model of what a contact does, and the contacts that the scores read from it."""

import datetime

import numpy as np
import pytest
import shops

from liftdb.udfs.plans.effects import Cell, Effects, Evidence

RATES = np.array([0.05, 0.2, 0.8])
JULY = {"first_day": shops.month(7), "last_day": datetime.date(2024, 7, 31)}


def mailings(rng, increases, people=1000):
    """One mailing a month with a tenth held out. The scores are off by a factor that differs each month."""
    cells = [cell for month in range(len(increases)) for cell in (None, Cell("", "tea", None, month))]
    arms = np.repeat(np.arange(len(cells)), len(RATES))
    rates, sizes = np.tile(RATES, len(cells)), np.where(arms % 2, 0.9 * people, 0.1 * people).astype(int)
    factors = rng.lognormal(0, 0.3, len(increases))[arms // 2] * (1 + arms % 2 * np.array(increases)[arms // 2])
    buyers = rng.binomial(sizes, -np.expm1(-rates * factors))
    return Effects(Evidence(cells, np.arange(len(cells)) // 2, arms, rates, sizes, buyers), {})


@pytest.mark.parametrize("increase", [0, 1])
def test_three_mailings_find_the_true_effect_whatever_the_prior(increase):
    rng = np.random.default_rng(0)
    found = [mailings(rng, [increase] * 3).estimate([Cell("", "tea", None, 2)]) for _ in range(60)]
    misses, errors = np.transpose(found) - [[np.log1p(increase)], [0]]
    assert abs(misses.mean()) < 0.03
    assert np.mean(abs(misses) < 1.96 * errors) >= 0.9


def test_an_offer_that_stops_working_is_noticed_and_keeps_its_past():
    effects = mailings(np.random.default_rng(0), [1] * 5 + [0] * 4)
    (then, _), (now, _) = (effects.estimate([Cell("", "tea", None, month)]) for month in (0, 8))
    assert then > np.log(2) * 2 / 3 and now < np.log(2) / 3


def test_a_sudden_break_is_believed_after_one_large_mailing_and_none_is_found_where_there_is_none():
    rng, now = np.random.default_rng(0), [Cell("", "tea", None, 5)]
    broken = [mailings(rng, [1] * 5 + [0], people=3000).estimate(now)[0] for _ in range(10)]
    steady = [mailings(rng, [1] * 6, people=3000).estimate(now)[0] for _ in range(10)]
    assert abs(np.mean(broken)) < 0.05
    assert np.allclose(steady, np.log(2), atol=0.12)


def test_an_offer_keeps_its_results_however_its_name_is_saved(db):
    with db.store.write("test"):
        keys = db.store.session.rows("campaigns/measuring/effects.keys", names=["Caf\u00e9", " cafe\u0301"])
    assert keys == [("caf\u00e9",)] * 2


def test_contacts_take_their_effect_from_the_mailings_that_had_a_holdout(before_july, tmp_path):
    with shops.held(before_july, tmp_path) as db:

        def contacts():
            return db.store.session.frame("purchases/contacts.contacts", **JULY).groupby("list")["log_ratio"]

        tea = "from CustomerScores where CategoryCode = '3705'"
        db.list.create("tested", tea, holdout=0.5, sent="2024-07-01", days=31)
        db.list.create("named", tea, arm=["gift"])
        db.list.create("again", f"{tea} and Rank <= 50")
        db.list.create("other", "from CustomerScores where CategoryCode = '3491' and Rank <= 50")
        db.list.record("recorded", db.sql("select CustomerId from people limit 50"), sent="2024-07-03")
        assert contacts().size().to_dict() == db.sql("from ListResults").set_index("List")["Contacted"].to_dict()
        assert contacts().count().sum() == 0

        # The mail doubles the rate of buying, by adding a second July of the contacted customers' purchases.
        db.load("second", shops.SHOP.purchases(shops.month(7), seed=1))
        db.sql(
            "insert into july select * from second where CategoryCode = '3705' "
            "and CustomerId in (select CustomerId from ListMembers where List = 'tested' and not HeldOut)"
        )
        db.sql("insert into sales from july where Date < '2024-07-21'")
        db.list.results(force=True)
        early = db.sql("from OfferEffects where Kind = 'all'").squeeze()
        db.sql("insert into sales from july where Date >= '2024-07-21'")
        db.list.results(force=True)
        effects = db.sql("from OfferEffects").set_index("Kind")
        assert early["Low"] > 0 and 0.5 < effects.loc["all", "Increase"] < 1.2
        assert effects["Contacted"].drop("all").sum() == effects.loc["all", "Contacted"] == contacts().size()["tested"]
        assert [name for name, known in contacts().count().items() if known] == ["again", "tested"]

        db.list.drop("tested")
        assert contacts().count().sum() == 0 and db.sql("from OfferEffects").empty
