"""The figures of an experiment. A number with no format here takes its outcome's: a percentage for a 0/1 outcome."""

import altair as alt

from liftdb.report.figure import Chart, Section, Selector, Table
from liftdb.report.marks import (
    BLUE,
    COUNT,
    GREY,
    ORANGE,
    SHARE,
    compared,
    diagonal,
    hover,
    intervals,
    keyed,
    labelled_rows,
    level,
    names_legend,
    tips,
)

EXPERIMENT, ARM = ("Experiment",), ("Experiment", "Arm")
DECILE = alt.X("Bin:O", title="Decile of predicted uplift (1 is the best)")
REACHED = alt.X("Fraction:Q", title="Customers contacted, best first").axis(format=SHARE)
ACTUAL, GAIN, AMOUNT = "Actual uplift (treated − control)", "What the contact adds, in total", ",.1f"
GAIN_EACH = "What it adds, averaged over all customers"
UPLIFT = {"PredictedUplift": None, "ActualUplift": None, "Low": None, "High": None}


def histogram() -> alt.LayerChart:
    bars = alt.Chart().mark_rect(stroke=BLUE, strokeWidth=0.5).encode(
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
    month = alt.Color("Month:O").scale(scheme=alt.SchemeParams("viridis", extent=[0.7, 0])).legend(columns=3)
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
        y=alt.Y("GainPerCustomer:Q", title=GAIN_EACH),
        color=alt.Color(f"{by}:N", sort=None).legend(columns=2),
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


def arm_gains() -> alt.LayerChart:
    base = alt.Chart().encode(x=REACHED, color=alt.Color("Arm:N", legend=names_legend()))
    gain = base.encode(
        y=alt.Y("GainPerCustomer:Q", title=GAIN_EACH), tooltip=tips(Arm="", Fraction=SHARE, GainPerCustomer=None)
    )
    random = base.mark_line(strokeDash=[5, 4], strokeWidth=1).encode(y="RandomGain:Q")
    return gain.mark_line() + random + hover(gain)


def features() -> alt.LayerChart:
    rows, labels = labelled_rows(alt.Chart(), "Feature", "Share", SHARE)
    bars = rows.mark_bar(size=10, orient="horizontal").encode(
        x=alt.X("Share:Q", title="Share of the predicted differences").axis(format=SHARE, orient="top", grid=False),
        tooltip=tips(Feature="", Share=".1%"),
    )
    return alt.LayerChart(layer=[bars, labels], height=1)


FIGURES: list[Chart | Table] = [
    Table(
        "plan_figures",
        "The plans side by side",
        "Profit is what a plan earns beyond contacting no one, after its cost. In “Targeted”, the model picks who is "
        "contacted, and with what. A simple plan is recommended unless the evidence favours targeting.",
        "plans",
        EXPERIMENT,
        None,
        columns={"Plan": "{Label}", "Contacts": "{Contacts:,}", "Cost": "{Cost:,.0f}", "Profit": "{Profit:,.0f}"},
    ),
    Chart(
        "plans",
        "What each plan earns",
        "The dot is the plan's profit, and the line its 95% interval.",
        "plans",
        EXPERIMENT,
        None,
        draw=lambda: intervals("Label", "Profit", "Low", "High", "Profit beyond contacting no one", COUNT),
    ),
    Chart(
        "effect",
        "Did the campaign work?",
        "The dot is the average effect, and the line is its 95% interval. If the line crosses zero, the contact may "
        "have done nothing.",
        "effects",
        EXPERIMENT,
        draw=lambda: intervals("Arm", "Effect", "Low", "High", "Change per customer"),
    ),
    Chart(
        "arm_gains",
        "What each arm adds, best customers first",
        "The dashed line is customers picked at random. The further a curve bows above it, the more it pays to choose. "
        "These are the held-out customers alone, so a curve need not end at its arm's effect.",
        "arm_gains",
        EXPERIMENT,
        draw=arm_gains,
    ),
    Chart(
        "tree",
        "Who responds",
        "The model's predictions are summed up as a few groups, with the most promising first. The dot is what the "
        "contact really did for the group's held-out customers, and the line is its 95% interval.",
        "tree",
        ARM,
        draw=lambda: intervals("Who", "ActualUplift", "Low", "High", "Actual uplift"),
    ),
    Chart(
        "features",
        "What drives the uplift",
        "These facts about customers best explain whom the model expects to respond. They need not be causes.",
        "features",
        ARM,
        "The model predicts the same uplift for everyone.",
        draw=features,
    ),
    Table(
        "outcomes",
        "Every outcome",
        "Averages per customer. The adjusted change allows for what was known of each customer, which can narrow its "
        "interval.",
        "outcomes",
        EXPERIMENT,
        None,
        columns={
            "Measure": "{Outcome}",
            "Arm": "{Arm}",
            "With it": "{TreatedMean}",
            "Without": "{ControlMean}",
            "Change (95% interval)": "{Effect} ({Low} to {High})",
            "Adjusted change": "{AdjustedEffect} ({AdjustedLow} to {AdjustedHigh})",
        },
    ),
    Table(
        "arm_pairs",
        "Arm against arm",
        "The difference is the first arm's average minus the second's. The intervals are widened, because comparing "
        "many pairs gives luck more chances.",
        "arm_pairs",
        EXPERIMENT,
        None,
        columns={
            "Measure": "{Outcome}",
            "Arm": "{OneArm}",
            "Against": "{OtherArm}",
            "Difference": "{Difference}",
            "Interval": "{Low} to {High}",
            "Finding": "{Finding}",
        },
    ),
]
TECHNICAL: list[Chart | Table] = [
    Chart(
        "decile_uplift",
        "Actual uplift by decile",
        "A decile is a tenth of the customers, best prediction first. If targeting works, the bars fall from left to "
        "right. Lines are 95% intervals.",
        "deciles",
        ARM,
        draw=decile_uplift,
    ),
    Chart(
        "gain_curve",
        "Cumulative gain against random",
        "What contacting the best held-out customers first adds, with its 95% band. The further above random, "
        "the better.",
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
        "Each model, or learner, is one way to predict uplift. The higher its cumulative gain, the better. "
        "The dashed line is random.",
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
        "Gain over random is how far a model's gain curve lies above the random line, on average. "
        "Autoc is how much more the best customers respond than all do, averaged over every cut-off: "
        "0 is no better than random. The p-value is how often luck alone would do as well. Calibration error is the "
        "mean gap between predicted and actual uplift.",
        "models",
        ARM,
        columns={
            "Model": "{Model}",
            "Gain over random": "{GainOverRandom}",
            "Autoc": "{Autoc}",
            "95% interval": "{AutocLow} to {AutocHigh}",
            "p-value": "{PValue}",
            "Calibration error": "{CalibrationError}",
        },
    ),
]
# Its totals rest on other rows than those of the plans, and the page gives one set of totals.
NOTEBOOK_ONLY = [
    Chart(
        "profit",
        "Profit by how many are contacted",
        "Profit beyond contacting no one, with its 95% band. A dotted stretch is over budget. The cut-off was chosen "
        "on other customers than these, so it may miss the peak.",
        "profit",
        EXPERIMENT,
        "Profit needs a value and a cost: run liftdb uplift policy.",
        draw=profit,
    ),
]
ABOUT = (
    "An experiment splits customers at random into groups, called arms. Each arm gets a different contact, and the "
    "control arm gets none. Uplift is the change that a contact causes in a customer's outcome. A model predicts it, "
    "and is tested on held-out customers, whom it never saw. For a yes-or-no outcome, an uplift of 5% means five more "
    "customers in every hundred."
)
SELECTORS = [Selector("Experiment", "experiment", "Experiment"), Selector("Arm", "arm", "Arm")]
SECTION = Section("uplift", "Experiments", ABOUT, "arms", SELECTORS, FIGURES, TECHNICAL, NOTEBOOK_ONLY)
