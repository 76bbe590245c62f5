{% import "lib/findings.sql" as findings %}
{% import "lib/forecast.sql" as forecast %}
{% from "lib/balance.sql" import doubts %}
{% macro count(number) %}format('{:,}', {{ number }}){% endmacro %}
create or replace view ListResults as
with latest_looks as (
    select list, offer as looked_at, low as early_low, high as early_high from _liftdb.list_progress
    qualify day = max(day) over (partition by list)
),
results as (
    select r.*, l.* exclude (list, doubt), l.doubt as doubt_of_origin, d.doubt, early_low, early_high,
        count(*) over (partition by r.list) as arms,
        coalesce(conversions, holdout_conversions) is null as is_waiting,
        case when target = 'lapse' and outcome is null then 'lapses' else 'conversions' end as counted
    from _liftdb.list_results r
        join _liftdb.lists l using (list)
        left join {{ doubts() }} d using (list)
        left join latest_looks k on k.list = r.list and looked_at is not distinct from r.offer
),
notes as (
    select *, nullif(concat_ws(' ',
        doubt_of_origin,
        case when outcome is not null then 'A conversion here is ' || outcome || ', not a purchase.'
            when is_foreign then 'The lift scores know none of these customers, so their outcomes cannot be found.'
            when not is_waiting and hindrance is null then null
            when is_waiting and score_set is null then 'Its score set was dropped before the outcomes were in.'
            when hindrance is not null then 'It is not measured yet. ' || hindrance
            when sent is not null then 'The purchases through ' || last_day || ' are not in yet.'
            else 'The ' || every || '''s outcomes are not in yet.' end,
        case when outcome is not null and held_out > 0 and holdout_conversions = 0
            then 'Nobody in the holdout converted. If they had no way to, as with a click, then the effect is only the '
                || 'response rate, and not what the contact added.' end,
        case when counted = 'lapses'
            then 'This list counts lapses, which are customers who stopped buying, so a contact that works has a '
                || 'negative effect.' end,
        case when outcome is null and unscored > 0
            then 'There is no forecast, because the list has a category that the set did not score for '
                || {{ count("unscored") }} || ' of the contacted customers.' end,
        case when is_late and outcome is null and kind != 'record'
            then 'The purchases of its days were already in when this list was made, so they cannot show the effect '
                || 'of a contact that came afterwards.' end,
        case when held_out = 0
            then 'Nobody was held out, so there is no one to compare with, and the effect cannot be measured.' end,
        case when muddied > 0
            then 'Another list contacted ' || {{ count("muddied") }} || ' of its held-out customers in the same days.'
        end,
        case when contacted_twice > 0
            then 'Another list also reached ' || {{ count("contacted_twice") }} || ' of its contacted customers.' end,
        case when muddied + contacted_twice > 0 and held_out > 0 and doubt is null
            then 'You can still trust the result: it is what this list added on top of the other.' end,
        case when erased > 0
            then {{ count("erased") }} || ' of its customers, ' || {{ count("erased_held_out") }}
                || ' of them held out, have been erased. Any result measured since then leaves them out, so it may be '
                || 'too high or too low.' end,
        case when listed_twice > 0
            then {{ count("listed_twice") }} || ' customers are on it under more than one id, and are left out of its '
                || 'results.' end,
        case when net_effect not between revenue_low and revenue_high
                or revenue_effect != net_effect
                    and sign(revenue_low) + sign(revenue_high) != sign(net_low) + sign(net_high)
            then printf('Refunds change the picture. After them, the extra revenue is %.2f a customer', net_effect)
                || printf(' (95%% interval %.2f to %.2f).', net_low, net_high) end,
        case when planned_days is not null
            then 'It was planned for ' || planned_days || ' days, and was shortened to a day that was already loaded. '
                || 'If you stopped there because the result looked good, the result is less certain than it seems.' end
    ), '') as note
    from results
)
select list as List, date_trunc('month', period)::date as Month, contacted as Contacted, held_out as HeldOut,
    expected as ExpectedConversions, conversions as ActualConversions, holdout_conversions as HoldoutConversions,
    {{ lib.ratio("conversions", "contacted") }} as ContactedRate,
    {{ lib.ratio("holdout_conversions", "held_out") }} as HoldoutRate,
    effect as Effect, low as Low, high as High, p_value as PValue, detectable as DetectableEffect, muddied as Overlap,
    note as Note, query as Query, seed as Seed, created_at as CreatedAt, period as Period, score_set as ScoreSet,
    at_least as AtLeast,
    {{ forecast.verdict("conversions", "at_least", "conversions < at_worst", "at_least") }} as Verdict,
    expected_spend as ExpectedSpend, least_spend as AtLeastSpend, spend as ActualSpend,
    offer as Arm, sent as Sent, (last_day - sent + 1)::integer as Days, coalesce(outcome, 'purchases') as MeasuredBy,
    adjusted_effect as AdjustedEffect, adjusted_low as AdjustedLow, adjusted_high as AdjustedHigh,
    revenue_effect as RevenueEffect, revenue_low as RevenueLow, revenue_high as RevenueHigh,
    doubt as Doubt, cost as Cost, profit as Profit, profit_low as ProfitLow, profit_high as ProfitHigh,
    case when doubt is not null then 'in doubt'
        when held_out = 0 or is_waiting and (is_foreign or score_set is null) then 'cannot be measured'
        when is_waiting and hindrance is not null then 'not measured yet'
        when is_waiting then {{ findings.standing("early_low", "early_high", "target") }}
        else coalesce(
            {{ findings.of_effect("counted", "effect", "p_value", "arms", "adjusted_low", "adjusted_high") }},
            'cannot be measured'
        ) end as Finding,
    case when doubt is null then {{ findings.of_revenue("revenue_low", "revenue_high") }} end as RevenueFinding,
    case when doubt is null then {{ findings.of_profit("profit_low", "profit_high") }} end as ProfitFinding,
    counted as Counted, net_effect * contacted as NetRevenue, margin as Margin, discounts as Discounts,
    profit + coalesce(cost, 0) + coalesce(discounts, 0) as GrossProfit
from notes;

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
    "Profit": "The one profit to quote: GrossProfit, less Cost and Discounts.",
    "ProfitLow": "The low end of its 95% interval.",
    "ProfitHigh": "The high end of its 95% interval.",
    "Finding": "What the list did. Once measured: raised conversions, lowered conversions (or lapses), the same after "
        ~ "the word perhaps, or no clear effect. While it runs: ahead, behind, or too early to call. Otherwise: in "
        ~ "doubt, not measured yet, or cannot be measured.",
    "RevenueFinding": "raised revenue, lowered revenue, or no clear effect. NULL if it is in doubt or not measured.",
    "ProfitFinding": "made money, lost money, or no clear gain or loss. NULL if it is in doubt or has no Profit.",
    "Counted": "What the list's effect is on: conversions, or lapses.",
    "NetRevenue": "The revenue that the contact added in all, on all categories and net of refunds.",
    "Margin": "The share of revenue that you keep, as given with --margin.",
    "Discounts": "The discounts that a plan's contacted customers used, in all.",
    "GrossProfit": "Margin times NetRevenue. In a plan with no Margin, it is the extra conversions, each at its "
        ~ "offer's Value.",
}) }}
