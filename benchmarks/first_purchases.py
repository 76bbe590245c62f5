"""Who will buy a category for the first time? liftdb against tuned recommenders from `implicit`, on Complete Journey.

python benchmarks/first_purchases.py

Each month, a recommender uses the settings that did best in the month before, and learns from every category's
purchases up to then. All are judged on the rows that liftdb scored.
"""

import itertools
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import BM25Recommender, CosineRecommender, TFIDFRecommender
from implicit.utils import ParameterWarning
from retail import common_categories, complete_journey
from scipy.sparse import csr_matrix
from scipy.stats import rankdata

import liftdb

MONTHS = pd.date_range("2017-05", "2017-12", freq="MS")  # The first only tunes.
FADING_DAYS = (90, np.inf)
Recommender = Callable[[csr_matrix], np.ndarray]  # From strengths to scores, both by customer and category.


def factorized(strengths: csr_matrix, **settings: float) -> np.ndarray:
    model = AlternatingLeastSquares(**settings, iterations=10, random_state=0)
    model.fit(strengths, show_progress=False)
    return model.user_factors @ model.item_factors.T


def item_to_item(strengths: csr_matrix, kind: type, neighbours: int) -> np.ndarray:
    model = kind(K=neighbours)
    with warnings.catch_warnings(category=ParameterWarning, action="ignore"):  # About its own weighted matrix.
        model.fit(strengths, show_progress=False)
    return (strengths @ model.similarity.T).toarray()


def activity(strengths: csr_matrix) -> np.ndarray:
    return np.broadcast_to(np.asarray(strengths.sum(axis=1)), strengths.shape)


PEERS: dict[str, list[Recommender]] = {
    "matrix factorization": [
        partial(factorized, factors=factors, regularization=regularization, alpha=alpha)
        for factors, regularization, alpha in itertools.product((4, 8, 16, 32), (10, 30, 100), (1, 3))
    ],
    "item to item": [
        partial(item_to_item, kind=kind, neighbours=neighbours)
        for kind in (CosineRecommender, TFIDFRecommender, BM25Recommender)
        for neighbours in (5, 10, 20, 50, 300)
    ],
    "the most active customers": [activity],
}


def quality(scores: np.ndarray, bought: np.ndarray, is_candidate: np.ndarray) -> pd.DataFrame:
    """Return the AUC and top-100 lift of each category that has over 100 candidates and a buyer."""
    rows = []
    for score, outcome, chosen in zip(scores.T, bought.T, is_candidate.T, strict=True):
        score, outcome = score[chosen], outcome[chosen]
        if len(outcome) > 100 and (buyers := outcome.sum()):
            auc = (rankdata(score)[outcome].mean() - (buyers + 1) / 2) / (len(outcome) - buyers)
            rows.append((auc, outcome[np.argsort(-score, kind="stable")[:100]].mean() / outcome.mean()))
    return pd.DataFrame(rows, columns=["AUC", "top-100 lift"])


def compare(weeks: pd.DataFrame, ours: pd.DataFrame, scored: list[str]) -> Iterator[pd.DataFrame]:
    """`weeks` has the last Day of each week in which a customer bought a category, in each month."""
    customers, categories = (pd.Index(sorted(set(weeks[name]))) for name in ("CustomerId", "CategoryCode"))

    def table(rows: pd.DataFrame, values: object = 1.0) -> np.ndarray:
        cells = np.zeros((len(customers), len(categories)))
        np.add.at(cells, (customers.get_indexer(rows.CustomerId), categories.get_indexer(rows.CategoryCode)), values)
        return cells

    best: dict[str, int] = {}
    for month in MONTHS:
        before, own = weeks[weeks.Day < month], ours[ours.Month == month]
        bought = table(weeks[weeks.Day.dt.to_period("M") == month.to_period("M")]) > 0
        is_candidate = table(own) > 0
        if own.empty:
            known = table(before) > 0
            is_candidate = ~known & known.any(axis=1, keepdims=True) & categories.isin(scored)
        else:
            yield quality(table(own, own.RawScore), bought, is_candidate).assign(model="liftdb")
        ages = (month - before.Day).dt.days
        strengths = [csr_matrix(np.sqrt(table(before, np.exp(-ages / days)))) for days in FADING_DAYS]
        for name, recommenders in PEERS.items():
            tried = [quality(each(given), bought, is_candidate) for each in recommenders for given in strengths]
            if name in best:
                yield tried[best[name]].assign(model=name)
            best[name] = int(np.argmax([each["AUC"].mean() for each in tried]))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db = liftdb.connect(Path(folder) / "journey.duckdb")
        setup, scored = complete_journey(db), common_categories(db)
        db.scores.setup(**setup, only=scored, audience="new")
        db.scores.backtest(f"{MONTHS[1]:%Y-%m}", f"{MONTHS[-1]:%Y-%m}")
        ours = db.sql("select Month, CustomerId, CategoryCode, RawScore from ScoreHistory")
        weeks = db.sql("""
            select household_id::varchar as CustomerId, coalesce(product_category, '') as CategoryCode,
                max(transaction_timestamp)::date as Day
            from purchases where sales_value > 0
            group by CustomerId, CategoryCode, month(transaction_timestamp), yearweek(transaction_timestamp)
        """)
    results = pd.concat(compare(weeks, ours, scored)).groupby("model")
    print(results.mean().assign(segments=results.size()).to_string(float_format="{:.4g}".format))


if __name__ == "__main__":
    main()
