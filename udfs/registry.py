"""Register the UDFs, and hold the models and curves that they use.

DuckDB calls an Arrow UDF with up to 2,048 rows, from several threads. A UDF never queries: its connection
is busy, so whatever it needs is put here before the statement runs. To add a UDF, write a method that takes
and returns arrays, and list it in `register`.
"""

import pkgutil
from collections.abc import Callable
from typing import Any, ClassVar, Protocol

import duckdb
import numpy as np
import pyarrow as pa

from liftdb.udfs.inputs.batches import as_doubles, as_numbers, as_rows, by_key, find

KINDS = {"uplift": "liftdb.udfs.uplift.uplift_model:UpliftModel", "score": "liftdb.udfs.scores.score_model:ScoreModel"}


class Model(Protocol):
    """What can be stored. Its class also has `restore(description, forests)`, the inverse of `dump`."""

    kind: ClassVar[str]

    def dump(self) -> tuple[dict[str, Any], list[bytes]]:
        """Return a description made of JSON types, and each forest's UBJSON."""


class Registry:
    def __init__(self, arguments: dict[int, Any]) -> None:
        self.arguments = arguments  # The private UDFs take a key of these first. The public ones take a stored name.
        self.models: dict[str, Any] = {}
        self.curves: dict[str, Any] = {}

    def register(self, con: duckdb.DuckDBPyConnection) -> list[Callable[..., Any]]:
        """Return the functions, which `con` keeps alive only until it is closed."""
        returning: dict[str, list[Any]] = {
            "double": [
                self.predict_uplift,
                self.predict_score,
                self.predict_probability,
                self.lift_score,
                self._liftdb_score,
                self._liftdb_calibrate,
            ],
            "varchar": [self.explain_score, self.explain_uplift],
            "struct(raw_score double, chance double)": [self._liftdb_score_and_chance],
            "struct(lift double, chance double)": [self._liftdb_standardize],
            "struct(spend double, chance double)": [self._liftdb_value],
        }
        options: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
        for kind, functions in returning.items():
            for function in functions:
                con.create_function(function.__name__, function, None, duckdb.sqltype(kind), **options)
        return [function for functions in returning.values() for function in functions]

    def restore(self, name: str, kind: str, description: dict[str, Any], forests: list[bytes]) -> None:
        self.models[name] = pkgutil.resolve_name(KINDS[kind]).restore(description, forests)

    def predict_uplift(self, *arguments: pa.ChunkedArray) -> np.ndarray:
        """predict_uplift(experiment, row [, arm])"""
        from liftdb.udfs.uplift.uplift_model import UpliftModel, by_arm

        return by_arm(self.models.values(), arguments, UpliftModel.predict, "predict_uplift")

    def explain_uplift(self, *arguments: pa.ChunkedArray) -> pa.Array:
        """explain_uplift(experiment, row [, arm])"""
        from liftdb.udfs.uplift.uplift_model import UpliftModel, by_arm

        return pa.array(by_arm(self.models.values(), arguments, UpliftModel.explain, "explain_uplift"), pa.string())

    def explain_score(self, model: pa.ChunkedArray, row: pa.ChunkedArray) -> pa.Array:
        return pa.array(
            by_key(model, as_rows(row), lambda name, rows: self._classifier(name).explain(rows)), pa.string()
        )

    def predict_score(self, model: pa.ChunkedArray, row: pa.ChunkedArray) -> np.ndarray:
        return by_key(model, as_rows(row), lambda name, rows: self._classifier(name).score(rows))

    def predict_probability(self, model: pa.ChunkedArray, row: pa.ChunkedArray) -> np.ndarray:
        return by_key(model, as_rows(row), lambda name, rows: self._classifier(name).chance(rows))

    def lift_score(self, curve: pa.ChunkedArray, percentile: pa.ChunkedArray) -> pa.Array:
        percentiles = percentile.cast(pa.float64()).to_numpy()
        return _nullable(by_key(curve, percentiles, lambda name, at: find(self.curves, name, "curve")(at)))

    def _liftdb_score(self, model: pa.ChunkedArray, row: pa.ChunkedArray) -> pa.Array:
        return as_doubles(self.arguments[model[0].as_py()].score(as_rows(row)))

    def _liftdb_score_and_chance(
        self, model: pa.ChunkedArray, row: pa.ChunkedArray, category: pa.ChunkedArray
    ) -> pa.Array:
        """Both from one walk of the trees."""
        columns = self.arguments[model[0].as_py()].score_and_chance(as_rows(row), category)
        return pa.StructArray.from_arrays(list(map(_nullable, columns)), ["raw_score", "chance"])

    def _liftdb_calibrate(self, model: pa.ChunkedArray, key: pa.ChunkedArray, score: pa.ChunkedArray) -> pa.Array:
        """The chance that goes with a raw score of the user's own. The key is its market and category."""
        chances = self.arguments[model[0].as_py()].probability
        return _nullable(by_key(key, score.to_numpy(), lambda both, own: chances(own, *both.split("\x1f", 1))))

    def _liftdb_standardize(
        self, standards: pa.ChunkedArray, segment: pa.ChunkedArray, percentile: pa.ChunkedArray, score: pa.ChunkedArray
    ) -> pa.Array:
        """The spline and the calibration together, since each call costs more than either does."""
        columns = self.arguments[standards[0].as_py()](*map(as_numbers, (segment, percentile, score)))
        return pa.StructArray.from_arrays(list(map(as_doubles, columns)), ["lift", "chance"])

    def _liftdb_value(self, model: pa.ChunkedArray, row: pa.ChunkedArray, months: pa.ChunkedArray) -> pa.Array:
        """A customer's expected spend in so many months to come, and their chance of buying in them."""
        own = self.arguments[model[0].as_py()]
        by_month, chances = own.value(own.read(as_rows(row)), months[0].as_py())
        return pa.StructArray.from_arrays([as_doubles(by_month.sum(axis=0)), as_doubles(chances)], ["spend", "chance"])

    def _classifier(self, name: str) -> Any:
        if name in self.models and self.models[name].kind == "score":
            return self.models[name]
        return find({key: model for key, model in self.models.items() if model.kind == "score"}, name, "score model")


def _nullable(values: np.ndarray) -> pa.Array:
    return pa.array(np.ascontiguousarray(values), from_pandas=True)  # NaN becomes NULL.
