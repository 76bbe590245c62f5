{% import "lib/uplift.sql" as uplift -%}
{% import "lib/uplift_comments.sql" as shared -%}
create or replace view GainBySplit as
select experiment as Experiment, arm as Arm, model as Model,
    case when held_out then 'held-out' else 'training' end as Split, score as Score, customers as Customers,
    fraction as Fraction, gain as Gain, low as Low, high as High, normalized_gain as NormalizedGain, qini as Qini,
    gain * fraction / customers as GainPerCustomer,
    caveat as Caveat
from _liftdb.uplift_gains left join {{ uplift.caveats }} using (experiment);

{{ lib.comments("GainBySplit", "CumulativeGain, with the training rows' curve beside it to show overfitting.", dict(shared.model,
    Split="held-out or training. Only held-out rows say how good a model is.",
    GainPerCustomer="Gain over the number of rows in the split, which puts the splits on one scale.",
    Caveat=shared.caveat, **shared.gain
)) }}
