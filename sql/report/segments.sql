-- What a reader can choose. The default is first: in the last month checked, what needs attention or promised most.
select strftime(Month, '%Y-%m') as Month, Market, CategoryCode,
    case when Verdict = 'broken' then 'This category broke a promise in this month.'
        when CurveBasis <> 'ok' then 'In this month, this category promises only the average rate: ' || CurveBasis || '.'
    end as Caution
from ScoreHealth left join (
    select Month, Market, CategoryCode, max(MinLiftScore) as Promised from LiftChecks group by Month, Market, CategoryCode
) using (Month, Market, CategoryCode)
order by Verdict = 'not checked yet', Month desc, Verdict = 'broken' desc, Retrain desc, Promised desc nulls last,
    CurveBasis = 'ok' desc, Customers desc, Market, CategoryCode
