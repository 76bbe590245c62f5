{% import "lib/uplift_comments.sql" as shared -%}
create or replace view CovariateBalance as
select experiment as Experiment, arm as Arm, feature as Feature, level as Level, treated_mean as TreatedMean,
    control_mean as ControlMean, difference as StandardizedDifference, z as Z, imbalanced as Imbalanced,
    unweighted_difference as UnweightedDifference
from _liftdb.uplift_balance;

{{ lib.comments("CovariateBalance", "One row per experiment, arm, feature and level: do the arms look alike?", dict(shared.arm,
    Feature="The feature's name.",
    Level="NULL for a number. Otherwise one of the twelve commonest levels, or (missing).",
    TreatedMean="The number's mean, or the level's share, in the arm.",
    ControlMean="The same in control.",
    StandardizedDifference="Their difference, in standard deviations.",
    Z="Their difference, in standard errors.",
    Imbalanced="Whether it is too large for chance, given how many were tested.",
    UnweightedDifference="StandardizedDifference before the rows were weighted by their chances.",
)) }}
