"""A warehouse and its UDFs on the user's own connection."""

import gc

import duckdb
import pytest
import shops
from pandas.testing import assert_frame_equal

from liftdb import InputError
from liftdb.demo.experiment import simulate

SETTINGS = "select name, value from duckdb_settings() order by name"
SCORED = """
    select CustomerId, CategoryCode, predict_score('scores', f) as a, predict_probability('scores', f) as b,
        explain_score('scores', f) as c, lift_score((select min(Curve) from warehouse.LiftCurves), 0.1) as d
    from {} f order by CustomerId, CategoryCode limit 200
"""


def test_the_udfs_score_the_connections_own_rows_as_sql_does(published, tmp_path):
    con = duckdb.connect(tmp_path / "own.duckdb")
    con.execute("set TimeZone = 'Asia/Tokyo'")
    before = con.execute(SETTINGS).fetchall()
    published.attach(con)
    published.attach(con)
    gc.collect()
    assert con.execute(SETTINGS).fetchall() == before
    con.execute(f"create table own as from warehouse.ScoreFeatures; copy own to '{tmp_path}/own.parquet'")
    con.register("frame", con.table("own").df())
    expected = published.sql(SCORED.format("ScoreFeatures"))
    for rows in ("own", "frame", f"'{tmp_path}/own.parquet'"):
        assert_frame_equal(con.sql(SCORED.format(rows)).df(), expected)
    with pytest.raises(duckdb.Error, match="read-only"):
        con.execute("delete from warehouse.sales")


def test_a_refresh_goes_on_and_attaching_again_picks_it_up(shop, published, tmp_path):
    con, month = duckdb.connect(), "select month(max(Month)) from CustomerScores"
    newest_curve = "select lift_score(arg_max(Curve, Period), 0.1) >= 1 from LiftCurves"
    shop.attach(con)
    con.execute("use warehouse")
    shop.scores.refresh()
    assert (con.sql(month).fetchall(), shop.sql(month).squeeze()) == ([(7,)], 8)
    shop.attach(con)
    assert (con.sql(month).fetchall(), con.sql(newest_curve).fetchall()) == ([(8,)], [(True,)])

    other = shops.copy(published, tmp_path, "other.duckdb")
    with pytest.raises(InputError, match=r"already has .*copy\.duckdb as `warehouse`"):
        other.attach(con.cursor())
    con.execute("use memory; detach warehouse")
    other.attach(con)
    assert con.sql("select month(max(Month)) from warehouse.CustomerScores").fetchall() == [(7,)]


def test_the_udfs_outlive_the_connection_that_took_them(published, tmp_path):
    con = duckdb.connect(tmp_path / "own.duckdb")
    published.attach(con)
    con = duckdb.connect(tmp_path / "own.duckdb")  # The cell runs again.
    gc.collect()
    published.attach(con)
    query = SCORED.format("warehouse.ScoreFeatures")
    assert_frame_equal(con.sql(query).df(), published.sql(query))


def test_padded_text_scores_as_it_does_when_loaded(db):
    campaign = simulate(1500).rows[["CustomerId", "Channel", "Arm", "Outcome"]]
    padded = campaign.assign(Channel=campaign["Channel"].astype(str).str.ljust(10))
    db.uplift.fit("e", padded, treatment="Arm", control="Control", outcome="Outcome", learner="t", compare=[])
    db.attach(con := duckdb.connect())
    scores = [
        con.from_df(rows).query("r", "select predict_uplift('e', r) from r").fetchall() for rows in (campaign, padded)
    ]
    assert scores[0] == scores[1]
    assert len(set(scores[0])) > 1


def test_an_open_transaction_is_left_as_it_was(published):
    con = duckdb.connect()
    con.execute("begin; create table own as select 1")
    with pytest.raises(InputError, match="open transaction"):
        published.attach(con)
    assert con.execute("commit; from own").fetchall() == [(1,)]
