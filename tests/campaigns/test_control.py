"""The standing control group."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from liftdb import InputError

TEA = "from CustomerScores where CategoryCode = '3705'"
BUY = "insert into sales from july"
OFFER = pd.DataFrame([{"Offer": "x", "CategoryCode": 3705, "Cost": 0.1, "Value": 20, "Increase": 0.3}])


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    seeds = iter("abcdef")
    monkeypatch.setattr("liftdb.campaigns.control.group.new_seed", lambda: next(seeds))


def group(db):
    return set(db.sql("from ControlGroup")["CustomerId"])


def test_no_new_list_or_plan_holds_a_member_and_each_start_is_a_new_draw(july_file, caplog, tmp_path):
    july_file.list.create("early", TEA)
    july_file.control.start(0.2, on="2024-07-01")
    assert "still running when it starts: 'early'" in caplog.text
    first, everyone = (
        group(july_file),
        july_file.sql("from ScoreHistory where CategoryCode = '3705' and Period = '2024-07-01'"),
    )
    assert set(july_file.sql(TEA)["CustomerId"]) == set(everyone["CustomerId"]) - first
    assert set(everyone.query("InControlGroup")["CustomerId"]) == first & set(everyone["CustomerId"])
    assert stats.binomtest(len(first), 4000, 0.2).pvalue > 0.001
    newcomers = pd.DataFrame({"CustomerId": [f"N{number}" for number in range(300)]})
    july_file.list.create("new", f"select unnest({newcomers['CustomerId'].tolist()}) as CustomerId")
    july_file.list.plan("plan", OFFER)
    july_file.load("people", newcomers.assign(Market="West", StateCode="CA"), append=True)
    assert 30 < len(group(july_file) - first) < 90
    assert group(july_file).isdisjoint(july_file.sql("from ListMembers where List != 'early'")["CustomerId"])
    with pytest.raises(InputError, match="already a control group"):
        july_file.control.start(0.2)

    july_file.control.end(on="2024-07-10")
    assert not group(july_file)
    july_file.list.create("within", TEA, sent="2024-07-10")
    july_file.list.create("after", TEA, sent="2024-07-11")
    listed = july_file.sql("from ListMembers").groupby("List")["CustomerId"].agg(set)
    assert first.isdisjoint(listed["within"]) and listed["after"] == set(everyone["CustomerId"])
    july_file.control.start(0.2, on="2024-07-11")
    assert len(first & group(july_file)) < 0.3 * len(first)
    july_file.forget(pd.DataFrame({"CustomerId": [gone := min(first & group(july_file))]}))
    assert gone.encode() not in july_file.store.path.read_bytes()


def test_its_results_are_the_adjusted_difference_and_a_record(july, cli):
    started = cli("control", "start", july.store.path, "--share", 0.3, "--on", "2024-07-01").out
    assert "after 12 months" in started
    held = group(july)
    made = july.list.create("a", TEA, cost=0.25)
    july.list.record("other", pd.DataFrame({"CustomerId": sorted(held)[:7]}), sent="2024-07-20")
    july.sql(f"{BUY}; insert into sales by name select * replace (-Amount / 2 as Amount) from july limit 50")
    july.scores.refresh()
    row = july.sql("from ControlResults").squeeze()

    sales = july.sql("from sales")
    entry = sales.query("Amount > 0").groupby("CustomerId")["Date"].min() + pd.Timedelta(days=1)
    entry = entry[entry <= "2024-07-31"].clip(lower=pd.Timestamp("2024-07-01"))
    counts = sales["Date"] >= sales["CustomerId"].map(entry)
    spend, earlier = (
        sales[rows].groupby("CustomerId")["Amount"].sum().reindex(entry.index, fill_value=0)
        for rows in (counts, ~counts)
    )
    for rows in (entry == "2024-07-01", entry > "2024-07-01"):
        spend[rows] -= np.polyval(np.polyfit(earlier[rows], spend[rows], 1), earlier[rows])
    inside = entry.index.isin(held)
    welch = stats.ttest_ind(spend[~inside], spend[inside], equal_var=False).confidence_interval()
    assert row[["Customers", "HeldOut", "Reached"]].tolist() == [(~inside).sum(), inside.sum(), 7]
    assert row["TotalRevenue"] == pytest.approx(
        (spend[~inside].mean() - spend[inside].mean()) * row["Customers"], abs=0.01
    )
    assert row[["RevenueLow", "RevenueHigh"]].tolist() == pytest.approx(list(welch), abs=0.1)
    assert row["Cost"] == 0.25 * made["Contacted"][0]

    july.sql(BUY)
    again = cli("control", "results", july.store.path)
    assert f"{row['TotalRevenue']:,.0f}" in again.out and "stay as they were" in again.err
    july.sql(f"delete from sales where Date >= '2024-07-01'; {BUY}")
    whale = "select * replace (1e5 as Amount) from july semi join ControlGroup using (CustomerId) limit 1"
    july.sql(f"insert into sales {whale}")
    assert "A few large customers" in july.control.results(recount=True)["Note"][0]


def test_a_start_in_days_that_are_loaded_is_named_and_one_before_them_refused(july_file, caplog):
    with pytest.raises(InputError, match="before the first purchase"):
        july_file.control.start(0.2, on="2004-07-01")
    july_file.control.start(0.2, on="2024-06-01")
    assert "The purchases through 2024-06-30 are already in" in caplog.text


def test_a_start_on_the_wrong_day_is_named_and_can_be_taken_back_that_day(july, cli):
    since = july.control.start(0.2)["Since"][0]
    assert f"needs the purchases from {since}" in cli("control", "results", july.store.path).out
    july.control.end()
    assert str(july.control.start(0.2, on="2024-07-01")["Since"][0]) == "2024-07-01"
    july.control.end(on="2024-07-01")
    assert july.sql("from _liftdb.control_groups").empty


def test_erased_members_and_new_ids_are_named(july, caplog):
    july.control.start(0.2, on="2024-07-01")
    july.forget(pd.DataFrame({"CustomerId": sorted(group(july))[:3]}))
    assert "3 of these customers are in the control group" in caplog.text
    july.sql(BUY)
    assert "3 of the group were erased" in july.control.results()["Note"][0]
    july.load("sales", july.sql("select * replace ('n' || CustomerId as CustomerId) from sales"), replace=True)
    july.control.results()
    assert "stay as they were" in caplog.text and "merge --customers" in caplog.text


def test_missing_days_are_named(july, caplog):
    july.control.start(0.2, on="2024-07-01")
    july.sql(f"{BUY} where Date not between '2024-07-10' and '2024-07-14'")
    july.control.results()
    assert "from 2024-07-10 to 2024-07-14, in the days of the control group" in caplog.text
