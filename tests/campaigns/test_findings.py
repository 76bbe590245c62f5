"""Each verdict is decided once, in a view, and a plan has one profit."""

import pandas as pd
import pytest

from liftdb.campaigns.wording import stories

OFFERS = pd.DataFrame(
    {"Offer": ["tea", "jam"], "CategoryCode": [3705, 3598], "Cost": 0.1, "Value": 20, "Discount": 1, "Increase": 0.5}
)


def test_a_finding_shares_its_level_among_the_arms_and_the_words_follow_it(july):
    july.list.create("a", "from CustomerScores", holdout=0.3, arm=["x", "y"])
    session = july.store.session
    assert set(july.sql("from ListResults")["Finding"]) == {"too early to call"}
    for p_value, adjusted_low, effect, finding in [
        (0.02, 0.01, 0.1, "raised conversions"),
        (0.04, 0.01, 0.1, "perhaps raised conversions"),
        (0.02, -0.01, 0.1, "perhaps raised conversions"),
        (0.02, None, -0.1, "lowered conversions"),
        (0.06, 0.01, 0.1, "no clear effect"),
    ]:
        session.con.execute(
            """update _liftdb.list_results set conversions = 9, holdout_conversions = 5, low = -1, high = 1,
                adjusted_high = 1, p_value = ?, adjusted_low = ?, effect = ?""",
            [p_value, adjusted_low, effect],
        )
        assert set(july.sql("from ListResults")["Finding"]) == {finding}
        assert stories(session)[0].points["x"][0].answer.startswith((f"It {finding}", f"It had {finding}"))


def test_a_plans_profit_is_its_sum_and_the_programme_counts_its_discounts(july):
    july.control.start(0.1, on="2024-07-01")
    july.list.plan("by margin", OFFERS[:1], holdout=0.3, margin=0.4)
    july.list.plan("by value", OFFERS[1:], holdout=0.3)
    july.list.create("free", "select top 50 * from CustomerScores")
    july.sql("insert into sales from july")
    results = july.list.results().set_index("List")
    members, sales = july.sql("from ListMembers"), july.sql("from july")
    members["Spent"] = members["CustomerId"].map(sales.groupby("CustomerId")["Amount"].sum()).fillna(0)

    for name, column, worth in [("by margin", "Spent", 0.4), ("by value", "Outcome", 20)]:
        contacted, held_out = (rows for _, rows in members[members["List"] == name].groupby("HeldOut"))
        gross = worth * (contacted[column].mean() - held_out[column].mean()) * len(contacted)
        discounts, cost = contacted["Outcome"].sum(), 0.1 * len(contacted)
        expected = [gross, discounts, cost, gross - discounts - cost]
        assert results.loc[name, ["GrossProfit", "Discounts", "Cost", "Profit"]].tolist() == pytest.approx(expected)
        first = stories(july.store.session, name)[0].points[None][0]
        *parts, profit = (int(amount.replace(",", "")) for _, amount in first.sum[-4:])
        assert sum(parts) == profit == round(expected[-1]) and f"of about {abs(profit):,}" in first.answer

    programme = july.control.results().squeeze()
    assert programme["Cost"] == pytest.approx(results["Cost"].sum() + results["Discounts"].sum())
    assert programme["ListsWithoutCost"] == "free"
