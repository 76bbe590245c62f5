{% from "lib/report.sql" import period_label %}
-- What a reader can choose. The default is first: in the last month checked, what needs attention or promised most.
select {{ period_label("Period") }} as Month, Market, CategoryCode,
    case when Verdict = 'broken' then 'This category broke a promise in this month.'
        when CurveBasis <> 'ok' then 'In this month, this category promises only the average rate: ' || CurveBasis || '.'
    end as Caution
from ScoreHealth left join (
    select Period, Market, CategoryCode, max(MinLiftScore) as Promised from LiftChecks group by Period, Market, CategoryCode
) using (Period, Market, CategoryCode)
order by Verdict = 'not checked yet', Period desc, Verdict = 'broken' desc, Retrain desc, Promised desc nulls last,
    CurveBasis = 'ok' desc, Customers desc, Market, CategoryCode
