"""Any library's frame gives what a pandas one gives, and a wrong type is named."""

import datetime
import inspect
import operator
from collections.abc import Mapping, Sequence

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import shops
from pandas.testing import assert_frame_equal

import liftdb
from liftdb import InputError
from liftdb.arguments import checked
from liftdb.demo.experiment import simulate
from liftdb.workflow import WORKFLOWS

pl = pytest.importorskip("polars")
OFFERS = ["Offer", "CategoryCode", "Cost", "Value", "Increase"]
LIBRARIES = {
    "pandas": lambda frame: frame,
    "polars": pl.from_pandas,
    "arrow": pa.Table.from_pandas,
    "relation": lambda frame: duckdb.connect().from_df(frame),
    "reader": lambda frame: pa.Table.from_pandas(frame).to_reader(max_chunksize=100),
}


@pytest.fixture
def shop(published, tmp_path):
    with shops.held(published, tmp_path) as db:
        yield db


def assert_all_equal(results):
    for result in results[1:]:
        assert_frame_equal(result, results[0])
    assert len(results[0])


def test_load_and_sql(shop):
    frame = pd.DataFrame(
        {"id": ["007", None], "n": [1, 2], "x": [0.5, None], "kind": pd.Categorical(["a", "b"]), "day": "2024-01-31"}
    )
    loaded, queried = [], []
    for convert in LIBRARIES.values():
        shop.load("t", convert(frame), replace=True)
        loaded.append(shop.sql("from t"))
        queried.append(shop.sql("select a.* from {{ f }} a join {{ f }} b using (n) order by n", f=convert(frame)))
    assert_all_equal(loaded)
    assert_all_equal(queried)
    assert loaded[0].iloc[0].tolist() == ["007", 1, 0.5, "a", pd.Timestamp("2024-01-31")]
    assert queried[0]["day"].tolist() == ["2024-01-31"] * 2


def test_a_column_is_a_list_and_a_frame_may_be_empty_or_a_calls_source(shop):
    for ids in (pd.Series([1, 2]), pl.Series([1, 2]), pa.chunked_array([[1, 2]]), pa.array([1, 2]), np.array([1, 2])):
        assert shop.sql("select list_sum({{ ids }})", ids=ids).squeeze() == 3
    frame = pl.DataFrame({"n": [1, 2]})
    assert shop.sql("select count(n) from {{ f }}", f=frame.clear()).squeeze() == 0
    assert shop.sql("call load_table('t', {{ f }}); select top 1 n from t order by n desc", f=frame).squeeze() == 2


def test_a_stream_that_fails_loads_nothing(shop):
    def batches():
        yield pa.record_batch({"n": [1]})
        raise ValueError("The server went away")

    with pytest.raises(InputError, match="The server went away"):
        shop.load("t", pa.RecordBatchReader.from_batches(pa.schema({"n": pa.int64()}), batches()))
    assert shop.sql("from duckdb_tables() where table_name = 't'").empty


def test_suppress_lists_and_plans(shop):
    leads = shop.sql("select top 300 CustomerId, CategoryCode from CustomerScores order by LiftScore desc, CustomerId")
    gone = leads[["CustomerId"]].drop_duplicates().head(10)
    offers = pd.DataFrame([("coupon", leads["CategoryCode"][0], 0.1, 30, 0.2)], columns=OFFERS)
    members, plans = [], []
    for name, convert in LIBRARIES.items():
        shop.suppress(convert(gone))
        shop.list.create(name, convert(leads))
        chosen = "select CustomerId, CategoryCode from ListMembers where List = {{ name }} order by all"
        members.append(shop.sql(chosen, name=name))
        shop.suppress(convert(gone), undo=True)
        if name in ("pandas", "polars"):
            plans.append(shop.list.plan("plan", convert(offers), query=convert(leads), dry_run=True))
    assert_all_equal(members)
    assert_all_equal(plans)
    assert set(members[0]["CustomerId"]) == set(leads["CustomerId"]) - set(gone["CustomerId"])


def test_fit_and_standardize(shop):
    campaign = simulate(1500).rows[["CustomerId", "Recency", "Channel", "Arm", "Outcome"]]
    raw = shop.sql(
        "select Month, CustomerId, CategoryCode, RawScore, Outcome from ScoreHistory where CustomerId like '%1'"
    )
    terms = {"treatment": "Arm", "control": "Control", "outcome": "Outcome", "id": "CustomerId"}
    uplifts, scores = [], []
    for name in ("pandas", "polars", "arrow", "relation"):
        shop.uplift.fit("e", LIBRARIES[name](campaign), **terms, learner="t", compare=[])
        uplifts.append(shop.sql("select predict_uplift('e', c) as Uplift from {{ c }} c", c=campaign))
        shop.scores.standardize(LIBRARIES[name](raw), set=f"of_{name}")
        scores.append(
            shop.sql(f"select CustomerId, CategoryCode, LiftScore from of_{name}.CustomerScores order by all")
        )
    assert_all_equal(uplifts)
    assert_all_equal(scores)


@pytest.mark.parametrize("wrong", [object(), [[object()]], b"bytes"], ids=["object", "nested list", "bytes"])
def test_every_argument_refuses_a_wrong_type(new, wrong):
    db = new
    methods = [operator.attrgetter(each.command.replace(" ", "."))(db) for each in WORKFLOWS.values()]
    for method in [*methods, db.charts, liftdb.connect]:
        parameters = inspect.signature(method).parameters.values()
        required = {
            each.name: 0.5 if "float" in str(each) else "x" for each in parameters if each.default is each.empty
        }
        for parameter in parameters:
            with pytest.raises(InputError, match=f"`{parameter.name}` takes "):
                method(**required | {parameter.name: wrong})
    assert not db.store.path.exists()


def test_a_near_miss_gets_a_hint_and_a_plain_meaning_is_taken(shop):
    for attempt, message in [
        (lambda: liftdb.connect(duckdb.connect()), r"connect\(path\)\.attach\(con\)"),
        (lambda: shop.attach("shop.duckdb"), "takes a DuckDB connection"),
        (lambda: shop.sql(5), "`script` takes text, not 5"),
        (lambda: shop.suppress(pd.Series([1])), r"to_frame\(\)"),
        (lambda: shop.list.create("a", "from CustomerScores", dry_run="maybe"), "True or False"),
        (lambda: shop.sql("from {{ f }}", f=pl.LazyFrame({"n": [1]})), r"collect\(\)"),
        (lambda: shop.sql("select 'a' not in ({{ f }})", f=pl.DataFrame({"n": ["a"]})), r"in \(from \{\{ f"),
        (lambda: shop.sql("from list_forecast('select * from CustomerScores')"), "not a query"),
        (lambda: shop.sql("from list_forecast((from CustomerScores))"), "takes the name of whole rows"),
        (lambda: shop.sql("from list_forecast({{ f }})", f=pd.DataFrame({"CustomerId": [1]})), "whole rows of Cus"),
    ]:
        with pytest.raises(InputError, match=message):
            attempt()
    plain = {"sent": datetime.date(2024, 7, 2), "days": np.float64(7), "seed": np.int64(1), "holdout": None}
    assert shop.list.create("a", "select top 50 * from CustomerScores", **plain)["Days"].tolist() == [7]


@pytest.mark.parametrize(
    ("kind", "given", "taken"),
    [
        (int, "7", 7),
        (int, str(2**60 + 1), 2**60 + 1),
        (int, True, 1),
        (float, "0.5", 0.5),
        (float, np.array(0.5), 0.5),
        (float | str, "007", "007"),
        (bool, "yes", True),
        (bool, "no", False),
        (bool, np.int64(2), True),
        (str | None, False, None),
        (Sequence[str], {"Zip": str}, ["Zip"]),
        (Sequence[str], pd.Index([1, 2]), ["1", "2"]),
        (Sequence[float] | Mapping[str, float], {"mail": np.float32(0.1)}, {"mail": 0.1}),
        (Mapping[str, float], [("max_depth", 2)], {"max_depth": 2}),
    ],
)
def test_what_earlier_releases_took_is_taken(kind, given, taken):
    @checked
    def method(value: kind = None, min_customers: int = 100):
        return value, min_customers

    assert repr(method(given, 12.5)) == repr((taken, 12.5))
