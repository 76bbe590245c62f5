{% from "lib/report.sql" import number_format %}
select Experiment, Arm, Leaf, Condition,
    case when Condition = 'true' then 'Everyone' else coalesce(Description, Condition) end as Who,
    Treated + Control as Customers, PredictedUplift, ActualUplift, Low, High, {{ number_format }} as NumberFormat
from UpliftTree join UpliftVerdicts using (Experiment, Arm)
order by Experiment, Arm, Leaf
