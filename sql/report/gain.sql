select Experiment, Arm, Fraction, Gain, Low, High,
    Fraction * arg_max(Gain, Fraction) over (partition by Experiment, Arm) as RandomGain
from CumulativeGain semi join UpliftVerdicts using (Experiment, Arm, Model)
where Gain is not null
order by Experiment, Arm, Fraction
