-- One row per list and drawn arm. Lists whose outcomes are in come first, the newest at the top.
select List, Arm, coalesce(Arm, 'Contacted') as Who, List || coalesce(': ' || Arm, '') as Name,
    case when Sent is not null then Days || ' days from ' || Sent
        when Every = 'week' then 'week of ' || r.Period
        when Every = 'quarter' then year(r.Period) || '-Q' || quarter(r.Period)
        else strftime(r.Month, '%Y-%m') end as Month,
    Finding, Contacted, HeldOut, ExpectedConversions, ActualConversions, HoldoutConversions,
    {{ lib.ratio("ExpectedConversions", "Contacted") }} as ExpectedRate, ContactedRate, HoldoutRate,
    Effect * Contacted as Extra, Low * Contacted as ExtraLow, High * Contacted as ExtraHigh,
    RevenueEffect * Contacted as Revenue, RevenueLow * Contacted as RevenueLow, RevenueHigh * Contacted as RevenueHigh,
    Profit, row_number() over (partition by List order by Arm desc) = 1 as IsLastArm,
    case when Doubt is not null then 'In doubt: the two groups cannot be compared' end as Proviso
from (  -- A list in doubt shows no effect at all.
    select * replace (
        {%- for name in ["Effect", "Low", "High", "RevenueEffect", "RevenueLow", "RevenueHigh", "Profit"] %}
        case when Doubt is null then {{ name }} end as {{ name }}{{ "," if not loop.last }}
        {%- endfor %}
    ) from ListResults
) r left join ScoreSets using (ScoreSet)
order by max(ActualConversions) over (partition by List) is null, coalesce(Sent, r.Period) desc, List, Arm
