"""What each customer is worth over the next year, and the checks of that."""

import dataclasses
import logging

import numpy as np
import pandas as pd
import pytest
from customer_value import judge, opened, ours, verdicts
from pandas.testing import assert_frame_equal
from shops import COLUMNS, SHOP
from value_shops import CUTOFF, SHOPS, Shop, simulate

from liftdb.terms.periods import Period

START = pd.Timestamp(CUTOFF)
CHECKS = "from ValueChecks order by all"


@pytest.mark.parametrize(("name", "worst_tenth"), [("BG/NBD", 0.07), ("strong season", 0.1)])
def test_values_and_chances_hold_on_the_next_year(name, worst_tenth):
    sales = simulate(dataclasses.replace(SHOPS[name], customers=8000), 18, 12, seed=3)
    figures = judge(sales, START, 12, with_peer=False)
    assert figures["ours total"] == pytest.approx(1, abs=0.1)
    assert figures["ours RMSE"] < figures["naive RMSE"]
    assert figures["worst tenth"] < worst_tenth


def test_a_subscription_is_worth_its_twelve_payments_less_refunds():
    days = [
        (n, START - pd.DateOffset(months=back) + pd.Timedelta(days=n % 28)) for n in range(300) for back in range(1, 19)
    ]
    paid = pd.DataFrame(days, columns=["Id", "Day"]).assign(Amount=10.0)
    with opened(pd.concat([paid, paid[paid["Id"] < 100].assign(Amount=-4.0)])) as run:
        values = ours(run, START, 12).sort_index()
    assert values["past_spend"].tolist() == [72] * 100 + [120] * 200
    np.testing.assert_allclose(values["expected_spend"], values["past_spend"], rtol=0.1)
    assert values["return_chance"].min() > 0.95


def test_a_hole_a_mistyped_year_and_an_excluded_month_leave_the_values_as_they_were():
    sales = simulate(Shop(customers=4000), 14, 0, seed=5)

    def values(rows, excluded=()):
        with opened(rows) as run:
            return ours(run, START, 12, excluded)["expected_spend"].sort_index()

    def between(first, last):
        return (START - sales["Day"]).dt.days.between(first, last)

    clean, last_month = values(sales), Period(CUTOFF).previous
    assert values(sales[~between(130, 180)]).sum() == pytest.approx(clean.sum(), rel=0.1)
    doubled = sales.assign(Amount=sales["Amount"] * (1 + between(1, last_month.days)))
    assert values(doubled, [last_month]).sum() == pytest.approx(clean.sum(), rel=0.07)
    assert values(pd.concat([sales, sales.tail(1).assign(Day=pd.Timestamp("1924-04-15"))])).equals(clean)


def test_checks_stay_quiet_until_customers_are_lost():
    sales = simulate(Shop(customers=3000), 14, 3, seed=4)
    assert not verdicts(sales, Period(CUTOFF), 1)["IsAlarm"].any()
    after_loss = verdicts(sales[(sales["Day"] < START) | (sales["Id"] % 2 == 0)], Period(CUTOFF), 1)
    assert set(after_loss.query("Tenth == 1")["Verdict"]) == {"too high"}


def test_the_views_agree_with_the_sales(published):
    with_sales = published.sql("""
        select count(*) as Customers, sum(Past) as Past, sum(PastSpend) as PastSpend, sum(Later) as Later,
            count(*) filter (First = FirstPurchaseDate) as SameFirst
        from (
            select CustomerId, min(Date) as First, sum(Amount) filter (Date < '2024-06-01') as Past,
                sum(Amount) filter (Date >= '2024-06-01') as Later
            from sales group by CustomerId having Past > 0
        ) full join (from ValueHistory where Period = '2024-06-01') using (CustomerId)
    """).iloc[0]
    june = published.sql("from ValueChecks where Period = '2024-06-01' order by Tenth")
    assert with_sales["SameFirst"] == with_sales["Customers"] == june["Customers"].sum()
    assert (with_sales["PastSpend"], june["Actual"].sum()) == pytest.approx((with_sales["Past"], with_sales["Later"]))
    assert june["Months"].tolist() == [2] * 10 and june["Expected"].is_monotonic_decreasing
    assert published.sql("select distinct Period::varchar from CustomerValue").iloc[:, 0].tolist() == ["2024-07-01"]
    assert "valued in 2024-06 were expected to spend" in published.check(as_of="2024-07-02").attrs["values"]


def test_a_corrected_row_is_counted_and_check_names_values_that_missed(shop, caplog):
    before, values = shop.sql(CHECKS), shop.sql("from ValueHistory order by all")
    shop.sql("update sales set Amount = 3 * Amount where Date >= '2024-07-01'")
    shop.scores.refresh("2024-07")
    after = shop.sql(CHECKS)
    assert_frame_equal(shop.sql("from ValueHistory order by all"), values)
    np.testing.assert_allclose(after["Actual"][10:], 3 * before["Actual"][10:])
    shop.check(as_of="2024-07-02")
    assert "That is so for the values of '2024-07'" in caplog.text
    caplog.clear()
    shop.scores.exclude("2024-07")
    shop.scores.refresh("2024-07")
    shop.check(as_of="2024-07-02")
    assert shop.sql(CHECKS)["Months"].tolist() == [1] * 10 + [0] * 10 and "further from" not in caplog.text
    shop.scores.withdraw("2024-07")
    assert (
        len(shop.sql(CHECKS)) == 10 and len(shop.sql("from CustomerValue")) == (values["Period"] == "2024-06-01").sum()
    )


def test_opt_outs_erasures_and_merges_reach_the_values(shop_file):
    def ids(*given):
        return pd.DataFrame({"CustomerId": given})

    db, top = shop_file, "select CustomerId, PastSpend from CustomerValue order by ExpectedSpend desc"
    before = db.sql(top).set_index("CustomerId")["PastSpend"]
    opted_out, erased, old, survivor = before.index[:4]
    db.suppress(ids(opted_out))
    db.forget(ids(erased))
    db.merge(customers=ids(old).assign(MergedInto=survivor))
    db.control.start(share=0.1)
    history = db.sql("from ValueHistory where Period = '2024-07-01'").set_index("CustomerId")
    assert set(before.index) - set(history.index) == {erased, old}
    assert history.loc[survivor, "PastSpend"] == pytest.approx(before[old] + before[survivor])
    assert history.index[history["Suppressed"]].tolist() == [opted_out] and history["InControlGroup"].any()
    assert set(db.sql(top)["CustomerId"]) == set(history.index[~history["Suppressed"] & ~history["InControlGroup"]])


def test_a_young_shop_gets_no_values_and_is_told_why(db, caplog):
    db.load("sales", SHOP.history("2024-01", 3))
    db.scores.setup("sales", **COLUMNS)
    with caplog.at_level(logging.INFO):
        db.scores.refresh()
    reason = "No customer is valued in 2024-04. Values need 17 weeks of purchases, and there are 13."
    assert reason in caplog.text and db.check(as_of="2024-04-02").attrs["values"] == reason
    assert db.sql("from CustomerValue").empty
