"""Say in a marketer's words why a customer got their score."""

from collections.abc import Callable, Mapping, Sequence
from math import exp, isnan
from typing import NamedTuple

import numpy as np

from liftdb.udfs.inputs.features import Feature, ModelError
from liftdb.udfs.reasons.contributions import Predict, contributions

MOST_REASONS = 3
LEAST_SHARE = 0.1  # A reason must move the score by this share of the strongest one's move.
ROUNDING = 1e-9
Row = Mapping[str, float]


class Theme(NamedTuple):
    """Features that say one thing, and so move together."""

    features: Sequence[str]
    words: Callable[[Row], str]
    may_raise: Callable[[Row], bool] = lambda _: True


def _count(number: float, thing: str) -> str:
    return f"{number:,.0f} {thing}{'' if round(number) == 1 else 's'}"


def _habit(row: Row) -> str:
    if not row["Purchases"]:
        return "has never bought it"
    return f"bought it {_count(row['Purchases'], 'time')}, most recently {_count(row['DaysSincePurchase'], 'day')} ago"


def _activity(row: Row) -> str:
    if not row["VisitRate"]:
        return "has not shopped for over a year"
    a_month = row["ActivitySlow"] / 4  # It fades over four months.
    items = f"about {_count(a_month, 'item')}" if a_month > 0.5 else "under 1 item"
    return f"shops in {row['VisitRate']:.0%} of weeks, lately for {items} a month"


def _popularity(row: Row) -> str:
    return (
        f"{row['CategoryRate28']:.1%} of customers bought it in the last 4 weeks, "
        f"and {row['CategoryRate91']:.1%} in the last 13"
    )


def _affinity(row: Row) -> str:
    if isnan(row["RelativeAffinity"]):
        return "there are no other categories to go by"
    return f"what else they buy points to it {exp(row['RelativeAffinity']):.1f} times as much as is usual"


def _basket(row: Row) -> str:
    if isnan(row["OwnBasket"]):
        return f"would spend about {exp(row['Basket']):,.2f} at a time, going by the category and their other spending"
    return f"spends about {exp(row['OwnBasket']):,.2f} on it in a week when they buy it"


# The features of sql/lib/features.sql and sql/targets/. One that is in no theme is named with its value.
THEMES = [
    Theme(
        [
            *("Habit", "Purchases", "DaysSincePurchase", "PurchasesFast", "PurchasesSlow", "RecentWeeks", "WeekRate"),
            *("WeekShare", "SpendShare", "Overdue", "HabitWeeks", "Momentum"),
        ],
        _habit,
        # One who hardly shops is given an average taste, which beats a typical row's. That is no reason to show.
        may_raise=lambda row: row["WeekRate"] > 0,
    ),
    Theme(
        ["ExpectedWeeks", "VisitRate", "ActivitySlow", "ActivityFast", "Spend", "Variety", "OverallAffinity"], _activity
    ),
    Theme(["RelativeAffinity"], _affinity, may_raise=lambda row: row["RelativeAffinity"] > 0),
    Theme(["DaysSinceVisit", "ActivityTrend"], lambda row: f"last shopped {_count(row['DaysSinceVisit'], 'day')} ago"),
    Theme(["Tenure"], lambda row: f"has been a customer for {row['Tenure']:.0%} of the history"),
    Theme(
        [
            *("CategoryRate28", "CategoryRate91", "CategoryRepeat", "CategoryTrend", "CategoryLoyalty"),
            *("CategoryCode", "CategoryBasket"),
        ],
        _popularity,
    ),
    Theme(["Basket", "OwnBasket", "RecentBasket", "CustomerBasket"], _basket),
]


def explain(
    predict: Predict,
    features: Sequence[Feature],
    values: np.ndarray,
    background: Sequence[Sequence[float]],
    least_move: float = ROUNDING,
) -> np.ndarray:
    """Return each row's reasons, each of which is one feature and its value."""
    return _reasons(predict, features, values, values, background, [], least_move)


def explain_by_theme(
    predict: Predict, features: Sequence[Feature], values: np.ndarray, background: Sequence[Sequence[float]]
) -> np.ndarray:
    """The same for liftdb's own features of purchases.

    Habit multiplies the customer's taste, their activity and the category's popularity. It is taken apart for the
    swaps and put together for the model, so that each of the three gets its own due. So is OverallAffinity,
    which adds activity to RelativeAffinity.
    """
    names = [feature.name for feature in features]
    habit, weeks, rate = (names.index(name) for name in ("Habit", "ExpectedWeeks", "CategoryRate91"))

    def rescaled(rows: np.ndarray, power: int) -> np.ndarray:
        """With a power of -1, leave only taste in Habit and only activity in ExpectedWeeks. With 1, undo that."""
        changed, popularity = np.array(rows, np.float32, order="F"), np.maximum(rows[:, rate], 1e-9)
        changed[:, weeks] *= popularity**power
        whole_weeks = changed[:, weeks] if power > 0 else rows[:, weeks]
        changed[:, habit] += power * np.log(np.nan_to_num(whole_weeks) + 0.0001)
        if "OverallAffinity" in names:
            changed[:, names.index("OverallAffinity")] += power * np.nan_to_num(
                rows[:, names.index("RelativeAffinity")]
            )
        return changed

    apart = rescaled(np.array(background), -1).tolist() if background else []
    return _reasons(lambda rows: predict(rescaled(rows, 1)), features, rescaled(values, -1), values, apart, THEMES)


def _reasons(
    predict: Predict,
    features: Sequence[Feature],
    values: np.ndarray,
    shown: np.ndarray,
    background: Sequence[Sequence[float]],
    themes: Sequence[Theme],
    least_move: float = ROUNDING,
) -> np.ndarray:
    if not background:
        raise ModelError("This model is from before liftdb gave reasons. Fit it again, or refresh with --retrain.")
    names = [feature.name for feature in features]
    in_themes = {name for theme in themes for name in theme.features}
    themes = [theme for theme in themes if theme.features[0] in names]
    themes += [Theme([feature.name], _named(feature)) for feature in features if feature.name not in in_themes]
    groups = [[names.index(name) for name in theme.features if name in names] for theme in themes]
    sentences: list[str | None] = []
    for row, moves in zip(shown.tolist(), contributions(predict, values, background, groups), strict=True):
        if np.isnan(moves).all():  # It has no prediction, as when an outer join found no features.
            sentences.append(None)
            continue
        named = dict(zip(names, row, strict=True))
        moves[(moves > 0) & [not theme.may_raise(named) for theme in themes]] = 0
        strongest = np.argsort(-np.abs(moves), kind="stable")[:MOST_REASONS]
        least = LEAST_SHARE * abs(moves[strongest[0]])
        reasons = [
            f"{themes[index].words(named)} ({'raises' if moves[index] > 0 else 'lowers'} it)"
            for index in strongest
            if abs(moves[index]) > max(least, least_move)
        ]
        sentences.append("; ".join(reasons) or "nothing sets them apart")
    return np.array(sentences, object)


def _named(feature: Feature) -> Callable[[Row], str]:
    def words(row: Row) -> str:
        value = row[feature.name]
        if isnan(value):
            return f"{feature.name} is unknown{'' if feature.levels is None else ' or new to the model'}"
        if feature.levels is not None:
            return f"{feature.name} is {feature.levels[int(value)]}"
        return f"{feature.name} is {value:,.0f}" if abs(value) >= 1000 else f"{feature.name} is {value:.4g}"

    return words
