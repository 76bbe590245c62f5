{% import "lib/forecast.sql" as forecast %}
{% from "lib/balance.sql" import doubts %}
create or replace view ListResults as
select list as List, date_trunc('month', period)::date as Month, r.contacted as Contacted, held_out as HeldOut,
    expected as ExpectedConversions, conversions as ActualConversions, holdout_conversions as HoldoutConversions,
    {{ lib.ratio("conversions", "r.contacted") }} as ContactedRate, {{ lib.ratio("holdout_conversions", "held_out") }} as HoldoutRate,
    r.effect as Effect, r.low as Low, r.high as High, p_value as PValue, detectable as DetectableEffect, muddied as Overlap,
    nullif(concat_ws(' ', l.doubt,
        case when outcome is not null then 'A conversion here is ' || outcome || ', not a purchase.'
            when is_foreign then 'The lift scores know none of these customers, so their outcomes cannot be found.'
            when coalesce(conversions, holdout_conversions) is null and score_set is null then 'Its score set was dropped before the outcomes were in.'
            when hindrance is not null then 'It is not measured yet. ' || hindrance
            when coalesce(conversions, holdout_conversions) is null and sent is not null
                then 'The purchases through ' || last_day || ' are not in yet.'
            when coalesce(conversions, holdout_conversions) is null then 'The ' || every || '''s outcomes are not in yet.' end,
        case when outcome is not null and held_out > 0 and holdout_conversions = 0
            then 'Nobody in the holdout has it. If they could not, Effect is only the response rate, and not what the contact added.' end,
        case when outcome is null and target = 'lapse' then 'A conversion here is a lapse, so a contact that works has a negative Effect.' end,
        case when outcome is null and unscored > 0 then unscored || ' contacted customers have a row that the set did not score, so there is no forecast.' end,
        case when is_late and outcome is null and kind != 'record' then 'The ' || case when sent is null then every else 'window' end || '''s purchases were already in when this list was made, so they show no later contact.' end,
        case when held_out = 0 then 'With no holdout, the effect cannot be measured.' end,
        case when muddied > 0 then 'Overlapping lists muddy the holdout: ' || muddied || ' of its customers were contacted through another list.' end,
        case when contacted_twice > 0 then contacted_twice || ' contacted customers were also contacted through an overlapping list.' end,
        case when erased > 0 then erased || ' of its customers, ' || erased_held_out
            || ' of them held out, have been erased. Whatever was measured since leaves them out, and may lean one way.' end,
        case when listed_twice > 0
            then listed_twice || ' customers are on it under more than one id, and are left out of its results.' end,
        case when net_effect not between revenue_low and revenue_high
                or revenue_effect != net_effect and (sign(revenue_low) + sign(revenue_high)) != (sign(net_low) + sign(net_high))
            then printf('Refunds change the picture: net of them, RevenueEffect is %.2f (95%% interval %.2f to %.2f).', net_effect, net_low, net_high) end,
        case when planned_days is not null then 'It was planned for ' || planned_days
            || ' days, and shortened to a day that was already loaded. If an early look chose that day, the intervals are too narrow.' end
    ), '') as Note,
    l.query as Query, l.seed as Seed, l.created_at as CreatedAt, period as Period, score_set as ScoreSet,
    at_least as AtLeast, {{ forecast.verdict("conversions", "at_least", "conversions < at_worst", "at_least") }} as Verdict,
    expected_spend as ExpectedSpend, least_spend as AtLeastSpend, spend as ActualSpend,
    offer as Arm, sent as Sent, (last_day - sent + 1)::integer as Days, coalesce(outcome, 'purchases') as MeasuredBy,
    adjusted_effect as AdjustedEffect, adjusted_low as AdjustedLow, adjusted_high as AdjustedHigh,
    revenue_effect as RevenueEffect, revenue_low as RevenueLow, revenue_high as RevenueHigh,
    d.doubt as Doubt, cost as Cost, profit as Profit, profit_low as ProfitLow, profit_high as ProfitHigh
from _liftdb.list_results r join _liftdb.lists l using (list) left join {{ doubts() }} d using (list);

{{ lib.comments("ListResults", "One row per list or, with --arm, per arm beside the whole holdout. A customer counts once, and converts by buying a category they were listed for.", {
    "List": "The list's name.",
    "Month": "The first day of the month in which Period starts.",
    "Contacted": "The customers in the exported file.",
    "HeldOut": "The customers in the holdout.",
    "ExpectedConversions": "How many of the contacted were expected to convert. NULL unless all their rows were scored.",
    "ActualConversions": "How many of them did.",
    "HoldoutConversions": "How many of the holdout did.",
    "ContactedRate": "ActualConversions over Contacted.",
    "HoldoutRate": "HoldoutConversions over HeldOut.",
    "Effect": "What the contact added: ContactedRate minus HoldoutRate.",
    "Low": "The low end of its 95% interval.",
    "High": "The high end of its 95% interval.",
    "PValue": "Two-sided, against no effect.",
    "DetectableEffect": "The smallest effect that arms of this size would find four times in five.",
    "Overlap": "The held-out customers whom another list contacted in the same days.",
    "Note": "What to know before trusting Effect.",
    "Query": "The query that chose the members.",
    "Seed": "The seed of the holdout.",
    "CreatedAt": "When the list was made, in UTC.",
    "Period": "The first day of the week, month or quarter that the scores were for.",
    "ScoreSet": "The score set whose outcomes measure the list. NULL once that set is dropped.",
    "AtLeast": "The ActualConversions to count on: reached nine times in ten, if the contact does no harm.",
    "Verdict": "Whether they were reached: kept, within noise, broken, or too little data.",
    "ExpectedSpend": "For a list of a spend set: what the contacted were expected to spend.",
    "AtLeastSpend": "The spend to count on.",
    "ActualSpend": "What they spent.",
    "Arm": "The offer, for a list that was split with --arm.",
    "Sent": "The first day whose purchases count. NULL means that the whole Period counts.",
    "Days": "How many days count, from Sent.",
    "MeasuredBy": "purchases, or the outcome that was read with --from.",
    "AdjustedEffect": "The same effect, less the luck of the draw that the members' scores reveal.",
    "AdjustedLow": "The low end of its 95% interval.",
    "AdjustedHigh": "The high end of its 95% interval.",
    "RevenueEffect": "What the contact added to each contacted customer's spend, on all categories.",
    "RevenueLow": "The low end of its 95% interval.",
    "RevenueHigh": "The high end of its 95% interval.",
    "Doubt": "Why the holdout is no fair comparison. If this is set, rely on none of the list's effects.",
    "Cost": "What the contacts cost in all, by --cost or a plan's offers.",
    "Profit": "--margin times the revenue that the contact added, net of refunds, less Cost and a plan's discounts.",
    "ProfitLow": "The low end of its 95% interval.",
    "ProfitHigh": "The high end of its 95% interval.",
}) }}
