select Experiment, Arm, strftime(Month, '%Y-%m') as Month, Bin, PredictedUplift, ActualUplift, Low, High, Verdict
from UpliftChecks
order by Experiment, Arm, Month, Bin
