{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view UpliftHistogram as
select experiment as Experiment, arm as Arm, low as Low, high as High, customers as Customers,
    caveat as Caveat
from _liftdb.uplift_histogram left join {{ uplift.caveats }} using (experiment);

{{ lib.comments("UpliftHistogram",
    "One row per experiment, arm and non-empty bin of the chosen model's predictions for held-out rows.", dict(shared.arm,
    Low="The predicted uplift at which the bin starts.",
    High="Where it ends. There are 40 bins of equal width.",
    Customers="How many rows fall in it.",
    Caveat=shared.caveat,
)) }}
