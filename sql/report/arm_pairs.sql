-- Arm against arm, on the modelled outcome first. The higher need not be the better, as with unsubscribes.
{% from "lib/report.sql" import number_format %}
select Experiment, Outcome, Arm as OneArm, OtherArm, Difference, Low, High,
    Finding,
    {{ number_format }} as NumberFormat
from ArmComparisons join (select Experiment, Arm, Outcome, IsAmount from OutcomeEffects) using (Experiment, Arm, Outcome)
where Doubt is null
order by Experiment, (Experiment, Outcome) in (select (Experiment, Outcome) from UpliftVerdicts) desc, Outcome, Arm, OtherArm
