"""The ways in: transactions with their options, monthly features, raw scores, and one labelled table."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.special import expit
from shops import COLUMNS, SHOP, scores_of

from liftdb import InputError


def monthly(months=4, customers=3000, categories=("007", "7"), seed=0):
    """Return a table whose Outcome has the log-odds RawScore - 3. The newest month has none yet."""
    rng = np.random.default_rng(seed)
    index = [pd.period_range("2024-01", periods=months, freq="M").astype(str), range(customers), categories]
    table = pd.MultiIndex.from_product(index, names=["Month", "CustomerId", "CategoryCode"]).to_frame(index=False)
    table["RawScore"] = rng.normal(0, 1.3, len(table))
    converted = rng.random(len(table)) < expit(table["RawScore"] - 3)
    return table.assign(Outcome=converted.astype(float).where(table["Month"] < table["Month"].max()))


def test_raw_scores_are_calibrated_to_the_truth_and_checked(db):
    summary = db.scores.standardize(monthly())
    assert summary["Checks"].notna().tolist() == [False, True, True, False]
    current = db.sql("from CustomerScores")
    assert set(current["CategoryCode"]) == {"007", "7"}
    assert np.abs(current["Probability"] - expit(current["RawScore"] - 3)).mean() < 0.015
    assert db.sql("from ScoreHistory where Month = '2024-01-01'")["Probability"].isna().all()


def test_each_month_of_raw_scores_is_checked_once_however_many_follow_it(db, caplog):
    caplog.set_level("INFO", "liftdb")
    db.scores.standardize(monthly(months=4, customers=500))
    checks = [message for message in caplog.messages if message.startswith("Checking")]
    assert checks == [f"Checking 2024-0{month} against what happened." for month in range(1, 4)]


def test_raw_scores_may_come_a_month_at_a_time(db, shop):
    table = monthly()
    db.scores.standardize(table)
    expected = scores_of(db, "2024-04")
    db.scores.drop(before="2025-01")
    db.scores.standardize(
        table[table["Month"] < "2024-04"].assign(Outcome=lambda t: t["Outcome"].where(t["Month"] < "2024-03"))
    )
    db.scores.standardize(table[table["Month"] >= "2024-03"])
    assert_frame_equal(scores_of(db, "2024-04"), expected)
    with pytest.raises(InputError, match="made from transactions"):
        shop.scores.standardize(table)


@pytest.mark.full
def test_floors_intervals_and_alarms_hold_their_rates_over_many_steady_segments(db):
    db.scores.standardize(monthly(months=5, customers=2000, categories=[str(code) for code in range(60)]))
    checks = db.sql("from LiftChecks where MinLiftScore >= 2 and IsDistinct")
    assert len(checks) > 400
    assert "broken" not in set(checks["Verdict"])
    assert 0.87 < (checks["ActualLift"] >= checks["LiftFloor"]).mean() < 0.98
    scores = np.sort(np.random.default_rng(1).normal(0, 1.3, 10**6))[::-1]
    truth = (
        np.cumsum(expit(scores - 3))[checks["Customers"] * 500] / (checks["Customers"] * 500) / expit(scores - 3).mean()
    )
    assert 0.91 < truth.between(checks["ActualLow"], checks["ActualHigh"]).mean() < 0.99


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: pd.concat([t, t.head(1)]), "Customer '0' has 2 rows for '007'"),
        (lambda t: t.assign(RawScore=t["RawScore"].where(t.index != 3)), "empty or infinite RawScore"),
        (lambda t: t.assign(Outcome=2), "not '2'"),
        (lambda t: t.assign(Month="June"), "neither a date nor like"),
        (lambda t: t.drop(columns="RawScore"), "no column 'RawScore'"),
    ],
)
def test_faulty_raw_scores_are_named(db, spoil, message):
    with pytest.raises(InputError, match=message):
        db.scores.standardize(spoil(monthly(customers=5)))


@pytest.mark.parametrize(
    ("options", "error"), [({}, 0.02), ({"ranker": "per-category", "calibration": "isotonic"}, 0.05)]
)
def test_a_monthly_feature_table(db, options, error):
    table = (
        monthly().rename(columns={"RawScore": "Signal"}).assign(Tier=lambda t: (t["CustomerId"] % 3).map("t{}".format))
    )
    db.scores.setup(features=table, **options)
    db.scores.refresh()
    scored = db.sql("""
        select Signal, Probability, predict_probability('scores', f) as again from CustomerScores s join features f
        on f.CustomerId::varchar = s.CustomerId and f.CategoryCode = s.CategoryCode and f.Month like '2024-04%'
    """)
    assert np.abs(scored["Probability"] - expit(scored["Signal"] - 3)).mean() < error
    assert scored["again"].tolist() == scored["Probability"].tolist()


def test_audiences(shop):
    for audience, wrong in {"new": "is not null", "lapsed": "is null or LastPurchaseDate >= Month - 90"}.items():
        shop.scores.setup("sales", audience=audience, only=["3705"], **COLUMNS)
        shop.scores.refresh("2024-07")
        assert shop.sql(f"from CustomerScores where LastPurchaseDate {wrong} or CategoryCode != '3705'").empty
        audience = shop.sql("from CustomerScores")
        truth = SHOP.chances[audience["CustomerId"].str[1:].astype(int), 2].mean()
        assert abs(audience["BaseRate"][0] - truth) < 4 * np.sqrt(truth / len(audience))


def test_awkward_names_and_customer_attributes(db, caplog):
    names = {"CustomerId": 'who"s', "Date": "día; --", "CategoryCode": "{{ c }}", "Amount": "amount 'x'"}
    sales = SHOP.history("2024-01", 4).assign(CategoryCode=lambda s: "顧客's/" + s["CategoryCode"].astype(str))
    people = SHOP.customers.rename(columns={"CustomerId": 'who"s', "Market": "m 'k'", "StateCode": "Rank"}).assign(
        Tenure=1
    )
    db.load('my "sales"', sales.rename(columns=names))
    columns = dict(zip(["customer", "date", "category", "amount"], names.values(), strict=True))
    db.scores.setup('my "sales"', customers=people, market="m 'k'", feature=["rank", "Tenure"], **columns)
    db.scores.refresh()
    assert "begin to count at the third refresh" in caplog.text
    current = db.sql("from CustomerScores where CategoryCode = '顧客''s/3705'")
    assert current["Market"].equals(current["m 'k'"])
    assert "FL" in set(current["Customer Rank"])
    assert {"Rank", "CustomerTenure"} <= set(db.sql("from FeatureImportance")["Feature"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"date": "Amount"}, "not dates"),
        ({"category": "Kind"}, "no column 'Kind'"),
        ({"audience": "old"}, "must be one of"),
        ({"customers": "sales"}, "The id 'CustomerId' is 'C0+[0-9]+' in [0-9]+ rows"),
        ({"only": ["x"]}, "Found: '3491', '3598', '3705'"),
        ({"customers": pd.DataFrame({"CustomerId": [1]})}, "No id in customers"),
        ({"feature": ["Amount"]}, "--customers"),
    ],
)
def test_a_faulty_setup_is_named(shop, options, message):
    with pytest.raises(InputError, match=message):
        shop.scores.setup("sales", **COLUMNS | options)


def test_too_little_history_says_what_is_needed(shop):
    with pytest.raises(InputError, match="needs three months"):
        shop.scores.refresh("2024-03")


def test_one_labelled_table_trains_and_another_is_scored(db, caplog):
    table = monthly(months=2, customers=20_000, categories=["a"])[["CustomerId", "RawScore", "Outcome"]]
    table = table.rename(columns={"RawScore": "Signal"}).assign(Row=range(len(table)))
    checks = db.scores.fit("buy", table.dropna(), outcome="outcome", id="CustomerId")
    assert "Left out 'Row'" in caplog.text
    assert checks["PredictedLift"].max() > 4
    assert "broken" not in set(checks["Verdict"])
    assert_frame_equal(db.scores.fit("buy", table.dropna()[::-1], outcome="outcome", id="CustomerId"), checks)
    new = table[table["Outcome"].isna()]
    db.scores.score("buy", new[["Signal", "CustomerId"]], id="CustomerId")
    scores = db.sql("from TableScores order by CustomerId::integer")
    assert np.abs(scores["Probability"] - expit(new["Signal"].to_numpy() - 3)).mean() < 0.015
    with pytest.raises(InputError, match="no column 'Signal'"):
        db.scores.score("buy", new[["CustomerId"]])


@pytest.mark.full
def test_bank_marketing(db, data):
    checks = db.scores.fit("deposit", data / "bank-full.csv.gz", outcome="y", exclude=["duration"])
    np.testing.assert_allclose(checks["ActualLift"], checks["PredictedLift"], rtol=0.25)
    assert db.scores.score("deposit", data / "bank-full.csv.gz")["Customers"][0] == 45_211


@pytest.mark.full
@pytest.mark.parametrize("file", ["superstore.xlsx", "superstore-semicolon.csv.gz", "superstore-mac.csv.gz"])
def test_superstore_as_three_people_saved_it(db, data, file):
    db.scores.setup(data / file, customer="Customer ID", date="Order Date", category="Sub-Category", amount="Sales")
    assert db.scores.refresh()[["Segments", "Scores"]].values.tolist() == [[17, 17 * 793]]


@pytest.mark.full
def test_with_no_category_all_purchases_are_one(db, data):
    db.scores.setup(data / "cdnow.txt.gz", customer="customer_id", date="date")
    assert db.scores.refresh()[["Segments", "Scores"]].values.tolist() == [[1, 23_570]]


def test_a_partial_file_of_raw_scores_harms_nothing_published(db_file):
    table = monthly()
    db_file.scores.standardize(table, min_customers=50)
    before = db_file.sql("from ScoreHistory order by all")
    with pytest.raises(InputError, match="would lose '007', '7'"):
        db_file.scores.standardize(table.assign(CategoryCode="b" + table["CategoryCode"]))
    with pytest.raises(InputError, match="2024-04 has 40 rows"):
        db_file.scores.standardize(table[table["Month"] == "2024-04"].head(40))
    converters = table.query("Month == '2024-04' and CategoryCode == '7' and RawScore > 1.5").assign(Outcome=1)
    db_file.scores.standardize(converters)
    after = db_file.sql("from ScoreHistory order by all")
    assert_frame_equal(after.drop(columns="Outcome"), before.drop(columns="Outcome"))
    newest = after[after["Month"] == "2024-04-01"].groupby("CategoryCode")["Outcome"].agg(["count", "sum"])
    assert newest.values.tolist() == [[0, 0], [3000, len(converters)]]
    assert '"min_customers": 50' in db_file.sql("from _liftdb.settings where name = 'scores'")["value"][0]


def test_a_category_without_outcomes_stops_no_other(db, caplog):
    table = monthly(months=2)
    db.scores.standardize(table.assign(Outcome=table["Outcome"].where(table["CategoryCode"] == "7")))
    assert "only 0% of the rows of '007' have an Outcome" in caplog.text
    best = db.sql("select CategoryCode, max(LiftScore) as Best from CustomerScores group by all order by all")["Best"]
    assert best[0] < 1.001 < 3 < best[1]


def test_raw_scores_on_a_new_scale_get_a_warning(db, caplog):
    table = monthly(months=2)
    db.scores.standardize(table.assign(RawScore=table["RawScore"].where(table["Month"] < "2024-02", lambda s: s + 5)))
    assert "mean Probability in 2024-02" in caplog.text


def test_few_distinct_rows_are_still_split_at_random_and_odd_tables_get_a_warning(db, caplog):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"Tier": rng.choice(["low", "high"], 10_000, p=[0.8, 0.2])})
    table["Bought"] = rng.random(len(table)) < np.where(table["Tier"] == "high", 0.3, 0.05)
    checks = db.scores.fit("m", table, outcome="Bought")
    assert abs(checks["Customers"][0] - 2000) < 4 * np.sqrt(10_000 * 0.16)
    assert checks["PredictedLift"].iloc[-1] == pytest.approx(3, rel=0.2)
    db.scores.score("m", pd.DataFrame({"Tier": ["high"] * 99 + ["low", "LOW"]}))
    assert "unseen in training, which count as missing: 'LOW'" in caplog.text
    assert "do not rely on their LiftScores" in caplog.text


def test_a_feature_that_is_the_outcome_gets_a_warning(db, caplog):
    db.scores.setup(
        features=monthly(customers=500).assign(Spend=lambda t: 7 * t["Outcome"], Region="r", Market="m"),
        market="Region",
    )
    db.scores.refresh()
    assert "If 'Spend' is known only afterwards" in caplog.text
