-- The segments whose last check calls for action, each with its worst broken promise.
select strftime(Month, '%Y-%m') as Month, Market, CategoryCode, Verdict, Auc, MinLiftScore, LiftFloor, ActualLift
from ScoreHealth left join (
    select Month, Market, CategoryCode, MinLiftScore, LiftFloor, ActualLift
    from LiftChecks where Verdict = 'broken' and IsDistinct
    qualify row_number() over (partition by Month, Market, CategoryCode order by ActualHigh / LiftFloor, MinLiftScore) = 1
) using (Month, Market, CategoryCode)
where Month = (select CheckedThrough from Status) and (Verdict = 'broken' or Retrain)
order by Verdict = 'broken' desc, Conversions desc, Market, CategoryCode
