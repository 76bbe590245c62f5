"""Campaigns whose contacts were chosen, with a known true effect."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from uplift_designs import varied
from uplift_honesty import adjusted_interval, examined

from liftdb import InputError
from liftdb.terms.assignment import Assignment

ROLES = {
    "treatment": "arm",
    "control": "none",
    "outcome": "bought",
    "id": "id",
    "compare": (),
    "param": {"n_estimators": 20},
}
CHOSEN = Assignment("arm", "none", observational=True)
TRUTH = 0.1


def chosen(chance, size=8_000):
    """The loyal buy more anyway. `chance` gives the chance of contact from loyalty."""
    rng = np.random.default_rng(0)
    loyalty = rng.normal(size=size)
    mailed = rng.random(size) < chance(loyalty)
    bought = rng.binomial(1, 0.8 * expit(1.5 * loyalty - 1) + TRUTH * mailed)
    columns = {"loyalty": loyalty, "age": rng.integers(20, 80, size), "bought": bought}
    return pd.DataFrame({"id": range(size), "arm": np.where(mailed, "mail", "none"), **columns})


@pytest.fixture(scope="module")
def past(open_db):
    open_db.uplift.fit("past", chosen(expit), **ROLES, observational=True, keep="loyalty")
    open_db.uplift.score("past", chosen(expit))
    open_db.uplift.policy("past", value=10, cost=0.1)
    return open_db


def test_without_the_option_nothing_is_claimed_and_the_option_is_named(open_db):
    assert "--observational" in examined(open_db.store.session, chosen(expit), outcome="bought")[2]["mail"]


def test_the_true_effect_and_profit_are_covered(past):
    effect = past.sql("from ExperimentEffects").iloc[0]
    assert TRUTH - 0.05 < effect.Low < TRUTH < effect.High < TRUTH + 0.05
    advised = past.sql("from PolicyComparison where Recommended").iloc[0]
    assert advised.Low < advised.Contacts * (10 * TRUTH - 0.1) < advised.High


def test_weighting_balances_what_decided_the_contact(past):
    loyalty = past.sql("from CovariateBalance where Feature = 'loyalty'").iloc[0]
    assert abs(loyalty.StandardizedDifference) < 0.1 < 0.5 < loyalty.UnweightedDifference


@pytest.mark.parametrize(
    "view",
    ["UpliftVerdicts", "ExperimentEffects", "OutcomeEffects", "DecileUplift", "PolicyComparison", "ContactList"],
)
def test_every_result_says_what_it_assumes(past, view):
    assert past.sql(f"select distinct Caveat from {view}").Caveat.str.contains("not randomized").tolist() == [True]


def test_a_list_made_from_it_says_so_too(past, caplog):
    past.list.create("next", "from ContactList where Contact", dry_run=True)
    assert "not randomized" in caplog.text


def test_groups_that_barely_overlap_are_refused(open_db):
    with pytest.raises(InputError, match=r"barely overlap.*'loyalty' tells most"):
        examined(open_db.store.session, chosen(lambda loyalty: expit(30 * loyalty), 1_500), CHOSEN, "bought")


def test_stacked_campaigns_are_blamed_and_not_the_confounder(open_db):
    rows = chosen(lambda loyalty: expit(1.5 * loyalty), 1_500).assign(campaign=np.arange(1_500) % 2)
    rows["arm"] = rows.arm.mask((rows.arm == "mail") & (rows.campaign == 1), "call")
    with pytest.raises(InputError, match=r"'campaign' tells most.*fit each one's rows apart") as refusal:
        examined(open_db.store.session, rows, CHOSEN, "bought")
    assert "loyalty" not in str(refusal.value)


@pytest.mark.parametrize("is_chosen", [False, True])
def test_the_adjusted_interval_is_as_wide_as_aipws_where_the_effect_varies(open_db, is_chosen):
    rows = varied(np.random.default_rng(0), is_chosen, size=1_500)
    low, high = adjusted_interval(open_db.store.session, rows, replace(CHOSEN, observational=is_chosen))
    chance, effect = expit(0.5 * is_chosen * (rows.age + rows.tenure)), 1 + 2 * rows.tenure
    treated = rows.arm == "mail"
    influence = effect + (rows.outcome - rows.age - treated * effect) / np.where(treated, chance, chance - 1)
    assert high - low == pytest.approx(2 * 1.96 * influence.sem(), rel=0.12)  # Without the effect's spread, 0.7 of it.


@pytest.mark.full
def test_customers_who_were_always_contacted_are_left_out_and_never_listed(db):
    rows = chosen(lambda loyalty: np.where(loyalty > 1, 1, 0.4))
    db.uplift.fit("past", rows, **ROLES, observational=True)
    effect = db.sql("from ExperimentEffects").iloc[0]
    assert effect.Treated + effect.Control == pytest.approx((rows.loyalty <= 1).sum(), rel=0.02)
    assert f"leave out {len(rows) - effect.Treated - effect.Control:,} of 8,000" in effect.Caveat
    assert effect.Low < TRUTH < effect.High

    db.uplift.score("past", rows)
    db.uplift.policy("past", value=10, cost=0.1)
    unknown = db.sql("select CustomerType = 'unknown' as it from UpliftScores order by CustomerId::int").it
    assert (unknown == (rows.loyalty > 1)).mean() > 0.99
    assert not db.sql("from ContactList order by CustomerId::int").Contact[unknown].any()
    advised = db.sql("from PolicyComparison where Recommended").iloc[0]
    assert advised.Contacts == (~unknown).sum() and advised.Low < advised.Contacts * (10 * TRUTH - 0.1) < advised.High
    assert f"{unknown.sum():,} are left alone" in advised.Advice
