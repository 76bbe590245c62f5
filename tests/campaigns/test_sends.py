"""Lists with a date, several offers, revenue, and outcomes from elsewhere."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from shops import COLUMNS, SHOP, month

from liftdb import InputError

TEA = "from CustomerScores where CategoryCode = '3705'"
SEND = {"sent": "2024-07-15", "days": 21, "holdout": 0.3}


def buy(db, *purchases):
    rows = pd.DataFrame(purchases, columns=["CustomerId", "Date"]).astype({"Date": "datetime64[s]"})
    db.load("sales", rows.assign(CategoryCode=3705, Amount=10.0), append=True)


def test_only_the_windows_days_count_and_only_once_they_are_in(shop):
    people = shop.sql(f"{TEA} order by CustomerId limit 4")["CustomerId"].tolist()
    shop.list.create("a", TEA, **SEND)
    august = SHOP.purchases(month(8))
    shop.load("sales", august[august["Date"] < "2024-08-03"], append=True)
    buy(shop, (people[0], "2024-08-05"))  # One stray row does not make the window whole.
    assert "through 2024-08-04 are not in yet" in shop.list.results()["Note"][0]
    shop.load("sales", august[august["Date"].between("2024-08-03", "2024-08-06")], append=True)
    shop.sql(f"delete from sales where CustomerId in {tuple(people)} and Date >= '2024-07-01'")
    days = ["2024-07-14 23:59:59", "2024-07-15 00:00:00", "2024-08-04 23:59:59", "2024-08-05 00:00:00"]
    buy(shop, *zip(people, days, strict=True))

    def converted(**correction):
        shop.list.results("a", **correction)
        return shop.sql("from ListMembers").set_index("CustomerId").loc[people, "Outcome"].tolist()

    assert converted() == [0, 1, 1, 0]
    assert converted(sent="2024-07-16") == [0, 0, 1, 1]
    assert converted(sent="2024-07-14", days=2) == [1, 1, 0, 0]
    chances = shop.sql(
        "select m.Probability as Own, s.Probability from ListMembers m "
        "join CustomerScores s using (CustomerId, CategoryCode)"
    )
    np.testing.assert_allclose(chances["Own"], 1 - (1 - chances["Probability"]) ** (2 / 31))
    assert pd.isna(converted(days=60)).all()


def test_a_list_made_during_its_period_counts_from_that_day(july, monkeypatch):
    monkeypatch.setattr("liftdb.campaigns.making.send.today", lambda: datetime.date(2024, 7, 25))
    made = july.list.create("a", TEA, holdout=0.3)
    assert made[["Sent", "Days"]].values.tolist() == [[pd.Timestamp("2024-07-25"), 31]]
    monkeypatch.setattr("liftdb.campaigns.making.send.today", lambda: datetime.date(2024, 7, 27))
    assert july.list.create("a", TEA, holdout=0.3).equals(made)


def test_a_short_gap_in_the_windows_purchases_is_named_and_a_long_one_holds_the_result_back(shop, caplog):
    shop.list.create("a", TEA, sent="2024-07-08", days=21)
    assert "Nobody bought" not in caplog.text
    shop.sql("delete from sales where Date between '2024-07-06' and '2024-07-10'")
    counted = shop.list.results("a")
    assert "Nobody bought anything from 2024-07-08 to 2024-07-10" in caplog.text and "stay as" not in caplog.text
    shop.sql("delete from sales where Date between '2024-07-11' and '2024-07-13'")
    assert shop.list.results("a").equals(counted)
    assert "stay as they were. Nobody bought anything from 2024-07-08 to 2024-07-13" in caplog.text


def test_each_offer_is_compared_with_the_holdout_in_conversions_and_money(shop, cli, tmp_path):
    options = ["--query", TEA, "--arm", "it's 10%", "--arm", "gift", "--holdout", 0.3, "--sent", "2024-07-15"]
    create = ["list", "create", shop.store.path, "a", *options, "--days", 21, "-o", tmp_path / "a.csv"]
    plan = cli(*create, "--dry-run").out
    assert shop.sql("from ListMembers").empty
    assert not (tmp_path / "a.csv").exists()
    assert "a, arm gift, for 21 days from 2024-07-15" in plan
    assert plan.startswith(cli(*create).out)
    shop.load("sales", SHOP.purchases(month(8)), append=True)
    shop.scores.refresh("2024-08")

    members = shop.sql("from ListMembers").set_index("CustomerId")
    assert pd.read_csv(tmp_path / "a.csv", index_col="CustomerId")["Arm"].to_dict() == members["Arm"].dropna().to_dict()
    assert stats.chisquare(members["Arm"].value_counts()).pvalue > 0.001
    spent = (
        shop.sql("from sales where Date between '2024-07-15' and '2024-08-04'").groupby("CustomerId")["Amount"].sum()
    )
    members["Revenue"] = spent.reindex(members.index, fill_value=0)
    results = shop.sql("from ListResults order by Arm")
    assert results["Arm"].tolist() == ["gift", "it's 10%"]
    for row in results.itertuples():
        pair = members[members["HeldOut"] | (members["Arm"] == row.Arm)]
        got = ~pair["HeldOut"]
        outcome = pair["Outcome"].astype(float)
        unexplained = outcome - np.polyval(np.polyfit(pair["Probability"], outcome, 1), pair["Probability"])
        assert row.AdjustedEffect == pytest.approx(unexplained[got].mean() - unexplained[~got].mean(), abs=1e-6)
        assert row.AdjustedHigh - row.AdjustedLow < row.High - row.Low
        assert row.ExpectedConversions == pytest.approx(pair.loc[got, "Probability"].sum(), abs=1e-3)
        welch = stats.ttest_ind(pair.loc[got, "Revenue"], pair.loc[~got, "Revenue"], equal_var=False)
        assert [row.RevenueLow, row.RevenueHigh] == pytest.approx(list(welch.confidence_interval()), abs=0.15)
    assert f"{row.Contacted * row.RevenueEffect:,.0f} in all" in cli("list", "results", shop.store.path).out
    assert shop.uplift.fit("e", list="a", learner="t", compare=())["Arm"].tolist() == ["gift", "it's 10%"]
    labels = shop.sql("from UpliftFeatures").set_index("Feature")["Label"].to_dict()
    assert labels["Habit 3705"] == "habit of buying “3705”"
    assert not any(name in words for name in labels for words in shop.sql("from UpliftTree")["Description"])


def test_outcomes_from_elsewhere_stand_until_purchases_are_asked_for(shop, caplog):
    shop.list.create("a", TEA, holdout=0.3)
    by_purchases = shop.list.results()
    a, b, c = shop.sql("from ListMembers where not HeldOut order by CustomerId limit 3")["CustomerId"]
    clicks = pd.DataFrame({"CustomerId": [a, a, b, c, "stranger"], "Clicks": [0, 3, 1, 0, 1]})
    with pytest.raises(InputError, match="Say what is a yes"):
        shop.list.results("a", source=clicks, outcome="Clicks")
    shop.list.results("a", source=clicks, outcome="Clicks > 0")
    assert "1 of the 4 ids" in caplog.text
    result = shop.list.results().iloc[0]
    assert result[["ActualConversions", "HoldoutConversions", "MeasuredBy"]].tolist() == [2, 0, "Clicks > 0"]
    assert result[["ExpectedConversions", "AtLeast", "Verdict"]].isna().all()
    assert "only the response rate" in result["Note"]
    pd.testing.assert_frame_equal(shop.list.results("a", outcome="purchases"), by_purchases)


def test_a_customer_lapses_by_buying_none_of_their_listed_categories(shop, cli):
    shop.scores.setup("sales", set="lapse", target="lapse", **COLUMNS)
    shop.scores.refresh("2024-07", set="lapse")
    printed = cli("list", "create", shop.store.path, "own", "--query", "from lapse.CustomerScores").out
    assert "Expected lapses" in printed and "Count on" not in printed
    shop.list.create("others", "from main.CustomerScores", set="lapse")
    others, own = shop.list.results().to_dict("records")
    members = shop.sql("from ListMembers where List = 'own'").groupby("CustomerId")
    assert members.size().max() > 1
    assert own["ActualConversions"] == members["Outcome"].min().sum()
    assert own["ExpectedConversions"] == pytest.approx(members["Probability"].prod().sum())
    assert 0.85 * own["ExpectedConversions"] < own["AtLeast"] < own["ExpectedConversions"]
    assert pd.isna([others["ExpectedConversions"], others["AtLeast"]]).all()
    assert "did not score" in others["Note"]


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        (TEA, {"sent": "2024-06-30"}, "before 2024-07"),
        (TEA, {"sent": "9999-12-31"}, "in the years"),
        (TEA, {"days": 7}, "with --sent"),
        (TEA, {"sent": "2024-07-02", "days": 0}, "from 1 to"),
        (TEA, {"arm": ["a", "A"]}, "name of its own"),
        ("select CustomerId from ContactList", {"arm": ["a", "b"]}, "theirs were chosen"),
    ],
)
def test_a_faulty_send_is_refused(shop, query, options, message):
    with pytest.raises(InputError, match=message):
        shop.list.create("a", query, **options)
