{% import "lib/uplift_comments.sql" as shared -%}
create or replace view DecileUplift as
select experiment as Experiment, arm as Arm, model as Model, bin as Bin, treated as Treated, control as Control,
    predicted as PredictedUplift, actual as ActualUplift, low as Low, high as High, gain as CumulativeGain
from _liftdb.uplift_deciles;

{{ lib.comments("DecileUplift", "One row per experiment, arm, model and decile of the held-out rows.", dict(shared.model,
    CumulativeGain="The extra outcome from treating this decile and those above it.", **shared.bin
)) }}
