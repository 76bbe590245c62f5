{% import "lib/uplift_comments.sql" as shared -%}
create or replace view OutcomeEffects as
select experiment as Experiment, arm as Arm, outcome as Outcome, outcomes.effect as Effect, outcomes.low as Low,
    outcomes.high as High, outcomes.p_value as PValue, adjusted_effect as AdjustedEffect, adjusted_low as AdjustedLow,
    adjusted_high as AdjustedHigh, outcomes.treated_mean as TreatedMean, outcomes.control_mean as ControlMean,
    doubt as Doubt, caveat as Caveat, outcomes.is_amount as IsAmount
from _liftdb.uplift_outcomes as outcomes join _liftdb.uplift_arms using (experiment, arm) join _liftdb.experiments using (experiment);

{{ lib.comments("OutcomeEffects", "One row per experiment, arm and outcome, those of --also included.", dict(shared.arm,
    Outcome="The outcome's column or expression.",
    Effect="TreatedMean minus ControlMean, as in ExperimentEffects.",
    Low="The lower end of Effect's 95% interval.",
    High="Its upper end.",
    PValue="The two-sided p-value of no effect, for this outcome alone.",
    AdjustedEffect="The same effect, measured on what the features do not foretell. It is Effect where responses are few.",
    AdjustedLow="The lower end of AdjustedEffect's 95% interval.",
    AdjustedHigh="Its upper end.",
    TreatedMean="The arm's mean outcome.",
    ControlMean="Control's mean outcome.",
    Doubt=shared.doubt,
    Caveat=shared.caveat,
    IsAmount="Whether the outcome is an amount, rather than yes or no.",
)) }}
