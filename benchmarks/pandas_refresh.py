"""The peer: one refresh of a one-market shop written with pandas, XGBoost and SciPy, from and to Parquet.

It does the same steps, with the same features and model, so its scores can be checked against liftdb's.
It borrows liftdb's arithmetic on small arrays, for affinities, the calibration and the forecast of the
categories' rates. Ids are turned into integers once, and every step is vectorized.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.interpolate import UnivariateSpline
from scipy.optimize import brentq
from scipy.sparse import csc_array
from scipy.spatial import ConvexHull
from scipy.special import expit, logit

from liftdb.scores.sources.affinity import MOST_CUSTOMERS
from liftdb.scores.volume import LENGTH_SLOPE
from liftdb.udfs.scores.affinity import fit_affinities
from liftdb.udfs.scores.score_model import ANY, ScoreModel
from liftdb.udfs.scores.volume import Calendar, forecast


def refresh(purchases: Path, last_scores: Path, month: str, model: ScoreModel, out: Path) -> None:
    cutoff = pd.Timestamp(month)
    sales = pd.read_parquet(purchases, filters=[("Date", "<", cutoff), ("Amount", ">", 0)])
    sales["customer"], customers = pd.factorize(sales["CustomerId"], sort=True)
    sales["category"], categories = pd.factorize(sales["CategoryCode"].astype(str), sort=True)

    last = pd.read_parquet(last_scores)
    bought = sales.loc[sales["Date"] >= cutoff - pd.DateOffset(months=1), ["CustomerId", "category"]].drop_duplicates()
    last["category"] = categories.get_indexer(last["CategoryCode"])
    last = last.merge(bought.assign(Outcome=1), how="left").fillna({"Outcome": 0})
    last.loc[last["Outcome"] == 1, ["CustomerId", "CategoryCode"]].to_parquet(out / "outcomes.parquet")
    cuts = {
        "checks": last["LiftScore"].astype(int),
        "local_lift": last["Percentile"] // 5,
        "bands": last["Probability"] * 20 // 1,
        "ranking": last["RawScore"],
        "counting": last["Purchases"],
    }
    tallies = {name: last.groupby(["CategoryCode", cut])["Outcome"].agg(["size", "sum"]) for name, cut in cuts.items()}
    for name in ("checks", "local_lift", "bands"):
        tallies[name].to_parquet(out / f"{name}.parquet")
    health = {name: tallies[name].groupby("CategoryCode").apply(_auc) for name in ("ranking", "counting")}
    pd.DataFrame(health).to_parquet(out / "health.parquet")
    splines = {code: _spline(steps) for code, steps in tallies["ranking"].groupby("CategoryCode")}
    conversions = tallies["ranking"]["sum"].groupby("CategoryCode").sum()[categories].to_numpy()

    features = _features(sales, cutoff, len(customers), len(categories), out)
    raw_scores, log_odds = _predict(model, features)
    by_category = log_odds.reshape(len(customers), len(categories)).T
    shifts = np.tile(list(map(_shift, by_category, _coming_rates(sales, cutoff))), len(customers))
    scores = pd.DataFrame(
        {
            "CustomerId": customers.take(np.repeat(np.arange(len(customers)), len(categories))),
            "CategoryCode": pd.Categorical.from_codes(np.tile(np.arange(len(categories)), len(customers)), categories),
            "RawScore": raw_scores,
            "Probability": expit(log_odds + shifts),
        }
    )
    ranked = scores.groupby("CategoryCode")["RawScore"]
    scores["Rank"] = ranked.rank(method="first", ascending=False)
    scores["Percentile"] = 100 * ranked.rank(method="min", pct=True)
    scores["LiftScore"] = scores.groupby("CategoryCode")["Percentile"].transform(lambda p: splines[p.name](1 - p / 100))
    share = np.minimum(scores["LiftScore"] * scores["Rank"] / len(customers), 1)
    noise = 2 * (1 - share) / share / np.tile(conversions, len(customers))
    drift = 0.08**2 * (1 - share) ** 2
    scores["LiftFloor"] = scores["LiftScore"] * np.exp(-1.2816 * np.sqrt(noise + drift))
    scores[["Purchases", "DaysSincePurchase"]] = features[["Purchases", "DaysSincePurchase"]]
    scores.to_parquet(out / "scores.parquet")


def _predict(model: ScoreModel, features: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return the raw scores, and the calibrated log-odds before the season."""
    values = features[[feature.name for feature in model.features]].to_numpy(np.float32)
    index, slope, intercept = model.start
    trees = model.forests[ANY].booster.inplace_predict(values, predict_type="margin")
    margin = trees + slope * values[:, index] + intercept
    return expit(margin.astype(float)), logit(model.curves[ANY](margin))


def _coming_rates(sales: pd.DataFrame, cutoff: pd.Timestamp) -> np.ndarray:
    """Forecast the share of the customers who will buy each category, from the earlier months' shares."""
    months = 12 * (sales["Date"].dt.year - cutoff.year) + sales["Date"].dt.month - cutoff.month
    bought = sales[["customer", "category"]].assign(month=months).drop_duplicates()
    first = bought.groupby("customer")["month"].transform("min")
    buyers = bought[bought["month"] > first].groupby(["category", "month"]).size().unstack()
    known = first.groupby(bought["customer"]).first().value_counts().sort_index().cumsum()[buyers.columns - 1]
    days = pd.date_range(end=cutoff, periods=len(known) + 1, freq="MS").days_in_month.to_numpy()
    calendar = Calendar(days, np.arange(len(days)) + 1, in_a_year=12)
    log_odds = logit(buyers.to_numpy() / known.to_numpy())
    return expit(forecast(log_odds, 1 / buyers.to_numpy(), calendar, LENGTH_SLOPE).values)


def _shift(log_odds: np.ndarray, rate: float) -> float:
    bands, rows = np.unique(log_odds.round(2), return_counts=True)
    return brentq(lambda shift: np.average(expit(bands + shift), weights=rows) - rate, -10, 10)


def _affinity(recent_weeks: np.ndarray) -> np.ndarray:
    """Take one row per customer and one column per category."""
    strengths = np.round(100 * np.sqrt(recent_weeks))
    fitted = fit_affinities(csc_array(strengths[:MOST_CUSTOMERS].astype(np.int64)), strengths.shape[1])
    predicted = fitted.constants + strengths @ fitted.loadings @ fitted.appeals.T - fitted.own * strengths
    return np.log(np.maximum(predicted, 0) + 0.1).ravel()


def _auc(steps: pd.DataFrame) -> float:
    others = steps["size"] - steps["sum"]
    return (steps["sum"] * (others.cumsum() - others / 2)).sum() / steps["sum"].sum() / others.sum()


def _spline(steps: pd.DataFrame) -> UnivariateSpline:
    pooled = steps[::-1].cumsum()
    pooled = pooled[(pooled["size"] >= 100) & (pooled["sum"] >= 25)]
    x = (pooled["size"] / pooled["size"].iloc[-1]).to_numpy()
    lift = (pooled["sum"] / pooled["sum"].iloc[-1]).to_numpy() / x
    hull = ConvexHull(np.c_[x, lift])
    lower = np.unique(hull.simplices[hull.equations[:, 1] < 0])
    return UnivariateSpline(x[lower], lift[lower], k=1, s=0, ext="const")


def _features(sales: pd.DataFrame, cutoff: pd.Timestamp, customers: int, categories: int, out: Path) -> pd.DataFrame:
    sales = sales.assign(age=(cutoff - sales["Date"]).dt.days)
    days = sales["age"].max()
    seen, slow = 1 - np.exp(-days / 120), np.exp(-sales["age"] / 120)
    week = (sales["age"] - 1) // 7
    sales = sales.assign(pair=sales["customer"] * categories + sales["category"], week=week)
    first_in_week = ~sales.duplicated(["pair", "week"]) & (week < 63)
    weight = np.select([week < 4, week < 8, week < 16, week < 32], [1, 0.7, 0.45, 0.25], 0.1)
    sales = sales.assign(
        fast=np.exp(-sales["age"] / 30),
        slow=slow,
        spend=sales["Amount"] * slow,
        weeks=first_in_week,
        recent=first_in_week * weight,
        visits=~sales.duplicated(["customer", "week"]) & (week < 63),
        earlier=week.between(4, 7),
    )
    sums = {name: (name, "sum") for name in ("fast", "slow", "spend", "weeks", "recent", "visits")}
    p = sales.groupby("pair").agg(
        n=("age", "size"), last=("age", "min"), first=("age", "max"), earlier=("earlier", "max"), **sums
    )
    c = p.groupby(p.index // categories).agg(n=("n", "size"), last=("last", "min"), first=("first", "max"), **sums)
    flags = p.assign(in_28=p["last"] <= 28, in_91=p["last"] <= 91, again=p["earlier"] & (p["last"] <= 28), n=1)
    k = flags.groupby(p.index % categories).sum()
    for name, table in {"pairs": p, "customers": c, "categories": k}.items():
        table.to_parquet(out / f"{name}.parquet")
    all_ = k.sum()
    of_customer = {
        "DaysSinceVisit": c["last"],
        "Tenure": c["first"] / days,
        "VisitRate": c["visits"] / np.minimum((c["first"] + 6) // 7, 63),
        "ActivityFast": c["fast"],
        "ActivitySlow": c["slow"] / seen,
        "ActivityTrend": c["fast"] * seen / c["slow"],
        "Spend": c["spend"] / seen,
        "Variety": c["n"] / c["recent"],
    } | {name: c[name] for name in ("visits", "spend", "recent", "weeks")}
    of_category = {
        "CategoryRate28": k["in_28"] / customers,
        "CategoryRate91": k["in_91"] / customers,
        "CategoryRepeat": (k["again"] + 1) / (k["earlier"] + 5),
        "CategoryTrend": k["fast"] / k["slow"] * all_["slow"] / all_["fast"],
        "CategoryLoyalty": k["weeks"] / k["n"] * all_["n"] / all_["weeks"],
        "share": k["recent"] / all_["recent"],
        "other_weeks": (all_["recent"] - k["recent"]) / customers,
    }
    f = {name: np.repeat(column.to_numpy(np.float32), categories) for name, column in of_customer.items()}
    f |= {name: np.tile(column.to_numpy(np.float32), customers) for name, column in of_category.items()}
    p = p.astype(np.float32).reindex(range(customers * categories))
    known = p.fillna(0)
    usual, expected = f["share"] * f["weeks"], f["share"] * f["recent"] / seen
    prior = 1.05 - 1 / (1 + usual)
    affinity = _affinity(known["recent"].to_numpy().reshape(customers, categories))
    return pd.DataFrame(f, copy=False).assign(
        Purchases=known["n"],
        DaysSincePurchase=p["last"],
        PurchasesFast=known["fast"],
        PurchasesSlow=known["slow"] / seen,
        RecentWeeks=known["recent"] / seen,
        WeekRate=known["weeks"] / min(days / 7, 63),
        WeekShare=known["weeks"] / f["visits"],
        SpendShare=known["spend"] / f["spend"],
        Overdue=p["last"] * (p["weeks"] - 1) / (p["first"] - p["last"]).replace(0, np.nan),
        ExpectedWeeks=expected,
        Habit=np.log((known["weeks"] + prior) / (usual + prior) * expected + 1e-4),
        OverallAffinity=affinity,
        RelativeAffinity=affinity - 0.7 * np.log((f["recent"] - known["recent"]) / f["other_weeks"] + 0.1),
    )
