{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view ExperimentEffects as
select experiment as Experiment, arm as Arm, treated as Treated, control as Control, treated_mean as TreatedMean,
    control_mean as ControlMean, effect as Effect, low as Low, high as High, z as Z, p_value as PValue,
    doubt as Doubt, capped_rows as CappedRows, cap as Cap, capped_effect as CappedEffect, capped_low as CappedLow,
    capped_high as CappedHigh,
    caveat as Caveat
from _liftdb.uplift_arms left join {{ uplift.caveats }} using (experiment);

{{ lib.comments("ExperimentEffects", "One row per experiment and arm: its average effect, on all rows.", dict(shared.arm,
    Treated="How many customers got the arm.",
    Control="How many were in control.",
    TreatedMean="The arm's mean outcome. Strata count by their size.",
    ControlMean="Control's mean outcome.",
    Effect="TreatedMean minus ControlMean.",
    Low="The lower end of Effect's 95% interval.",
    High="Its upper end.",
    Z="Effect over the standard error that it would have were there no effect.",
    PValue="The two-sided p-value of no effect. It is under 0.05 exactly when the interval excludes 0.",
    Doubt=shared.doubt,
    CappedRows="How many large amounts decide the result, if a few do. Otherwise it and the next four are NULL.",
    Cap="The size to which they were capped: that of the next largest.",
    CappedEffect="The effect with them capped.",
    CappedLow="The lower end of CappedEffect's 95% interval.",
    CappedHigh="Its upper end.",
    Caveat=shared.caveat,
)) }}
