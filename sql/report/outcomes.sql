-- Every outcome of the experiments that have more than one, the modelled one first.
select Experiment, Arm, effects.Outcome, TreatedMean, ControlMean, Effect, Low, High, AdjustedEffect, AdjustedLow, AdjustedHigh
from OutcomeEffects effects join UpliftVerdicts verdicts using (Experiment, Arm)
qualify count(*) over (partition by Experiment, Arm) > 1
order by Experiment, effects.Outcome = verdicts.Outcome desc, effects.Outcome, Arm
