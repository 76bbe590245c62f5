"""Several score sets in one file, by week, month or quarter, for purchases, spend and lapse."""

import numpy as np
import pandas as pd
import pytest
import shops
from pandas.testing import assert_frame_equal
from shops import COLUMNS, SHOP

from liftdb import InputError

SETS = {"weekly": {"every": "week"}, "spend": {"target": "spend"}, "lapse": {"target": "lapse"}}
SALES = SHOP.history("2024-01", 7)
JULY = pd.Timestamp("2024-07-01")  # A Monday.
VIEWS = ["ScoreHistory", "LiftChecks", "LiftCurves", "ScoreHealth", "ScoreModels", "ScoreFeatures", "Status"]


@pytest.fixture(scope="module")
def built(published, tmp_path_factory):
    """The shop, whose every set has published the period of 1 July and checked the one before."""
    db = shops.copy(published, tmp_path_factory.mktemp("sets"))
    with db.store.write("test"):
        for name, options in SETS.items():
            db.scores.setup("sales", set=name, **COLUMNS, **options)
            db.scores.refresh(period="2024-06-30", set=name)
            db.scores.refresh(period="2024-07-01", set=name)
    with db.store.read():
        yield db


@pytest.fixture
def sets(built, tmp_path):
    with shops.held(built, tmp_path) as db:
        yield db


@pytest.fixture
def sets_file(built, tmp_path):
    return shops.copy(built, tmp_path)


def everything(db, name):
    with db.store.read():
        return {view: db.sql(f"from {name}.{view} order by all") for view in VIEWS}


def assert_unchanged(db, before, names):
    for name in names:
        for view, rows in everything(db, name).items():
            assert_frame_equal(rows, before[name][view], check_exact=True)


def spend_in(first, last):
    rows = SALES[SALES["Date"].between(first, last)]
    return rows.groupby(["CustomerId", rows["CategoryCode"].astype(str)])["Amount"].sum()


def test_each_targets_outcome_and_candidates_are_as_defined(built):
    def history(name, period):
        rows = built.sql(f"from {name}.ScoreHistory where Period = '{period}'")
        return rows.set_index(["CustomerId", "CategoryCode"]).sort_index()

    weekly, spend, lapse = (
        history("weekly", "2024-06-24"),
        history("spend", "2024-06-01"),
        history("lapse", "2024-06-01"),
    )
    june = spend_in("2024-06-01", "2024-06-30")
    assert weekly["Outcome"].tolist() == weekly.index.isin(spend_in("2024-06-24", "2024-06-30").index).tolist()
    assert set(weekly["Month"]) == {pd.Timestamp("2024-06-01")}
    np.testing.assert_allclose(spend["Outcome"], june.reindex(spend.index, fill_value=0))
    assert lapse.index.tolist() == spend_in("2024-03-03", "2024-05-31").index.tolist()  # 90 days.
    assert lapse["Outcome"].tolist() == (~lapse.index.isin(june.index)).tolist()


def test_expected_spend_and_the_chances_follow_the_truth(built):
    def with_truth(name):
        rows = built.sql(f"from {name}.CustomerScores")
        category = (rows["CategoryCode"].astype(int) - 3491) // 107
        return rows, SHOP.chances[rows["CustomerId"].str[1:].astype(int), category]

    spend, chance = with_truth("spend")
    assert spend["Probability"].mean() == pytest.approx(chance.mean(), rel=0.1)
    assert spend["ExpectedSpend"].mean() == pytest.approx(chance.mean() * np.exp(3 + 0.6**2 / 2), rel=0.1)
    june = built.sql("from spend.ScoreHistory where Month = '2024-06-01'")
    assert spend["BaseRate"].mean() == pytest.approx(june["Outcome"].mean(), rel=0.05)  # A small category pools May.
    assert spend.sort_values("LiftScore").groupby("CategoryCode")["ExpectedSpend"].is_monotonic_increasing.all()
    lapse, chance = with_truth("lapse")
    assert np.corrcoef(lapse["Probability"], 1 - chance)[0, 1] > 0.6


def test_the_udfs_know_each_set_by_name(built):
    for name in SETS:
        gaps = built.sql(f"""
            with curves as (select distinct CategoryCode, Curve from {name}.LiftCurves where Period = '2024-07-01')
            select max(abs(predict_score('{name}', f) - RawScore)), max(abs(lift_score(Curve, Percentile) - LiftScore)),
                max(abs(predict_probability('{name}', f) - Probability))
            from {name}.ScoreFeatures f join {name}.CustomerScores using (CustomerId, CategoryCode)
                join curves using (CategoryCode)
        """)
        assert gaps.values.tolist() == [pytest.approx([0, 0, 0], abs=0.001)]


@pytest.mark.parametrize("name", SETS)
def test_no_purchase_on_or_after_a_periods_first_day_moves_its_scores(sets, built, name):
    sets.sql("""
        delete from sales where Date >= '2024-07-01' and CustomerId < 'C0002000';
        update sales set Amount = 1000 * Amount, CustomerId = 'guest' where Date >= '2024-07-01';
    """)
    sets.scores.refresh(period="2024-07-03", set=name)
    assert_frame_equal(*(db.sql(f"from {name}.CustomerScores order by all") for db in (sets, built)), check_exact=True)


def test_a_few_huge_orders_decide_no_curve_floor_or_verdict(sets, built):
    sets.sql("""
        insert into sales select top 3 CustomerId, '2024-06-15', 3705, 1e6 from spend.ScoreHistory
        where Month = '2024-06-01' and CategoryCode = '3705' order by Rank desc
    """)
    sets.scores.refresh("2024-07", set="spend")
    top = "select max(LiftScore), max(LiftFloor), max(BaseRate) from spend.CustomerScores where CategoryCode = '3705'"
    np.testing.assert_allclose(sets.sql(top), built.sql(top), rtol=0.1)
    assert sets.sql("from spend.ScoreHealth where Verdict = 'broken'").empty
    assert sets.sql("select max(ExpectedSpend) from spend.CustomerScores").iloc[0, 0] < 200


def test_one_command_refreshes_every_set_and_a_stopped_set_holds_back_no_other(sets_file, cli):
    before = {"weekly": everything(sets_file, "weekly")}
    sets_file.sql("delete from sales where Date between '2024-07-22' and '2024-07-27'")
    result = cli("scores", "refresh", sets_file.store.path)
    assert result.code == 5
    assert "The set weekly stays as it was. The week of 2024-07-22 has" in result.err
    periods = sets_file.sql("select ScoreSet, Period::varchar from ScoreSets").values.tolist()
    assert dict(periods) == {"main": "2024-08-01", "weekly": "2024-07-01", "spend": "2024-08-01", "lapse": "2024-08-01"}
    assert_unchanged(sets_file, before, ["weekly"])
    assert 1.25 in set(sets_file.sql("from lapse.LiftChecks")["MinLiftScore"])
    assert sets_file.sql("select Subject from Runs where Result = 'failed'")["Subject"].tolist() == ["weekly"]

    health = sets_file.check(as_of="2024-08-02")
    assert set(health["ScoreSet"]) == {"main", *SETS}
    assert health.attrs["alerts"]["stale"].startswith(
        "In the set weekly: The scores are stale: they are for the week of"
    )
    assert "stale" not in sets_file.check(as_of="2024-07-10", set="weekly").attrs["alerts"]


def test_refreshing_or_dropping_one_set_changes_no_row_of_another(sets):
    before = {name: everything(sets, name) for name in ("main", "spend")}
    sets.scores.refresh(set="weekly")
    assert sets.scores.drop(set="Lapse")["ScoreSet"].tolist() == ["main", "spend", "weekly"]
    assert_unchanged(sets, before, ["main", "spend"])
    assert sets.sql("from duckdb_schemas() where schema_name like '%lapse'").empty
    assert sets.sql("from Models where Model like 'lapse%'").empty
    sets.scores.drop(set="main")
    assert_unchanged(sets, before, ["spend"])
    with pytest.raises(InputError, match="Name one with --set: 'weekly', 'spend'"):
        sets.scores.exclude("2024-06")


def test_a_list_is_measured_in_the_period_of_the_set_that_it_reads(sets):
    leads = "select top 900 * from {}CustomerScores where CategoryCode = '3705' order by LiftScore desc"
    sets.list.create("read", leads.format("weekly."), holdout=0.5)
    sets.list.create("named", leads.format(""), holdout=0.5, set="weekly")
    sets.list.create("winback", leads.format("lapse."), holdout=0.5, seed=1)
    results = sets.list.results().set_index("List")
    assert results["ScoreSet"].to_dict() == {"read": "weekly", "named": "weekly", "winback": "lapse"}
    assert results.loc["winback", "Overlap"] > 0
    for name, last_day, if_bought in [("read", "2024-07-07", 1), ("winback", "2024-07-31", 0)]:
        members = sets.sql("from ListMembers where List = {{ name }}", name=name).set_index(
            ["CustomerId", "CategoryCode"]
        )
        bought = members.index.isin(spend_in(JULY, last_day).index)
        assert (members["Outcome"] == if_bought).tolist() == bought.tolist()


def test_forget_and_the_report_reach_every_set(sets_file):
    [someone] = sets_file.sql("select min(CustomerId) as Id from lapse.CustomerScores")["Id"]
    sets_file.forget(pd.DataFrame({"CustomerId": [someone]}))
    for name in SETS:
        assert sets_file.sql(f"from {name}.ScoreHistory where CustomerId = '{someone}'").empty
    page = sets_file.report(set="weekly")["Report"][0]
    assert "Lift scores for the week of 2024-07-01 in the set weekly" in open(page).read()  # noqa: PTH123, SIM115


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"set": "marts"}, "is a schema of yours"),
        ({"set": "order"}, "word of SQL"),
        ({"set": "copy"}, "other programs call this file"),
        ({"set": "a; drop"}, "letters, digits"),
        ({"every": "week"}, "a --set of their own"),
        ({"set": "s", "every": "day"}, "must be one of"),
        ({"set": "s", "target": "spend", "amount": None}, "--amount"),
        ({"set": "s", "target": "lapse", "audience": "new"}, "Leave --audience out"),
    ],
)
def test_a_faulty_set_is_refused(shop, options, message):
    with pytest.raises(InputError, match=message), shop.store.write("test") as session:
        session.con.execute("create schema Marts")
        shop.scores.setup("sales", **COLUMNS | options)


def test_a_setting_beside_the_model_keeps_it(shop):
    shop.load("others", SHOP.customers.rename(columns={"StateCode": "Period"}))
    shop.scores.setup("sales", customers="others", market="Market", lapsed_days=30, min_customers=50, **COLUMNS)
    shop.scores.refresh("2024-07")
    assert len(shop.sql("from ScoreModels")) == 1
    assert shop.sql("select Period, ScorePeriod from CustomerScores where Period = 'FL'")["ScorePeriod"][0] == JULY


def test_only_takes_a_table_or_a_file_of_categories(db, tmp_path):
    (file := tmp_path / "top.csv").write_text("tea\njam\n")
    db.load("best", pd.DataFrame({"CategoryCode": ["jam"], "Sales": [1]}))
    db.load("oil", pd.DataFrame({"n": [1]}))
    db.load("sales", SALES.assign(CategoryCode=SALES["CategoryCode"].map({3491: "tea", 3598: "jam", 3705: "oil"})))
    for only, chosen in [(file, '["jam", "tea"]'), (["best", "oil"], '["jam", "oil"]')]:
        db.scores.setup("sales", only=only, **COLUMNS)
        assert f'"only": {chosen}' in db.sql("from _liftdb.settings where name = 'scores'")["value"][0]


@pytest.mark.parametrize(("every", "labels"), [("week", "2024-W0{}"), ("quarter", "2024-Q{}")])
def test_your_own_scores_and_features_may_come_by_week_or_quarter(db, every, labels):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        [(labels.format(n), id) for n in range(1, 4) for id in range(800)], columns=["Period", "CustomerId"]
    )
    rows["RawScore"] = rng.random(len(rows))
    rows["Outcome"] = (
        (rng.random(len(rows)) < rows["RawScore"] ** 3).astype(float).where(rows["Period"] < labels.format(3))
    )
    starts = pd.date_range("2024-01-01", periods=3, freq={"week": "7D", "quarter": "QS"}[every]).tolist()
    assert db.scores.standardize(rows, every=every, set="given")["Period"].tolist() == starts
    db.scores.setup(features=rows, every=every, set="learned")
    assert db.scores.refresh()[["ScoreSet", "Period"]].values.tolist() == [["learned", starts[-1]]]
    assert db.sql("select max(LiftScore) from learned.CustomerScores").iloc[0, 0] > 2


def test_a_script_keeps_the_alert_of_each_of_its_checks(sets_file, cli):
    result = cli("sql", sets_file.store.path, "call check_scores(set := 'weekly'); call check_scores(set := 'spend')")
    assert result.code in (3, 4)
    assert all(f"In the set {name}: The scores are stale" in result.err for name in ("weekly", "spend"))
