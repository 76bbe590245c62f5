"""Score a million rows from table to table, beside the ways of doing it outside the database.

Every contender has the same model and the same number of threads. Each runs once to warm up, and then they take
turns, so that a busy moment harms all alike; the best time of each is reported.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path

import duckdb
import numpy as np
import onnxmltools
import onnxruntime
import pandas as pd
import pyarrow as pa
from onnxmltools.convert.common.data_types import FloatTensorType

import liftdb
from liftdb.demo import experiment
from liftdb.udfs.inputs.features import Feature
from liftdb.udfs.registry import Registry
from liftdb.udfs.scores.score_model import ANY, ScoreModel
from liftdb.udfs.trees.forest import Forest, dataset, grow

ROWS, FEATURES, TREES, DEPTH = 1_000_000, 36, 100, 6
THREADS = os.cpu_count() or 1
TURNS = 5
BATCH_ROWS = 2048  # The most that DuckDB hands to a UDF.
NAMES = [f"x{index}" for index in range(FEATURES)]


def simulate() -> tuple[np.ndarray, Forest]:
    """Continuous features that all matter: the trees are full, and have as many split points as they can."""
    rng = np.random.default_rng(0)
    values = rng.standard_normal((ROWS, FEATURES), np.float32)
    training = values[:100_000]
    bought = rng.logistic(size=len(training)) < training @ rng.normal(size=FEATURES) / 3 - 1
    parameters = {"objective": "binary:logistic", "max_depth": DEPTH, "eta": 0.1, "nthread": THREADS}
    return values, grow(parameters, TREES, dataset(list(map(Feature, NAMES)), training, bought))


def onnx_session(forest: Forest) -> onnxruntime.InferenceSession:
    model = onnxmltools.convert_xgboost(forest.booster, initial_types=[("rows", FloatTensorType([None, FEATURES]))])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def best_times(contenders: dict[str, Callable[[], object]]) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(1 + TURNS):
        for name, contender in contenders.items():
            start = time.perf_counter()
            contender()
            times[name].append(time.perf_counter() - start)
    return {name: min(seconds[1:]) for name, seconds in times.items()}


def inference(folder: Path) -> None:
    values, forest = simulate()
    booster, onnx = forest.booster, onnx_session(forest)
    booster.set_param("nthread", THREADS)
    with duckdb.connect(folder / "benchmark.duckdb", config={"threads": THREADS}) as con:
        con.execute("set enable_progress_bar = false")
        con.from_arrow(pa.table([np.arange(ROWS), *values.T], names=["id", *NAMES])).create("customers")
        con.execute("checkpoint")
        registry = Registry({})
        registry.register(con)
        registry.models["model"] = ScoreModel(list(map(Feature, NAMES)), {ANY: forest})

        def inside() -> None:
            con.execute("create or replace table inside as select id, predict_score('model', t) score from customers t")

        zeros, options = pa.array(np.zeros(BATCH_ROWS)), {"type": "arrow", "null_handling": "special"}
        con.create_function("empty", lambda *given: zeros[: len(given[0])], None, duckdb.sqltype("double"), **options)

        def empty() -> None:
            con.execute("create or replace table empty as select id, empty('model', t) score from customers t")

        def outside() -> None:
            frame = con.table("customers").df()
            scores = booster.inplace_predict(frame[NAMES], validate_features=False)
            con.register("scored", pd.DataFrame({"id": frame["id"], "score": scores}))
            con.execute("create or replace table outside as from scored")

        peers = {
            "export, predict, import": outside,
            "XGBoost inplace_predict on an array": lambda: booster.inplace_predict(values),
            "ONNX Runtime on an array": lambda: onnx.run(None, {"rows": values}),
        }
        seconds = best_times({"liftdb": inside, "empty": empty, **peers})
        error = con.sql("select max(abs(inside.score - outside.score)) from inside join outside using (id)").fetchall()
    ours = seconds["liftdb"]
    print(f"Scoring {ROWS:,} rows on {THREADS} threads, table to table: {ours:.2f} s")
    print(f"The same statement with a UDF that does nothing: {seconds['empty']:.2f} s")
    for name in peers:
        print(f"Speed against {name}: {seconds[name] / ours:.1f} times ({seconds[name]:.2f} s)")
    print(f"Largest difference from XGBoost: {error[0][0]:.1e}")


def attached(folder: Path) -> None:
    """Score one Parquet file on a connection of the user's, and in `db.sql`, which reads the model each time."""
    db = liftdb.connect(folder / "campaign.duckdb", threads=THREADS)
    terms = {"treatment": "Arm", "control": "Control", "outcome": "Outcome", "id": "CustomerId"}
    db.uplift.fit("spring", experiment.simulate(20_000).rows, **terms, learner="t", compare=[])
    experiment.simulate(ROWS, seed=1).rows.to_parquet(file := folder / "prospects.parquet")
    query = f"select bit_xor(hash(CustomerId, predict_uplift('spring', p))) from '{file}' p"
    with duckdb.connect(config={"threads": THREADS}) as con:
        steps = {"attach": lambda: db.attach(con), "own": lambda: con.sql(query).df(), "sql": lambda: db.sql(query)}
        seconds, is_same = best_times(steps), con.sql(query).df().equals(db.sql(query))
    print(f"Scoring {ROWS:,} rows attached: {seconds['own']:.2f} s, after {seconds['attach']:.2f} s to attach")
    print(f"In db.sql: {seconds['sql']:.2f} s. Ratio: {seconds['own'] / seconds['sql']:.2f}. Same scores: {is_same}")
