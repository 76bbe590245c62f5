{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view DecileUplift as
select experiment as Experiment, arm as Arm, model as Model, bin as Bin, treated as Treated, control as Control,
    predicted as PredictedUplift, actual as ActualUplift, low as Low, high as High, gain as CumulativeGain,
    caveat as Caveat
from _liftdb.uplift_deciles left join {{ uplift.caveats }} using (experiment);

{{ lib.comments("DecileUplift", "One row per experiment, arm, model and decile of the held-out rows.", dict(shared.model,
    CumulativeGain="The extra outcome from treating this decile and those above it.", Caveat=shared.caveat, **shared.bin
)) }}
