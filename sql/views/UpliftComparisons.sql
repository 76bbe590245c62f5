{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view UpliftComparisons as
select experiment as Experiment, arm as Arm, model as Model, other_model as OtherModel, difference as AutocDifference,
    low as Low, high as High, p_value as PValue,
    case when low > 0 then 'better' when high < 0 then 'worse' else 'no clear difference' end as Verdict,
    caveat as Caveat
from _liftdb.uplift_comparisons left join {{ uplift.caveats }} using (experiment);

{{ lib.comments("UpliftComparisons",
    "One row per experiment, arm and other model: a paired test against the chosen one, on held-out rows.", dict(shared.arm,
    Model="The chosen learner.",
    OtherModel="The learner that it is compared with.",
    AutocDifference="Model's Autoc minus OtherModel's.",
    Low="The lower end of the difference's 95% interval.",
    High="Its upper end.",
    PValue="The two-sided p-value of no difference.",
    Verdict="Whether Model ranks better or worse than OtherModel, or there is no clear difference.",
    Caveat=shared.caveat,
)) }}
