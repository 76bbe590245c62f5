{% import "lib/forecast.sql" as forecast %}
{% set false_alarm_chance = 0.02 %}{# All the cohorts share it, however many there are. #}
create or replace macro list_forecast(tbl, grp := 'all', outcome := null) as table
with _rows as (
    select grp as cohort, outcome::double as actual, [Month, try_cast(Period as date)] as period, CategoryCode as category,
        ExpectedOutcome as expected, OwnSpread as own, CategorySpread as shared, ShopSpread as everywhere,
        ExpectedOutcome = Probability as is_count, BaseRate as base_rate
    from query_table(tbl)
),
{{ forecast.steps() }},
_lifts as (
    select cohort, {{ lib.ratio("sum(expected)", "sum(base_rate)") }} as lift,
        {{ lib.ratio("sum(expected) * sum(expected)", "sum(own * own + expected * expected)") }} as events
    from _rows where base_rate is not null group by cohort
),
_judged as (
    select _forecasts.*, lift, case when is_count then at_least else events end as events, count(*) over () as cohorts,
        {{ lib.ratio("3 * (1 - relative * relative / 9 - cbrt((actual + is_count::integer / 2) / nullif(expected, 0)))", "relative") }} as shortfall
    from _forecasts left join _lifts on _lifts.cohort is not distinct from _forecasts.cohort
)
select cohort as Cohort, people::bigint as Customers, expected as Expected, at_least as AtLeast, low as Low, high as High,
    lift as ExpectedLift, actual as Actual,
    {{ forecast.verdict("actual", "at_least", lib.normal_tail("shortfall") ~ " * cohorts < " ~ false_alarm_chance, "events") }} as Verdict
from _judged
order by cohort;

comment on macro table list_forecast is
    'One row per cohort of rows from CustomerScores or ScoreHistory: how many will convert, or how much they will spend.';
