{# The meanings of columns that several uplift views share. #}

{% set arm = {"Experiment": "The experiment's name.", "Arm": "The treated arm, which is compared with control."} %}

{% set doubt = "Why the arms cannot be compared, and what to do. Unless it is NULL, the figures prove nothing." %}

{% set caveat = "What the figures assume, because the campaign was not randomized. NULL if it was." %}

{% set model = dict(arm, Model="The learner that made the predictions.") %}

{% set group = {
    "Treated": "How many of the rows got the arm.",
    "Control": "How many were in control.",
    "PredictedUplift": "Their mean predicted uplift.",
    "ActualUplift": "The treated mean minus the control mean. NULL if either has no row.",
    "Low": "The lower end of ActualUplift's 95% interval.",
    "High": "Its upper end.",
} %}

{% set bin = dict(group, Bin="The decile of predicted uplift, 1 the highest. Heavy ties give fewer than ten.") %}

{% set gain = {
    "Score": "The lowest predicted uplift among the rows reached.",
    "Customers": "How many rows are reached, treated and control together.",
    "Fraction": "Their share of all rows.",
    "Gain": "The extra outcome from treating all the rows reached. NULL until both arms have a row.",
    "Low": "The lower end of Gain's 95% interval.",
    "High": "Its upper end.",
    "NormalizedGain": "Gain over the absolute final gain.",
    "Qini": "The extra outcome among the treated rows reached.",
} %}
