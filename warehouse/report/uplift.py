"""The figures of an experiment. A number with no format here takes its outcome's: a percentage for a 0/1 outcome."""

import altair as alt

from liftdb.report.figure import Chart, Section, Table
from liftdb.report.marks import BLUE, COUNT, GREY, ORANGE, SHARE, compared, diagonal, hover, keyed, level, tips

ARM = ("Experiment", "Arm")
DECILE = alt.X("Bin:O", title="Decile of predicted uplift (1 is the best)")
REACHED = alt.X("Fraction:Q", title="Customers contacted, best first").axis(format=SHARE)
ACTUAL, GAIN, AMOUNT = "Actual uplift (treated − control)", "Extra outcome, in total", ",.1f"
UPLIFT = {"PredictedUplift": None, "ActualUplift": None, "Low": None, "High": None}


def effect() -> alt.LayerChart:
    details = tips(Arm="", TreatedMean=None, ControlMean=None, Effect=None, Low=None, High=None, PValue=".2~g")
    base = alt.Chart().encode(y=alt.Y("Arm:N", title="Arm").axis(labelLimit=110), tooltip=details)
    point = base.encode(x=alt.X("Effect:Q", title="Effect (treated − control)"))
    interval = base.mark_rule(strokeWidth=2).encode(x="Low:Q", x2="High:Q")
    label = point.mark_text(dy=-14, color="black").encode(text="Effect:Q")
    return (level(x=0) + point.mark_circle(size=110, opacity=1) + interval + label).properties(height=240)


def histogram() -> alt.LayerChart:
    bars = alt.Chart().mark_rect(stroke="white", strokeWidth=0.5).encode(
        x=alt.X("Low:Q", title="Predicted uplift"),
        x2="High:Q",
        y=alt.Y("Customers:Q", title="Customers").axis(format=COUNT),
        y2=alt.datum(0),
        tooltip=tips(Low=None, High=None, Customers=COUNT),
    )  # fmt: skip
    return bars + level(x=0)


def arm_sizes() -> alt.LayerChart:
    bars = compared(alt.Chart(), {"Treated": "Treated", "Control": "Control"}).mark_bar().encode(
        x=DECILE,
        xOffset=alt.XOffset("Series:N", sort="descending"),
        y=alt.Y("Value:Q", title="Customers").axis(format=COUNT),
        tooltip=tips(Bin="", Treated=COUNT, Control=COUNT),
    )  # fmt: skip
    return alt.LayerChart(layer=[bars])


def decile_uplift() -> alt.LayerChart:
    base = alt.Chart().encode(x=DECILE, tooltip=tips(Bin="", **UPLIFT))
    bars = base.mark_bar().encode(y=alt.Y("ActualUplift:Q", title=ACTUAL))
    return bars + base.mark_rule(color="black").encode(y="Low:Q", y2="High:Q") + level(y=0)


def _against_prediction(base: alt.Chart) -> alt.LayerChart:
    base = base.encode(x=alt.X("PredictedUplift:Q", title="Predicted uplift"))
    points = base.mark_circle(size=70, opacity=1).encode(y=alt.Y("ActualUplift:Q", title=ACTUAL))
    return diagonal("PredictedUplift") + base.mark_rule().encode(y="Low:Q", y2="High:Q") + points


def calibration() -> alt.LayerChart:
    return _against_prediction(alt.Chart().encode(tooltip=tips(Bin="", **UPLIFT)))


def later_checks() -> alt.LayerChart:
    month = alt.Color("Month:O").scale(scheme=alt.SchemeParams("viridis", extent=[0.7, 0])).legend(columns=4)
    return _against_prediction(alt.Chart().encode(color=month, tooltip=tips(Month="", Bin="", **UPLIFT, Verdict="")))


def decile_gain() -> alt.LayerChart:
    base = alt.Chart().encode(x=DECILE, tooltip=tips(Bin="", CumulativeGain=AMOUNT, RandomGain=AMOUNT))
    bars = base.mark_bar().encode(y=alt.Y("CumulativeGain:Q", title=GAIN).axis(format=",~r"))
    random = base.mark_line(strokeDash=[5, 4]).encode(y="RandomGain:Q")
    return keyed(("Model", BLUE, bars), ("Random", ORANGE, random))


def gain_curve() -> alt.LayerChart:
    base = alt.Chart().encode(x=REACHED, tooltip=tips(Fraction=SHARE, Gain=AMOUNT, Low=AMOUNT, High=AMOUNT))
    gain = base.encode(y=alt.Y("Gain:Q", title=GAIN).axis(format=",~r"))
    random = base.mark_line(strokeDash=[5, 4]).encode(y="RandomGain:Q")
    band = base.mark_area(opacity=0.18).encode(y="Low:Q", y2="High:Q")
    return band + keyed(("Model", BLUE, gain.mark_line()), ("Random", ORANGE, random)) + hover(gain)


def _gains(by: str, among: str) -> alt.LayerChart:
    base = alt.Chart().transform_filter(among).encode(x=REACHED)
    gain = base.encode(
        y=alt.Y("GainPerCustomer:Q", title="Extra outcome, per customer"),
        color=alt.Color(f"{by}:N", sort=None).legend(columns=4),
        tooltip=tips(Model="", Split="", Fraction=SHARE, GainPerCustomer=None),
    )
    random = base.transform_filter("datum.Chosen && datum.Split == 'held-out'").encode(y="RandomGain:Q")
    return random.mark_line(color=GREY, strokeDash=[5, 4]) + gain.mark_line(strokeWidth=1.5) + hover(gain)


def profit() -> alt.LayerChart:
    details = tips(Fraction=SHARE, Customers=COUNT, ExpectedProfit=COUNT, Low=COUNT, High=COUNT, WithinBudget="")
    base = alt.Chart().encode(x=REACHED, tooltip=details)
    curve = base.encode(y=alt.Y("ExpectedProfit:Q", title="Expected profit").axis(format=",~r"))
    band = base.mark_area(opacity=0.18).encode(y="Low:Q", y2="High:Q")
    dashes = alt.StrokeDash("WithinBudget:N", legend=None).scale(domain=[True, False], range=[[1, 0], [2, 3]])
    chosen = curve.transform_filter("datum.Chosen").mark_point(shape="diamond", size=170, filled=True, opacity=1)
    series = keyed(("Profit", BLUE, curve.mark_line().encode(strokeDash=dashes)), ("Chosen cut-off", ORANGE, chosen))
    return band + level(y=0) + series + hover(curve)


def features() -> alt.LayerChart:
    bars = alt.Chart().mark_bar().encode(
        x=alt.X("Share:Q", title="Share of the predicted differences").axis(format=SHARE),
        y=alt.Y("Feature:N", title="Feature", sort=None).axis(labelLimit=120),
        tooltip=tips(Feature="", Share=".1%"),
    )  # fmt: skip
    return alt.LayerChart(layer=[bars], height=240)


def tree() -> alt.LayerChart:
    details = tips(Condition="", Customers=COUNT, **UPLIFT)
    base = alt.Chart().encode(y=alt.Y("Leaf:O", title="Group").axis(ticks=False), tooltip=details)
    lines = base.transform_calculate(Lines="split(replace(datum.Condition, / and /g, '\\nand '), '\\n')")
    label = lines.mark_text(align="left", baseline="top", dy=-25, color="black", limit=alt.ExprRef("width"))
    bars = base.mark_bar(size=10, yOffset=20).encode(x=alt.X("ActualUplift:Q", title=ACTUAL))
    interval = base.mark_rule(color="black", yOffset=20).encode(x="Low:Q", x2="High:Q")
    return (bars + interval + label.encode(x=alt.value(4), text="Lines:N")).properties(height=alt.Step(62))


FIGURES: list[Chart | Table] = [
    Chart(
        "effect",
        "Did the campaign work?",
        "The dot is the average effect, the line its 95% interval. A line clear of zero is hard to put down to luck.",
        "effects",
        ("Experiment",),
        draw=effect,
    ),
    Chart(
        "profit",
        "Profit by how many are contacted",
        "Profit beyond contacting no one, with its 95% band. A dotted stretch is over budget. The cut-off was chosen "
        "on other customers than these, so it may miss the peak.",
        "profit",
        ("Experiment",),
        "Profit needs a value and a cost: run liftdb uplift policy.",
        draw=profit,
    ),
    Chart(
        "decile_uplift",
        "Actual uplift by decile",
        "Customers in ten groups, best prediction first. If targeting works, the bars fall from left to right. "
        "Lines are 95% intervals.",
        "deciles",
        ARM,
        draw=decile_uplift,
    ),
    Chart(
        "gain_curve",
        "Cumulative gain against random",
        "What contacting the best customers first adds, with its 95% band. The further above random, the better.",
        "gain",
        ARM,
        draw=gain_curve,
    ),
    Chart(
        "histogram",
        "Spread of predicted uplift",
        "How many customers get each prediction. Left of zero, the contact is expected to lower the outcome.",
        "histogram",
        ARM,
        draw=histogram,
    ),
    Chart(
        "calibration",
        "Predicted against actual uplift",
        "One dot per decile, with its 95% interval. Near the dashed line, predictions can be taken at face value.",
        "deciles",
        ARM,
        draw=calibration,
    ),
    Chart(
        "decile_gain",
        "Cumulative gain by decile",
        "The gain from contacting a decile and all before it. Once the bars stop rising, more contacts add nothing.",
        "deciles",
        ARM,
        draw=decile_gain,
    ),
    Chart(
        "arm_sizes",
        "Treated and control by decile",
        "In a randomized experiment, the two bars keep about the same ratio in every decile.",
        "deciles",
        ARM,
        draw=arm_sizes,
    ),
    Chart(
        "model_gains",
        "Models compared",
        "Each model's cumulative gain. Higher is better, and the dashed line is random.",
        "split_gains",
        ARM,
        draw=lambda: _gains("Model", "datum.Split == 'held-out'"),
    ),
    Chart(
        "split_gains",
        "Training and held-out compared",
        "Trust the held-out curve: a training curve far above it has learned noise. The dashed line is random.",
        "split_gains",
        ARM,
        draw=lambda: _gains("Split", "datum.Chosen"),
    ),
    Chart(
        "tree",
        "Who responds: the uplift tree",
        "Rules that sum up the model, best prediction first, each with its actual uplift and 95% interval.",
        "tree",
        ARM,
        draw=tree,
    ),
    Chart(
        "features",
        "What drives the uplift",
        "The features, twelve at most, that best explain whom the model expects to respond. They need not be causes.",
        "features",
        ARM,
        "The model predicts the same uplift for everyone.",
        draw=features,
    ),
    Chart(
        "later_checks",
        "Later campaigns against the prediction",
        "One dot per decile and month. While the 95% intervals cross the dashed line, the model still holds.",
        "later_checks",
        ARM,
        "No later campaign has been checked: run liftdb uplift check.",
        draw=later_checks,
    ),
    Table(
        "models",
        "Models in figures",
        "Autoc is the extra effect from ranking, averaged over all cut-offs. The p-value tests it against random.",
        "models",
        ARM,
        columns={
            "Model": ("Model", ""),
            "GainOverRandom": ("Gain over random", ".4f"),
            "Autoc": ("Autoc", ".4f"),
            "AutocLow": ("95% low", ".4f"),
            "AutocHigh": ("95% high", ".4f"),
            "PValue": ("p-value", ".4f"),
            "CalibrationError": ("Calibration error", ".4f"),
        },
    ),
]
ABOUT = (
    "Uplift is the change in a customer's outcome that the contact causes. The model is judged on held-out customers, "
    "whom it never saw, and gains are totals for those customers. For a yes-or-no outcome, % means percentage points."
)
SECTION = Section("uplift", "Experiments", ABOUT, "arms", {"Experiment": "Experiment", "Arm": "Arm"}, FIGURES)
