-- One row per list and drawn arm. Lists whose outcomes are in come first, the newest at the top.
-- An effect is clear if its test holds with the 5% level shared among the arms, and the adjusted interval agrees.
select List, Arm, coalesce(Arm, 'Contacted') as Who, List || coalesce(': ' || Arm, '') as Name,
    case when Sent is not null then Days || ' days from ' || Sent when Every = 'week' then 'week of ' || r.Period
        when Every = 'quarter' then year(r.Period) || '-Q' || quarter(r.Period) else strftime(r.Month, '%Y-%m') end as Month,
    case when Target = 'lapse' and MeasuredBy = 'purchases' then 'lapses' else 'conversions' end as Unit,
    Contacted, HeldOut, ExpectedConversions, AtLeast, ActualConversions, HoldoutConversions,
    ExpectedSpend, AtLeastSpend, ActualSpend,
    {{ lib.ratio("ExpectedConversions", "Contacted") }} as ExpectedRate, ContactedRate, HoldoutRate, Effect, Low, High, PValue,
    Effect * Contacted as Extra, Low * Contacted as ExtraLow, High * Contacted as ExtraHigh,
    AdjustedEffect * Contacted as Adjusted, AdjustedLow * Contacted as AdjustedLow, AdjustedHigh * Contacted as AdjustedHigh,
    case when Doubt is not null then 'doubt' when PValue >= 0.05 then 'unclear'
        when PValue * count(*) over (partition by List) >= 0.05 or 0 between r.AdjustedLow and r.AdjustedHigh then 'likely'
        when PValue is not null then 'clear' end as Finding,
    RevenueEffect, RevenueEffect * Contacted as Revenue, RevenueLow * Contacted as RevenueLow,
    RevenueHigh * Contacted as RevenueHigh,
    row_number() over (partition by List order by Arm desc) = 1 as IsLastArm,
    List in (select List from PlanOffers) as IsPlan, Sent is not null and HeldOut > 0 and Doubt is null as CanBeLookedAt,
    case when Doubt is not null then 'In doubt: the holdout is no fair comparison' end as Proviso,
    Cost, Profit, ProfitLow, ProfitHigh, Doubt, nullif(concat_ws(' ', Doubt, r.Note), '') as Note,
    case when Doubt is not null then 'in doubt' when r.Note is not null then 'yes' end as HasNote
from (  -- A list in doubt shows no effect at all.
    select * replace (
        {%- for name in ["Effect", "Low", "High", "AdjustedEffect", "AdjustedLow", "AdjustedHigh", "RevenueEffect", "RevenueLow",
            "RevenueHigh", "Profit", "ProfitLow", "ProfitHigh"] %}
        case when Doubt is null then {{ name }} end as {{ name }}{{ "," if not loop.last }}
        {%- endfor %}
    ) from ListResults
) r left join ScoreSets using (ScoreSet)
order by max(ActualConversions) over (partition by List) is null, coalesce(Sent, r.Period) desc, List, Arm
