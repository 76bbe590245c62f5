"""The figures of lift scores: all the categories of a month and market, then one of them."""

import altair as alt

from liftdb.report.figure import CATEGORY, MARKET, SCORE_SET, Chart, Section, Selector, Table
from liftdb.report.marks import (
    BLUE,
    COUNT,
    GREY,
    LIFT,
    ORANGE,
    PINK,
    RATE,
    RED,
    SHARE,
    compared,
    diagonal,
    hover,
    keyed,
    level,
    tips,
)

ONE_MARKET, HISTORY = ("ScoreSet", "Month", "Market"), ("ScoreSet", "Market", "CategoryCode")
SEGMENT = (*ONE_MARKET, "CategoryCode")
VERDICTS = ["kept", "within noise", "broken", "too little data", "excluded"]
SHAPES = ["circle", "square", "triangle-down", "cross", "diamond"]
UNCHECKED = "This needs the period's conversions, and none are in yet."
TIMES = "Lift (times the average rate)"


def _promises() -> alt.Chart:
    return alt.Chart().encode(
        x=alt.X("PredictedLift:Q", title="Promised lift"),
        y=alt.Y("ActualLift:Q", title="Actual lift"),
        tooltip=tips(CategoryCode="", Customers=COUNT, PredictedLift=LIFT, LiftFloor=LIFT, ActualLift=LIFT, Verdict=""),
    )


def _worst_on_top(marks: alt.Chart) -> alt.Chart:
    """Order the marks so that a broken promise is never hidden, and is the one that a pointer finds."""
    severity = "indexof(['within noise', 'broken'], datum.Verdict)"
    return marks.transform_calculate(Severity=severity).encode(order="Severity:Q")


def lift_points() -> alt.LayerChart:
    size, opacity = (alt.ExprRef(f"datum.Verdict == 'broken' ? {choice}") for choice in ("130 : 45", "1 : 0.7"))
    points = _promises().mark_point(filled=True, size=size, opacity=opacity).encode(
        color=alt.Color("Verdict:N").scale(domain=VERDICTS, range=[BLUE, ORANGE, RED, GREY, PINK]).legend(columns=2),
        shape=alt.Shape("Verdict:N").scale(domain=VERDICTS, range=SHAPES),
    )  # fmt: skip
    return alt.LayerChart(layer=[diagonal("PredictedLift"), _worst_on_top(points)])


def lift_lines() -> alt.LayerChart:
    base = _promises().encode(detail="CategoryCode:N")
    others = base.mark_line(strokeWidth=1, opacity=0.35)
    chosen = base.mark_line(strokeWidth=3.5, opacity=alt.ExprRef("datum.Selected ? 1 : 0"))
    series = keyed(("Each category", BLUE, others), ("The chosen one", ORANGE, chosen))
    return alt.LayerChart(layer=[series, diagonal("PredictedLift"), _worst_on_top(hover(base))])


def lift_curve() -> alt.LayerChart:
    base = alt.Chart().encode(
        x=alt.X("Fraction:Q", title="Customers, highest scores first").axis(format=SHARE).scale(domain=[0, 1]),
        tooltip=tips(Fraction=".1%", Lift=LIFT, Envelope=LIFT),
    )
    lift = base.encode(y=alt.Y("Lift:Q", title=TIMES))
    envelope = base.mark_line(strokeDash=[6, 3]).encode(y="Envelope:Q")
    series = keyed(("Earlier lift", BLUE, lift.mark_line()), ("Envelope (the promise)", ORANGE, envelope))
    return series + level(y=1) + hover(lift)


def local_lift() -> alt.LayerChart:
    base = alt.Chart().encode(
        x=alt.X("Percentile:Q", title="Score percentile (100 is the highest)").scale(domain=[0, 100]),
        tooltip=tips(PercentileLow=COUNT, PercentileHigh=COUNT, LocalLift=LIFT, LastMonthLift=LIFT, Crossing=".1f"),
    )
    lift = compared(base, {"This period": "LocalLift", "Period before": "LastMonthLift"})
    lift = lift.encode(y=alt.Y("Value:Q", title=TIMES))
    crossing = alt.Chart().transform_aggregate(At="max(Crossing)").encode(x="At:Q")
    label = crossing.mark_text(text="Crossing", align="right", dx=-4, y=8, color="black")
    return alt.LayerChart(
        layer=[level(y=1), lift.mark_line(), crossing.mark_rule(strokeDash=[2, 2]), label, hover(lift)]
    )


def probability_bands() -> alt.LayerChart:
    points = alt.Chart().mark_circle(opacity=0.8).encode(
        x=alt.X("MeanProbability:Q", title="Predicted probability").axis(format=RATE),
        y=alt.Y("ActualRate:Q", title="Actual conversion rate").axis(format=RATE),
        size=alt.Size("Customers:Q", legend=None).scale(range=[15, 350]),
        tooltip=tips(BandLow=SHARE, BandHigh=SHARE, Customers=COUNT, MeanProbability=RATE, ActualRate=RATE),
    )  # fmt: skip
    return diagonal("MeanProbability") + points


def health() -> alt.LayerChart:
    details = tips(Month="", Auc=".3f", CountingAuc=".3f", Verdict="")
    base = alt.Chart().encode(x=alt.X("Month:O", title="Period"), tooltip=details)
    lines = compared(base, {"Model": "Auc", "Counting past purchases": "CountingAuc"}).mark_line(point=True)
    lines = lines.encode(y=alt.Y("Value:Q", title="Ranking quality (AUC)").scale(zero=False))
    excluded = base.transform_filter("datum.Verdict == 'excluded'")
    return lines + level(y=0.5) + excluded.mark_text(text="excluded", color=GREY, angle=270).encode(y=alt.value(120))


FIGURES: list[Chart | Table] = [
    Chart(
        "lift_points",
        "Promises in all categories",
        "Each mark is one promise. On the dashed line, customers did as promised, and above it they did better. "
        "Click a mark to choose its category.",
        "checks",
        ONE_MARKET,
        UNCHECKED,
        draw=lift_points,
    ),
    Table(
        "promises",
        "This category's promises",
        "Each row is the customers with that score or more. They should reach the floor nine times in ten.",
        "checks",
        SEGMENT,
        UNCHECKED,
        columns={
            "Score from": "{MinLiftScore:~f}",
            "Promised lift": "{PredictedLift:.2f}",
            "Floor": "{LiftFloor:.2f}",
            "Actual lift": "{ActualLift:.2f}",
            "Result": "{Verdict}",
        },
    ),
]
TECHNICAL: list[Chart | Table] = [
    Chart(
        "lift_lines",
        "Promises, one curve per category",
        "Curves that follow the dashed line mean that a lift score says the same thing in every category.",
        "checks",
        ONE_MARKET,
        UNCHECKED,
        draw=lift_lines,
    ),
    Chart(
        "lift_curve",
        "Cumulative lift and its envelope",
        "How much better than average the top customers did before this period. The envelope is a cautious line under "
        "that curve, and sets this period's lift scores.",
        "lift_curves",
        SEGMENT,
        "There was too little history to draw a curve, so this category promises only the average rate.",
        draw=lift_curve,
    ),
    Chart(
        "local_lift",
        "Local lift against the period before",
        "The lift of each twentieth of the customers. Right of the crossing, they do better than average.",
        "local_lift",
        SEGMENT,
        UNCHECKED,
        draw=local_lift,
    ),
    Chart(
        "probability_bands",
        "Predicted against actual probability",
        "One dot per band of five points with ten customers or more. The larger the dot, the more customers, "
        "and the closer it should sit to the dashed line.",
        "bands",
        SEGMENT,
        UNCHECKED,
        draw=probability_bands,
    ),
    Chart(
        "health",
        "Health over time",
        "AUC is the chance that a customer who converted outranked one who did not: 0.5 is a coin toss and 1 is "
        "perfect. If the line falls, the model is getting worse.",
        "auc",
        HISTORY,
        "No period with conversions has been checked yet.",
        draw=health,
    ),
    Table(
        "promise_counts",
        "The counts behind the promises",
        "The fewer conversions a group has, the more its actual lift depends on luck.",
        "checks",
        SEGMENT,
        None,
        columns={
            "Score from": "{MinLiftScore:~f}",
            "Customers": "{Customers:,}",
            "Conversions": "{Conversions:,}",
            "Actual lift": "{ActualLift:.2f}",
            "Result": "{Verdict}",
        },
    ),
    Table(
        "months",
        "This category, period by period",
        "Calibration error is the mean gap between predicted and actual rates. Drift runs from 0 to 1, and says how "
        "far the scores moved from the period before.",
        "health",
        HISTORY,
        columns={
            "Period": "{Month}",
            "Result": "{Verdict}",
            "Customers": "{Customers:,}",
            "Conversions": "{Conversions:,}",
            "AUC": "{Auc:.3f}",
            "Calibration error": "{CalibrationError:.2%}",
            "Drift": "{ScoreDrift:.2f}",
            "Retrain": "{Retrain}",
            "Promises a lift": "{PromisesLift}",
        },
    ),
]
SELECTORS = [SCORE_SET, Selector("Month", "month", "Period"), MARKET, CATEGORY]
ABOUT = (
    "Each period's scores make promises, which are later checked against what happened. A lift of 3 means that a group "
    "converts, or spends, three times as much as the average customer of its category and market. The floor is a "
    "cautious lift that the group should reach nine times in ten. Among so many promises, some will miss their floor "
    "by luck, and those are called “within noise”. A promise is broken only if it misses by more than that."
)
SECTION = Section("scores", "Score checks", ABOUT, "segments", SELECTORS, FIGURES, TECHNICAL)
