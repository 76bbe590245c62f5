"""The kernel gives XGBoost's margins, whatever the model and the rows."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
import xgboost

from liftdb.udfs.inputs.features import Feature, ModelError, matrix
from liftdb.udfs.trees import layout, ubjson
from liftdb.udfs.trees.forest import LARGEST, Forest, dataset, grow

FEATURES = [
    *map(Feature, ["normal", "count", "gappy", "huge", "constant"]),
    Feature("few", list("abc")),
    Feature("many", [str(level) for level in range(300)]),
]


def sample(rng, rows):
    columns = [
        rng.normal(size=rows),
        rng.poisson(2, rows),
        np.where(rng.random(rows) < 0.3, np.nan, rng.random(rows)),
        rng.choice([-np.inf, -1e30, 0, 1e-40, 1e30, np.inf], rows),
        np.ones(rows),
        rng.choice([0, 1, 2, np.nan], rows),
        rng.integers(300, size=rows),
    ]
    return np.array(columns, np.float32).T


def train(seed, rounds=12, **parameters):
    rng = np.random.default_rng(seed)
    values = sample(rng, 3000)
    signal = np.sin(3 * np.nan_to_num(values.clip(-3, 400), nan=5)) @ rng.normal(size=len(FEATURES))
    target = signal + rng.normal(size=len(values)) > 1
    return grow({"nthread": 1, "seed": seed, **parameters}, rounds, dataset(FEATURES, values, target))


def awkward_rows(forest, seed):
    """Half of the cells sit on a split, a step to either side of one, or outside all that training saw."""
    rng = np.random.default_rng(seed + 1)
    values = sample(rng, 2500)
    trees = ubjson.loads(forest.ubjson)["learner"]["gradient_booster"]["model"]["trees"]
    for feature in range(len(FEATURES)):
        cuts = np.concatenate([tree["split_conditions"][tree["split_indices"] == feature] for tree in trees])
        near = [cuts, np.nextafter(cuts, -LARGEST), np.nextafter(cuts, LARGEST)]
        unseen = np.repeat([np.nan, np.inf, -np.inf, -0.0, -1, 3, 300, 1e9], 1 + len(cuts) // 8)
        chosen = rng.random(len(values)) < 0.5
        values[chosen, feature] = rng.choice(np.concatenate([*near, unseen]), chosen.sum())
    return values


def expected(forest, values):
    return forest.booster.inplace_predict(values.clip(-LARGEST, LARGEST), predict_type="margin")


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    "parameters",
    [
        {"objective": "binary:logistic"},
        {"objective": "binary:logistic", "base_score": 0.001, "max_depth": 1},
        {"objective": "reg:logistic", "max_cat_to_onehot": 500},
        {"objective": "reg:squarederror", "max_depth": 8, "max_bin": 2000, "rounds": 40},
        {"objective": "reg:squarederror", "max_depth": 0, "grow_policy": "lossguide", "max_leaves": 256},
        {"objective": "reg:squarederror", "gamma": 1e9},
        {"objective": "reg:absoluteerror", "tree_method": "approx", "gamma": 2},
        {"objective": "reg:pseudohubererror", "num_parallel_tree": 3, "subsample": 0.5},
        {"objective": "count:poisson"},
        {"objective": "reg:tweedie"},
    ],
    ids=lambda parameters: "-".join(map(str, parameters.values())),
)
def test_the_kernel_agrees_with_xgboost(parameters, seed):
    forest = train(seed, **parameters)
    values = awkward_rows(forest, seed)
    assert forest.plan is not None
    np.testing.assert_allclose(forest.margin(values), expected(forest, values), rtol=0, atol=1e-5)


@pytest.mark.parametrize("spread", [1e-38, 1e-3, 1e3, 1e37])
def test_split_points_crowded_beside_far_ones(spread):
    rng = np.random.default_rng(0)
    values = np.concatenate([rng.normal(size=1500) * spread, rng.lognormal(0, 9, 1500)]).astype(np.float32)[:, None]
    forest = grow({"nthread": 1}, 30, dataset([Feature("x")], values, rng.normal(size=len(values))))
    np.testing.assert_allclose(forest.margin(values), expected(forest, values), rtol=0, atol=1e-5)


def test_more_split_points_than_a_byte_holds():
    values = np.arange(2000, dtype=np.float32)[:, None]
    target = np.random.default_rng(0).normal(size=len(values))
    forest = grow({"tree_method": "exact", "max_depth": 8, "gamma": 0.1}, 60, dataset([Feature("x")], values, target))
    assert len(forest.plan.table_starts) > 3
    np.testing.assert_allclose(forest.margin(values + 0.5), expected(forest, values + 0.5), rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    "parameters",
    [
        {"max_depth": 16, "min_child_weight": 0},
        {"booster": "dart", "rate_drop": 0.5},
        {"booster": "gblinear"},
        {"objective": "binary:hinge"},
    ],
)
def test_other_models_go_to_xgboost(parameters):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(3000, 3)).astype(np.float32)
    rows = dataset([Feature(name) for name in "abc"], values, rng.random(3000) < 0.5)
    forest = grow({"nthread": 1, **parameters}, 4, rows)
    assert forest.plan is None
    reference = forest.booster.predict(xgboost.DMatrix(values), output_margin=True)
    np.testing.assert_array_equal(forest.margin(values), reference)


def test_xgboost_takes_over_with_levels_and_infinities_too():
    forest = train(0, booster="dart", rate_drop=0.5)
    values = awkward_rows(train(0), 0)
    np.testing.assert_allclose(forest.margin(values), expected(forest, values), rtol=0, atol=1e-5)


def test_infinity_scores_as_the_large_number_that_training_took_it_for():
    values = np.repeat(np.array([0, 1, np.inf, np.nan], np.float32), 100)[:, None]
    forest = grow({"nthread": 1, "max_depth": 1}, 20, dataset([Feature("x")], values, 5.0 * np.isnan(values[:, 0])))
    assert forest.plan is not None
    np.testing.assert_allclose(forest.margin(values[::100]), [0, 0, 0, 5], atol=0.01)


def test_a_model_with_an_unknown_part_goes_to_xgboost(monkeypatch):
    document = ubjson.loads(train(0).ubjson)
    document["learner"]["gradient_booster"]["model"]["weight_drop"] = [0.5] * 12  # Where XGBoost 3.4 keeps dropout.
    monkeypatch.setattr(ubjson, "loads", lambda _: document)
    assert layout.lay_out(b"") is None


def test_a_model_that_the_kernel_gets_wrong_goes_to_xgboost_for_good(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(layout, "_base_margin", lambda _: np.float32(7))
        stored = train(0).ubjson
    forest = Forest(stored)
    values = awkward_rows(forest, 0)
    assert forest.plan is None
    np.testing.assert_allclose(forest.margin(values), expected(forest, values), rtol=0, atol=1e-5)


@pytest.mark.filterwarnings("ignore:(?s).*rate_drop")  # Before XGBoost 3.3, only the dart booster takes it.
def test_dropout_is_scored_as_xgboost_scores_it():
    forest, values = train(0, rate_drop=0.5), awkward_rows(train(0), 0)
    np.testing.assert_allclose(forest.margin(values), expected(forest, values), rtol=0, atol=1e-5)


def test_a_row_scores_the_same_alone_in_any_batch_and_in_any_thread():
    trained = train(0)
    values = awkward_rows(trained, 0)
    batches = np.split(values, [0, 1, 2, 65, 1090, 2114])
    with ThreadPoolExecutor(4) as pool:
        apart = np.concatenate(list(pool.map(Forest(trained.ubjson).margin, batches)))
    np.testing.assert_array_equal(apart, trained.margin(values[::-1])[::-1])


def test_scoring_needs_neither_xgboost_nor_a_folder_to_cache_in(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_LOCATOR_CLASSES", "IPythonCacheLocator")  # It finds no folder for a module.
    (tmp_path / "model").write_bytes(train(0).ubjson)
    script = (
        "import sys, numpy; from liftdb.udfs.trees.forest import Forest; "
        "Forest(open('model', 'rb').read()).margin(numpy.zeros((1, 7))); print('xgboost' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "False"


def test_columns_of_any_type_become_the_matrix():
    columns = {
        "unused": ["x", "y", "z"],
        "A": pa.array([1, None, 2**40]),
        "b": pa.array([True, False, None]),
        "c": pa.array([1, None, 3]).cast(pa.decimal128(22, 2)),
        "d": ["b", "new", None],
        "e": ["1.5", None, "-2"],
        "f": pa.nulls(3),
        "g": [1e300, 0.25, None],
    }
    features = [Feature(name, ["a", "b"] if name == "d" else None) for name in "gfedcba"]
    nan = np.nan
    wanted = [[np.inf, nan, 1.5, 1, 1, 1, 1], [0.25, nan, nan, nan, nan, 0, nan], [nan, nan, -2, nan, 3, nan, 2**40]]
    batch = pa.record_batch(columns)
    for rows in (batch, pa.Table.from_batches([batch[:1], batch[:0], batch[1:]])):
        np.testing.assert_array_equal(matrix(features, rows), wanted)
    assert matrix(features, batch[:0]).shape == (0, 7)
    with pytest.raises(ModelError, match="'unused' must be a number"):
        matrix([Feature("unused")], batch)
    with pytest.raises(ModelError, match="needs the column 'h'"):
        matrix([Feature("h")], batch)
