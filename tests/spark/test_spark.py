"""The refresh on two Spark workers, each its own process. Needs the `spark` extra and Java."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from retail import common_categories, complete_journey
from shops import COLUMNS, SHOP, copy

import liftdb
from liftdb import InputError
from liftdb.demo.shop import Shop, simulate_shop
from liftdb.scores import sample
from liftdb.scores.parquet import follow_store
from liftdb.scores.sources import affinity
from liftdb.store.score_sets import ScoreSet

pytestmark = pytest.mark.full
psutil, pyspark = pytest.importorskip("psutil"), pytest.importorskip("pyspark")
os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_HOME=str(Path(pyspark.__file__).parent), SPARK_SCALA_VERSION="2.13")
# These Java processes end too soon to repay the optimizing compiler or a parallel collector.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
MASTER = "local-cluster[2,1,1024]"
VIEWS = ["CustomerScores", "ScoreHistory", "LiftCurves", "LiftChecks", "LocalLift", "ProbabilityBands", "ScoreHealth"]


@pytest.fixture(scope="module", autouse=True)
def cluster():
    """One cluster for all the tests, as it is slow to start. liftdb uses the active one."""
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    settings = {"spark.sql.shuffle.partitions": 2, "spark.ui.enabled": False, "spark.ui.showConsoleProgress": False}
    with pytest.importorskip("pyspark.sql").SparkSession.builder.master(MASTER).config(map=settings).getOrCreate():
        yield


def assert_same(db, other, schema="main"):
    for view in [*(f"{schema}.{view}" for view in VIEWS), "ValueHistory", "ValueChecks"]:
        assert_frame_equal(db.sql(f"from {view} order by all"), other.sql(f"from {view} order by all"), rtol=1e-9)


def executors(process):
    found = []
    for child in process.children(recursive=True):
        try:
            if "org.apache.spark.executor.CoarseGrainedExecutorBackend" in child.cmdline():
                found.append(child)
        except psutil.NoSuchProcess:
            continue
    return found


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_complete_journey_gives_duckdbs_ranks_scores_and_checks(db, tmp_path):
    columns = complete_journey(db)
    db.sql("copy purchases to {{ file }}", file=(file := tmp_path / "purchases.parquet"))
    db.scores.setup(
        **columns | {"transactions": file}, only=["BEEF", *sorted(common_categories(db))[::8]], in_place=True
    )
    db.scores.refresh("2017-09")
    db.scores.withdraw("2017-09")  # Both start from this model.
    spark = copy(db, tmp_path)
    db.scores.backtest("2017-09", "2017-10")
    spark.scores.backtest("2017-09", "2017-10", spark=MASTER, store=tmp_path / "store")
    assert_same(spark, db)
    assert spark.sql("select count(*) from _liftdb.scores").iloc[0, 0] == 0
    assert list((tmp_path / "store").glob("scores/month=2017-10-01/*/market=all/category=BEEF/*.parquet"))


def test_affinities_and_training_draw_the_same_customers_as_in_duckdb(db, tmp_path, monkeypatch):
    limits = {
        sample: {"MOST_BUYERS": 1000, "MOST_OTHERS": 5000, "FEWEST_CUSTOMERS": 1000},
        affinity: {"MOST_CUSTOMERS": 1500},
    }
    for module, values in limits.items():
        for name, value in values.items():
            monkeypatch.setattr(module, name, value)
    shop = simulate_shop(3000, 6)
    favours = np.add.outer(np.arange(3000), np.arange(6)) % 2 == 0
    shop = Shop(shop.customers, shop.codes, np.where(favours, 0.15, 0.015))
    db.scores.setup(pd.concat([shop.history("2023-04", 2), shop.history("2024-03", 2)]), audience="new", **COLUMNS)
    spark = copy(db, tmp_path)
    db.scores.refresh("2024-05", force=True)  # Past the months in which the shop was closed.
    spark.scores.refresh("2024-05", force=True, spark=MASTER, store=tmp_path / "store")
    assert db.sql("select count(distinct OverallAffinity) from ScoreFeatures").iloc[0, 0] > 100
    assert_same(spark, db)


def test_a_killed_executor_changes_nothing_from_training_on(published, db, tmp_path):
    db.scores.setup(SHOP.history("2024-01", 7), customers=SHOP.customers, market="Market", **COLUMNS)
    store, killed = tmp_path / "store", []

    def kill_one():
        wait_for(lambda: list(store.glob("_work*/*/part=*")) and executors(psutil.Process()))
        killed.append(executors(psutil.Process())[0])
        killed[0].kill()

    (killer := threading.Thread(target=kill_one, daemon=True)).start()
    for month in ("2024-06", "2024-07"):
        db.scores.refresh(month, spark=MASTER, store=store)
    killer.join()
    assert killed
    assert_same(db, published)

    store = store.rename(tmp_path / "moved")
    with pytest.raises(InputError, match="Put the Spark store back"):
        db.sql("from ScoreHistory")
    with db.store.write("follow") as session:
        follow_store(ScoreSet(session), store)
    assert_same(db, published)

    next(store.glob("scores/month=2024-07-01/*/*/*/*.parquet")).unlink()
    with pytest.raises(InputError, match=r"Expected \d+ files"):
        db.sql("select top 5 * from CustomerScores order by LiftScore desc")


def test_a_weekly_spend_set_and_a_lapse_set_match_duckdb_and_forget_reaches_their_files(db, tmp_path):
    db.load("sales", SHOP.history("2024-01", 4).query("Date < '2024-04-29'"))
    db.load("people", SHOP.customers)
    db.scores.setup("sales", set="weekly", every="week", target="spend", customers="people", **COLUMNS)
    db.scores.setup("sales", set="lapse", target="lapse", **COLUMNS)
    db.scores.refresh(period="2024-04-22")  # A period that DuckDB published is checked on Spark.
    spark, store = copy(db, tmp_path), tmp_path / "store"
    db.scores.refresh()
    spark.scores.refresh(spark=MASTER, store=store)
    for name in ("weekly", "lapse"):
        assert_same(spark, db, name)

    [someone] = spark.sql("select min(CustomerId) as Id from lapse.CustomerScores")["Id"]
    spark.scores.withdraw("2024-04", set="lapse")  # Its files stay in the store.
    for warehouse in (db, spark):
        warehouse.forget(pd.DataFrame({"CustomerId": [someone]}))
    assert_same(spark, db, "weekly")
    files = f"read_parquet('{store}/**/*.parquet', union_by_name = true, hive_partitioning = false)"
    assert spark.sql(f"from {files} where customer_id = '{someone}'").empty


def test_a_killed_driver_publishes_nothing_and_a_rerun_succeeds(shop, tmp_path):
    store, before = tmp_path / "store", shop.store.path.read_bytes()
    local = liftdb.connect(shutil.copy(shop.store.path, tmp_path / "local.duckdb"))
    command = [
        Path(sys.executable).with_name("liftdb"),
        "scores",
        "refresh",
        shop.store.path,
        "--spark",
        "local[2]",
        "--store",
        store,
    ]
    with subprocess.Popen(command, start_new_session=True) as driver:
        try:
            wait_for(lambda: list(store.glob("_work*/*/part=*")))
        finally:
            os.killpg(driver.pid, signal.SIGKILL)
    assert shop.store.path.read_bytes() == before
    assert not (store / "scores").exists()

    shop.scores.refresh(spark=MASTER, store=store)
    local.scores.refresh()
    assert_same(shop, local)
    assert not list(store.glob("_work*"))


def test_expressions_and_weeks_hold_where_the_default_filesystem_is_not_local(db, tmp_path):
    hadoop = pyspark.sql.SparkSession.getActiveSession().sparkContext._jsc.hadoopConfiguration()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    hadoop.set("fs.viewfs.mounttable.shop.linkFallback", elsewhere.as_uri())
    hadoop.set("fs.defaultFS", "viewfs://shop/")
    try:
        reading = {"date": "Date + interval 1 day", "amount": "Amount / 2", "where": "day(Date) <> 3"}
        db.scores.setup(SHOP.history("2024-01", 4), every="week", week_start="sunday", **COLUMNS | reading)
        local = copy(db, tmp_path)
        local.scores.refresh(period="2024-04-21")
        db.scores.refresh(period="2024-04-21", spark=MASTER, store=tmp_path / "a 100% store")
    finally:
        hadoop.set("fs.defaultFS", "file:///")
    assert_same(db, local)
    assert not list(elsewhere.iterdir())
