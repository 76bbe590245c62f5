{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view UpliftTree as
select experiment as Experiment, arm as Arm, leaf as Leaf, condition as Condition, treated as Treated,
    control as Control, predicted as PredictedUplift, actual as ActualUplift, low as Low, high as High,
    description as Description, caveat as Caveat
from _liftdb.uplift_leaves left join {{ uplift.caveats }} using (experiment);

{{ lib.comments("UpliftTree",
    "One row per experiment, arm and leaf of a shallow tree that sums up the model, with held-out effects.", dict(shared.arm,
    Leaf="1 has the highest predicted uplift.",
    Condition="The leaf's customers, as SQL on the source's columns.",
    Description="The same in words, to follow 'customers with'.",
    Caveat=shared.caveat, **shared.group
)) }}
