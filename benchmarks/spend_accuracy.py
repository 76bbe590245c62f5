"""ExpectedSpend against BG/NBD with Gamma-Gamma, from the `lifetimes` package, on three public data sets.

python benchmarks/spend_accuracy.py DATA_FOLDER
"""

import contextlib
import io
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from lifetimes import BetaGeoFitter, GammaGammaFitter
from lifetimes.utils import ConvergenceError
from retail import cdnow, complete_journey, online_retail

import liftdb
from liftdb.sql import ident

PENALTIES = (0, 0.001, 0.01, 0.1)  # The peer gets the least with which it converges.
BIGGEST_CATEGORIES = 10


def fitted(fitter: type, *columns: pd.Series) -> object:
    for penalty in PENALTIES:
        with contextlib.suppress(ConvergenceError), contextlib.redirect_stdout(io.StringIO()):
            return fitter(penalizer_coef=penalty).fit(*columns)
    raise RuntimeError(f"{fitter.__name__} does not converge.")


def peer(days: pd.DataFrame, month: pd.Timestamp) -> pd.Series:
    """Return each earlier buyer's expected spend in the month, from one row per customer and day."""
    past = days[days["Day"] < month].sort_values("Day")
    dates = past.groupby("CustomerId")["Day"].agg(["min", "max", "count"])
    frequency, recency, age = dates["count"] - 1, (dates["max"] - dates["min"]).dt.days, (month - dates["min"]).dt.days
    value = past[past.duplicated("CustomerId")].groupby("CustomerId")["Spend"].mean().reindex(dates.index, fill_value=0)
    visits = fitted(BetaGeoFitter, frequency, recency, age).predict(month.days_in_month, frequency, recency, age)
    baskets = fitted(GammaGammaFitter, frequency[frequency > 0], value[frequency > 0])
    return (visits * baskets.conditional_expected_average_profit(frequency, value)).fillna(0).clip(lower=0)


def top_decile_share(rows: pd.DataFrame, column: str) -> float:
    """The share of the spend that goes to the best tenth of each month and category."""
    is_top = rows.groupby(["Month", "CategoryCode"])[column].rank(ascending=False, pct=True, method="first") <= 0.1
    return rows["Outcome"][is_top].sum() / rows["Outcome"].sum()


def compare(db: liftdb.Warehouse, setup: dict, start: str, end: str) -> dict[str, float]:
    db.scores.setup(**setup, target="spend")
    db.scores.backtest(start, end, force=True)
    rows = db.sql("select Month, CategoryCode, CustomerId, ExpectedSpend, Outcome from ScoreHistory order by all")
    category = ident(setup["category"]) if setup.get("category") else "'all'"
    days = db.sql(f"""
        select {category} as CategoryCode, {ident(setup["customer"])}::varchar as CustomerId,
            {ident(setup["date"])}::date as Day, sum({ident(setup["amount"])}) as Spend
        from purchases where {ident(setup["amount"])} > 0 and {ident(setup["customer"])} is not null group by all
    """)
    for (month, code), own in rows.groupby(["Month", "CategoryCode"]):
        expected = peer(days[days["CategoryCode"] == code], month)
        rows.loc[own.index, "Peer"] = own["CustomerId"].map(expected).fillna(0)
    rmse = {name: np.sqrt(np.mean((rows[name] - rows["Outcome"]) ** 2)) for name in ("ExpectedSpend", "Peer")}
    db.scores.drop(set="main")
    return {
        "rows": len(rows),
        "RMSE": rmse["ExpectedSpend"],
        "RMSE, peer": rmse["Peer"],
        "ratio": rmse["ExpectedSpend"] / rmse["Peer"],
        "top decile": top_decile_share(rows, "ExpectedSpend"),
        "top decile, peer": top_decile_share(rows, "Peer"),
    }


def main(data: Path) -> None:
    warnings.simplefilter("ignore")  # The peer's optimizer tries values that overflow.
    with tempfile.TemporaryDirectory() as folder:
        music, retail, journey = (liftdb.connect(Path(folder) / f"{name}.duckdb") for name in "abc")
        whole_shop = {"category": None, "market": None, "only": ()}
        groceries = complete_journey(journey)
        biggest = journey.sql(f"""
            select top {BIGGEST_CATEGORIES} product_category from purchases where product_category is not null
            group by product_category order by sum(sales_value) desc
        """)
        results = {
            "CDNOW": compare(music, cdnow(music, data), "1997-10", "1998-06"),
            "Online Retail": compare(retail, online_retail(retail, data) | whole_shop, "2011-06", "2011-11"),
            "Complete Journey": compare(journey, groceries | whole_shop, "2017-06", "2017-12"),
        }
        mean = np.exp(np.mean([np.log(result["ratio"]) for result in results.values()]))
        results["by category"] = compare(journey, groceries | {"only": biggest}, "2017-06", "2017-12")
    print(pd.DataFrame(results).to_string(float_format="{:.4f}".format))
    print(f"Geometric mean of the first three ratios: {mean:.4f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
