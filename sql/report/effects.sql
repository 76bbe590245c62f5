{% from "lib/report.sql" import number_format %}
select Experiment, Arm, Treated, Control, TreatedMean, ControlMean, Effect, Low, High, PValue,
    {{ number_format }} as NumberFormat
from ExperimentEffects join (select Experiment, Arm, IsAmount from UpliftVerdicts) using (Experiment, Arm)
where Doubt is null
order by Experiment, Arm
