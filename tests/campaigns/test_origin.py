"""What a list inherits from the experiment that chose it, and the features that an experiment borrows."""

import numpy as np
import pandas as pd
import pytest
from shops import SHOP

from liftdb import InputError

QUICK = {"treatment": "Arm", "control": "none", "learner": "t", "compare": (), "id": "CustomerId"}


def campaign(size=1500):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"CustomerId": SHOP.customers["CustomerId"][:size], "Age": rng.integers(20, 70, size)})
    rows["Arm"] = rng.choice(["mail", "none"], size)
    return rows.assign(spend=rng.gamma(2, 0.1, size) + 0.3 * (rows["Arm"] == "mail"))


def decide(db, rows, scored):
    db.uplift.fit("e", rows, outcome="spend", **QUICK)
    db.uplift.score("e", scored)
    db.uplift.policy("e", value=10, cost=0.1)


def test_an_amount_is_never_counted_as_conversions(shop):
    decide(shop, campaign(), campaign())
    assert pd.isna(shop.list.create("any", "from ContactList")["ExpectedConversions"][0])
    shop.list.create("tea", "select CustomerId, ExpectedUplift, '3705' as CategoryCode from ContactList")
    gap = """
        select max(abs(m.Probability - s.Probability))
        from ListMembers m join CustomerScores s using (CustomerId, CategoryCode)
    """
    assert shop.sql(gap).iloc[0, 0] == 0


def test_row_numbers_make_no_list_and_a_doubt_stays_with_one(db):
    rows = campaign()
    rows["Age"] += 8 * (rows["Arm"] == "mail")
    decide(db, rows, rows.drop(columns="CustomerId"))
    for query in ("from ContactList", "select CustomerId from UpliftScores"):
        with pytest.raises(InputError, match="are row numbers"):
            db.list.create("a", query)
    db.uplift.score("e", rows)
    note = db.list.create("a", "select CustomerId from ContactList")["Note"][0]
    assert db.sql("from UpliftVerdicts")["Doubt"][0] in note


def test_an_outcome_named_spend_displaces_no_feature_and_a_dropped_experiment_leaves_nothing(shop):
    shop.uplift.fit("e", campaign(), outcome="spend", as_of="2024-07-01", **QUICK)
    assert shop.sql("from UpliftFeatures where Feature = 'Past Spend'")["Used"].tolist() == [True]
    shop.uplift.score("e", campaign().assign(Tenure=-99), as_of="2024-07-01")
    with_clash = shop.sql("from UpliftScores order by CustomerId")
    shop.uplift.score("e", campaign()[["CustomerId", "Age"]], as_of="2024-07-01")
    assert with_clash.equals(shop.sql("from UpliftScores order by CustomerId"))
    shop.uplift.drop("e")
    assert shop.sql("from _liftdb.settings where name like 'feature%'")["value"].tolist() == ["{}", "{}"]


def test_a_list_inherits_from_the_experiments_that_its_query_reads_however_it_names_them(db):
    rows = campaign()
    for name, lean in [("fair", 0), ("it's unfair", 8)]:
        db.uplift.fit(name, rows.assign(Age=rows["Age"] + lean * (rows["Arm"] == "mail")), outcome="spend", **QUICK)
        db.uplift.score(name, rows)
    db.sql("create view chosen as from UpliftScores where Experiment = 'fair'")
    for rest, is_doubted in {
        "chosen": False,
        "UpliftScores where Experiment in ('fair', 'other')": False,
        "UpliftScores where Experiment != 'it''s unfair'": False,
        "UpliftScores where Experiment != 'fair'": True,
        "UpliftScores where Experiment = 'it''s unfair'": True,
        "UpliftScores where Experiment = 'fair' or Experiment like 'it%'": True,
        "UpliftScores where Experiment like 'fa%' and Uplift > -9": False,
        "UpliftScores -- Not only 'fair'": True,
    }.items():
        note = db.list.create("a", f"select CustomerId from {rest}", dry_run=True)["Note"][0]
        assert ("in doubt" in note) == is_doubted, rest


def test_a_plan_takes_neither_row_numbers_nor_gains_from_an_experiment_in_doubt(july):
    rows = campaign()
    rows["Age"] += 8 * (rows["Arm"] == "mail")
    offer = pd.DataFrame([{"Offer": "x", "CategoryCode": 3705, "Cost": 0.1, "Value": 20, "Increase": 0.3}])
    decide(july, rows, rows.drop(columns="CustomerId"))
    with pytest.raises(InputError, match="are row numbers"):
        july.list.plan("p", offer, query="select CustomerId from UpliftScores")
    july.uplift.score("e", rows)
    with pytest.raises(InputError, match="'e', which is in doubt"):
        july.list.plan("p", offer, query="select CustomerId, 10 * Uplift as Gain from UpliftScores")
    july.list.plan("p", offer, query="select CustomerId from UpliftScores")
    assert "which is in doubt" in july.sql("from ListResults")["Note"][0]
