"""Scores learn what customers do when they are left alone, whatever the shop mails."""

import numpy as np
import pandas as pd
import pytest
from shops import SHOP, month

from liftdb.scores.choice import choose_model
from liftdb.scores.contacted import outcomes_without_contacts
from liftdb.scores.run import open_run
from liftdb.store.score_sets import ScoreSet
from liftdb.terms.periods import Period

BEST = "from CustomerScores where Percentile > 50"
HEALTH = "select sum(columns('^(Conversions|Contacted|AddedByContact)$')) from ScoreHealth where Period = '2024-07-01'"


def mail(shop, increase, **rules):
    """Mail the better half in July, and return how many conversions that truly adds."""
    shop.sql("delete from sales where Date >= '2024-07-01'")
    shop.list.create("best", BEST, **rules)
    rows = shop.sql("from ListMembers where not HeldOut")
    cells = rows["CustomerId"].str[1:].astype(int), SHOP.codes.searchsorted(rows["CategoryCode"].astype(int))
    chances = SHOP.chances.copy()
    chances[cells] = 1 - (1 - chances[cells]) ** (1 + increase)
    shop.load("sales", SHOP.purchases(month(7), chances=chances), append=True)
    shop.scores.refresh(force=True)
    return (chances - SHOP.chances).sum(), len(rows)


def test_what_the_mail_added_is_credited_to_it_and_inflates_no_forecast(shop):
    added, contacted = mail(shop, 1, holdout=0.4)
    health = shop.sql(HEALTH).iloc[0]
    outcomes = shop.sql("select sum(Outcome) from ScoreHistory where Period = '2024-07-01'").iloc[0, 0]
    assert health.tolist() == [outcomes, contacted, pytest.approx(added, rel=0.3)]
    scores = shop.sql("from CustomerScores")
    truth = SHOP.chances[
        scores["CustomerId"].str[1:].astype(int), SHOP.codes.searchsorted(scores["CategoryCode"].astype(int))
    ]
    assert scores["Probability"].sum() == pytest.approx(truth.sum(), rel=0.07)
    assert "broken" not in set(shop.sql("from ScoreHealth")["Verdict"])

    [(log_ratio,)] = shop.store.session.con.sql("select avg(log_ratio) from _liftdb.list_effects").fetchall()
    chances = shop.sql("""
        select Probability from ScoreHistory
            semi join (from ListMembers where not HeldOut) using (CustomerId, CategoryCode)
        where Period = '2024-07-01' and Outcome = 1
    """)["Probability"]
    by_hand = 1 - chances / (1 - (1 - chances) ** np.exp(log_ratio))
    assert health["AddedByContact"] == pytest.approx(by_hand.sum(), rel=0.15)


def test_a_mailing_that_no_holdout_has_measured_is_ordinary_business(shop):
    _, contacted = mail(shop, 0.5)
    assert shop.sql(HEALTH).iloc[0].tolist()[1:] == [contacted, 0]
    assert shop.sql("from ScoreHealth where Period = '2024-07-01'")["ContactNote"].str.contains("ordinary").all()


def test_a_customers_lists_multiply_on_the_days_that_they_share_under_any_id(shop):
    best = "from CustomerScores where CategoryCode = '3705' and Market = 'South' and Rank = 1"
    customer, chance = shop.sql(best).loc[0, ["CustomerId", "Probability"]]
    for name, sent, days in [("a", "2024-07-01", 20), ("b", "2024-07-11", 30), ("unknown", "2024-07-05", 3)]:
        shop.list.create(name, best, sent=sent, days=days)
    shop.merge(customers=pd.DataFrame({"CustomerId": [customer], "MergedInto": ["renamed"]}))
    session, run = shop.store.session, open_run(ScoreSet(shop.store.session))
    session.con.execute("""
        update _liftdb.lists set is_late = false;
        update _liftdb.list_members set customer_id = 'renamed' where list = 'b';
        insert into _liftdb.list_effects
        select list, '', category, customer_kind, ln(if(list = 'a', 2, 3)), 0
        from _liftdb.list_members where list != 'unknown'
    """)
    contacts = outcomes_without_contacts(run, run.source, Period(month(7))).contacts
    multiple = (10 * 2 + 10 * 2 * 3 + 11 * 3) / 31
    assert session.con.sql(f"select customer_id, is_unmeasured, added from {contacts}").fetchall() == [
        (customer, True, pytest.approx(1 - chance / (1 - (1 - chance) ** multiple), abs=1e-5))
    ]


def test_a_model_is_tried_again_after_a_year(shop, monkeypatch):
    monkeypatch.setattr("liftdb.scores.choice.train", lambda *arguments: arguments[-1])
    monkeypatch.setattr("liftdb.scores.choice.history_has_grown", lambda *_, **__: False)
    run = open_run(ScoreSet(shop.store.session))
    trained = Period(shop.sql("from ScoreModels")["Period"].max().date())
    assert choose_model(run, trained.shift(11), None).version
    assert choose_model(run, trained.shift(12), None) == "a year old"
