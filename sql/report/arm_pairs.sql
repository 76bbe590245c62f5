-- Arm against arm, on the modelled outcome first. The higher need not be the better, as with unsubscribes.
select Experiment, Outcome, Arm as OneArm, OtherArm, Difference, Low, High,
    case when Doubt is not null or Low is null then 'cannot tell' when Low > 0 then Arm when High < 0 then OtherArm
        else 'too close to call' end as Higher
from ArmComparisons
order by Experiment, (Experiment, Outcome) in (select (Experiment, Outcome) from UpliftVerdicts) desc, Outcome, Arm, OtherArm
