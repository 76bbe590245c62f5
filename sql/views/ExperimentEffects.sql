{% import "lib/uplift_comments.sql" as shared -%}
create or replace view ExperimentEffects as
select experiment as Experiment, arm as Arm, treated as Treated, control as Control, treated_mean as TreatedMean,
    control_mean as ControlMean, effect as Effect, low as Low, high as High, z as Z, p_value as PValue
from _liftdb.uplift_arms;

{{ lib.comments("ExperimentEffects", "One row per experiment and arm: its average effect, on all rows.", dict(shared.arm,
    Treated="How many customers got the arm.",
    Control="How many were in control.",
    TreatedMean="The arm's mean outcome.",
    ControlMean="Control's mean outcome.",
    Effect="TreatedMean minus ControlMean.",
    Low="The lower end of Effect's 95% interval.",
    High="Its upper end.",
    Z="The pooled z statistic for a 0/1 outcome, otherwise Welch's t.",
    PValue="The two-sided p-value of no effect.",
)) }}
