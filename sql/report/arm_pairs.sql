-- Arm against arm, on the modelled outcome first. The higher need not be the better, as with unsubscribes.
{% from "lib/report.sql" import number_format %}
select Experiment, Outcome, Arm as OneArm, OtherArm, Difference, Low, High,
    case when Doubt is not null or Low is null then 'cannot tell' when Low > 0 then Arm when High < 0 then OtherArm
        else 'too close to call' end as Higher,
    {{ number_format }} as NumberFormat
from ArmComparisons join (select Experiment, Arm, Outcome, IsAmount from OutcomeEffects) using (Experiment, Arm, Outcome)
order by Experiment, (Experiment, Outcome) in (select (Experiment, Outcome) from UpliftVerdicts) desc, Outcome, Arm, OtherArm
