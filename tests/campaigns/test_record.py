"""A measured result is a record, and only sound data makes one."""

import numpy as np
import pandas as pd
import pytest
import shops
from pandas.testing import assert_frame_equal
from scipy import stats
from shops import COLUMNS

from liftdb import InputError

TEA = "from CustomerScores where CategoryCode = '3705'"
BUY = "insert into sales from july"
JULY = "where Date >= '2024-07-01'"


@pytest.fixture(scope="module")
def lists(before_july, tmp_path_factory):
    """Two lists that wait for July, and the same once they are measured."""
    waiting = shops.copy(before_july, tmp_path_factory.mktemp("waiting"))
    waiting.list.create("a", TEA, holdout=0.3, cost=0.5, margin=0.4)
    waiting.list.create("b", TEA, holdout=0.3, sent="2024-07-03", days=21)
    measured = shops.copy(waiting, tmp_path_factory.mktemp("measured"))
    measured.sql(f"{BUY}; call list_results()")
    return waiting, measured


@pytest.fixture
def waiting(lists, tmp_path):
    return shops.copy(lists[0], tmp_path)


@pytest.fixture
def measured(lists, tmp_path):
    return shops.copy(lists[1], tmp_path)


@pytest.fixture(scope="module")
def record(lists):
    return lists[1].sql("from ListResults order by List")


@pytest.mark.parametrize(
    "change",
    [
        "update sales set CategoryCode = CategoryCode + 1",
        "update sales set CustomerId = lower(CustomerId)",
        f"update sales set Amount = 100 * Amount {JULY}",
        "delete from sales where Date < '2024-07-10'",
        BUY,
    ],
)
def test_changed_data_does_not_rewrite_a_result(measured, record, change):
    assert_frame_equal(measured.sql(f"{change}; call list_results()"), record)


def test_a_correction_renews_a_result(measured, record):
    now = measured.sql(f"update sales set Amount = 2 * Amount {JULY}; call list_results()")
    assert (now["RevenueEffect"] / record["RevenueEffect"]).tolist() == pytest.approx([2, 2])


def test_another_setup_counts_only_on_a_recount_of_that_list(measured, record):
    measured.sql("alter table sales add column Cents double; update sales set Cents = 100 * Amount")
    measured.scores.setup("sales", **COLUMNS | {"amount": "Cents"})
    assert_frame_equal(measured.list.results(), record)
    measured.list.results("b", recount=True)
    now = measured.sql("from ListResults order by List")["RevenueEffect"]
    assert (now / record["RevenueEffect"]).tolist() == pytest.approx([1, 100])
    measured.sql("insert into sales by name from july")
    with pytest.raises(InputError, match="cannot be counted again"):
        measured.list.results("b", recount=True)


def test_a_late_purchase_renews_the_list_that_is_named_alone(measured, record):
    measured.sql("""
        insert into sales by name
        select CustomerId, date '2024-07-10' as Date, 3705 as CategoryCode, 5 as Amount from ListMembers
        group by CustomerId having not bool_or(HeldOut or Outcome = 1) order by CustomerId limit 3
    """)
    measured.list.results("b")
    now = measured.sql("from ListResults order by List")["ActualConversions"]
    assert (now - record["ActualConversions"]).tolist() == [0, 3]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (f"update sales set CustomerId = lower(CustomerId) {JULY}", "had bought before"),
        ("update sales set CustomerId = lower(CustomerId)", "merge --customers"),
        (f"update sales set CategoryCode = CategoryCode + 1 {JULY}", "merge --categories"),
        (BUY, "where recent months had"),
        (f"{BUY} where Date = '2024-07-09'", "2024-07-09' is there more than once"),
    ],
)
def test_data_that_fails_a_guard_measures_nothing(waiting, record, fault, reason):
    rows = waiting.sql(f"{BUY}; {fault}; call list_results()")
    assert rows["ActualConversions"].isna().all()
    assert rows["Note"].str.contains(reason, regex=False).all()


def test_a_list_is_measured_although_its_period_was_withdrawn(waiting, record):
    assert_frame_equal(waiting.sql(f"call withdraw_month('2024-07'); {BUY}; call list_results()"), record)


def test_erased_members_are_counted_and_change_no_figure(measured, record):
    measured.forget(measured.sql("from ListMembers where List = 'a' and HeldOut order by Outcome desc limit 200"))
    after = measured.list.results()
    assert_frame_equal(after.drop(columns="Note"), record.drop(columns="Note"))
    assert "200 of its customers, 200 of them held out, have been erased" in after["Note"][0]


def test_profit_is_net_of_refunds_and_cost_and_refunds_get_a_note(waiting):
    waiting.sql(f"""
        {BUY};
        insert into sales by name
        select CustomerId, date '2024-07-09' as Date, 3705 as CategoryCode, unnest([100, -100]) as Amount
        from ListMembers where List = 'a' and not HeldOut order by CustomerId limit 600
    """)
    row = waiting.list.results("a").iloc[0]
    held_out = waiting.sql("from ListMembers where List = 'a'").set_index("CustomerId")["HeldOut"]
    net = waiting.sql("from july").groupby("CustomerId")["Amount"].sum().reindex(held_out.index, fill_value=0)
    welch = stats.ttest_ind(net[~held_out], net[held_out], equal_var=False).confidence_interval()
    assert row["RevenueLow"] > 5 and "Refunds change the picture" in row["Note"]
    assert row["Cost"] == 0.5 * row["Contacted"]
    each = (row[["Profit", "ProfitLow", "ProfitHigh"]].astype(float) + row["Cost"]) / row["Contacted"] / 0.4
    np.testing.assert_allclose(each, [net[~held_out].mean() - net[held_out].mean(), *welch], atol=0.1)


def test_setup_doubts_a_baskets_id(waiting, db, caplog):
    waiting.sql("alter table sales add column Basket bigint; update sales set Basket = rowid")
    with pytest.raises(InputError, match="only 0 of those"):
        waiting.scores.setup("sales", customer="Basket", **COLUMNS)
    db.scores.setup(waiting.sql("from sales"), customer="Basket", **COLUMNS)
    assert "ever come back on another day" in caplog.text


def test_early_looks_match_the_finished_days_and_leave_the_window_alone(waiting, cli):
    waiting.sql(f"""
        {BUY} where Date <= '2024-07-08';
        insert into sales by name
        select CustomerId, date '2024-07-05' as Date, 3705 as CategoryCode, 5 as Amount
        from ListMembers where List = 'b' and not HeldOut order by CustomerId limit 200;
        {BUY} where Date = '2024-07-09' limit 10;
    """)
    printed = cli("list", "results", waiting.store.path, "b").out
    assert "After 6 of its 21 days, it is clearly ahead, with about" in printed and "through 2024-07-23" in printed
    looks = waiting.sql("from ListProgress order by Day")
    assert looks["Standing"].tolist() == ["too early to call"] * 2 + ["ahead"] * 4
    assert waiting.sql("from ListResults where List = 'b'")[["Days", "Finding"]].values.tolist() == [[21, "ahead"]]
    short = waiting.list.results("b", days=6).iloc[0]
    last = looks.iloc[-1]
    assert [last["Effect"], last["RevenueEffect"]] == pytest.approx([short["Effect"], short["RevenueEffect"]])
    wider = stats.norm.isf(0.01 / 20 / 2) / 1.96
    assert (last["High"] - last["Low"]) / (short["High"] - short["Low"]) == pytest.approx(wider, rel=0.05)
    assert "planned for 21 days" in short["Note"]
    assert waiting.sql("from ListProgress").empty
    assert pd.isna(short["Cost"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("CustomerId = 'x' || CustomerId where Date >= '2024-07-15'", "buyers from 2024-07-22 to 2024-07-28"),
        ("Amount = null", "Only 0 of the purchases"),
    ],
)
def test_ids_that_change_midway_and_blank_amounts_measure_nothing(july, change, message):
    july.control.start(0.2, on="2024-07-01")
    july.list.create("a", "from CustomerScores", holdout=0.3, sent="2024-07-01", days=28)
    july.sql(f"update july set {change}; insert into sales from july")
    row = july.list.results().squeeze()
    assert message in row["Note"] and pd.isna(row["RevenueEffect"])
    assert july.control.results().empty
