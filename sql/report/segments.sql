{% from "lib/report.sql" import is_excluded, labels, shown_rows %}
-- What a reader can choose. The default is first: in the last period judged, what needs attention or promised most.
select Month, Market, CategoryCode, {{ labels(shown) }},
    Month || case when {{ is_excluded(shown) }} then ' (excluded)' else '' end as MonthLabel,
    case when Market = 'all' then 'All markets' else Market end as MarketLabel,
    case when {{ is_excluded(shown) }} then 'This {{ shown.every }} was excluded, so its promises count as neither kept nor broken.'
        when Verdict = 'broken' then 'This category broke a promise in this {{ shown.every }}.'
        when CurveBasis <> 'ok' then 'In this {{ shown.every }}, this category promises only the average rate: ' || CurveBasis || '.'
    end as Caution
from {{ shown_rows("ScoreHealth", shown, shown.detail_since) }} left join (
    select Period, Market, CategoryCode, max(MinLiftScore) as Promised from LiftChecks group by Period, Market, CategoryCode
) using (Period, Market, CategoryCode)
order by Verdict = 'not checked yet', {{ is_excluded(shown) }}, Period desc, Verdict = 'broken' desc, Retrain desc,
    Promised desc nulls last, CurveBasis = 'ok' desc, Customers desc, Market, CategoryCode
