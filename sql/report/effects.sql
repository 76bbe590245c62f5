select Experiment, Arm, Treated, Control, TreatedMean, ControlMean, Effect, Low, High, PValue
from ExperimentEffects
order by Experiment, Arm
