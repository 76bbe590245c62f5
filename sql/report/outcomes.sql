-- Every outcome of the experiments that have more than one, the modelled one first.
{% from "lib/report.sql" import number_format %}
select Experiment, Arm, effects.Outcome, TreatedMean, ControlMean, Effect, Low, High, AdjustedEffect, AdjustedLow, AdjustedHigh,
    {{ number_format }} as NumberFormat
from OutcomeEffects effects join (select Experiment, Arm, Outcome from UpliftVerdicts) verdicts using (Experiment, Arm)
where Doubt is null
qualify count(*) over (partition by Experiment, Arm) > 1
order by Experiment, effects.Outcome = verdicts.Outcome desc, effects.Outcome, Arm
