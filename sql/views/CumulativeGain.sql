{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view CumulativeGain as
select experiment as Experiment, arm as Arm, model as Model, score as Score, customers as Customers,
    fraction as Fraction, gain as Gain, low as Low, high as High, normalized_gain as NormalizedGain, qini as Qini,
    caveat as Caveat
from _liftdb.uplift_gains left join {{ uplift.caveats }} using (experiment)
where held_out;

{{ lib.comments("CumulativeGain",
    "One row per experiment, arm, model and point of the held-out gain curve, thinned to at most 200 points.",
    dict(shared.model, Caveat=shared.caveat, **shared.gain)) }}
