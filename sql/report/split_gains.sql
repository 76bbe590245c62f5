{% from "lib/report.sql" import model_label -%}
-- Every model's gain on each split, on one scale.
select Experiment, Arm, {{ model_label }} as Model, Chosen, Split, Fraction, GainPerCustomer,
    Fraction * arg_max(GainPerCustomer, Fraction) over (partition by Experiment, Arm, Model, Split) as RandomGain
from GainBySplit join UpliftModels using (Experiment, Arm, Model)
where GainPerCustomer is not null
order by Experiment, Arm, Chosen desc, Model, Split, Fraction
