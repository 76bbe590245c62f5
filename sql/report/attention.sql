{% from "lib/report.sql" import needs_attention, period_label %}
-- The segments whose check in a period calls for action, each with its worst broken promise.
select Period, {{ period_label("Period", shown) }} as Month, Market, CategoryCode, Verdict, Auc, MinLiftScore, LiftFloor, ActualLift
from ScoreHealth left join (
    select Period, Market, CategoryCode, MinLiftScore, LiftFloor, ActualLift
    from LiftChecks where Verdict = 'broken' and IsDistinct
    qualify row_number() over (partition by Period, Market, CategoryCode order by ActualHigh / LiftFloor, MinLiftScore) = 1
) using (Period, Market, CategoryCode)
where {{ needs_attention(shown) }}
order by Verdict = 'broken' desc, Conversions desc, Market, CategoryCode
