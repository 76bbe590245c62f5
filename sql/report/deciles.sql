-- The chosen model's deciles, beside what as many customers picked at random would gain.
select Experiment, Arm, Bin, Treated, Control, PredictedUplift, ActualUplift, Low, High, CumulativeGain,
    arg_max(CumulativeGain, Bin) over arm * sum(Treated + Control) over (arm order by Bin)
        / sum(Treated + Control) over arm as RandomGain
from DecileUplift semi join UpliftVerdicts using (Experiment, Arm, Model)
window arm as (partition by Experiment, Arm)
order by Experiment, Arm, Bin
