{% import "lib/forecast.sql" as forecast %}
{% set s = '"whole rows of scores (select *)"' %}{# DuckDB's error for a missing column quotes this alias. #}
{% set named %}case when regexp_matches(tbl, '(?i)^\W*(select|from|with)\s')
        then error('list_forecast takes the name of a table or view, not a query. Write: with leads as (select * from CustomerScores ...) from list_forecast(''leads'')')
        else tbl end{% endset %}
create or replace macro list_forecast(tbl, grp := 'all', outcome := null) as table
with _rows as (
    select grp as cohort, outcome::double as actual, {{ s }}.CustomerId as customer, {{ s }}.CategoryCode as category,
        -- In CustomerScores, Period may be a column of the customer table, of any type.
        [{{ s }}.Month, try_cast({{ s }}.Period as date)] as period, {{ s }}.BaseRate as base_rate,
        {{ s }}.ExpectedOutcome as expected, {{ s }}.ExpectedOutcome = {{ s }}.Probability as is_count,
        {{ s }}.OwnSpread as own, {{ s }}.CategorySpread as shared, {{ s }}.ShopSpread as everywhere
    from (from query_table({{ named }})) as {{ s }}  -- DuckDB 1.1.3 drops an alias on query_table itself.
),
{{ forecast.steps() }},
_lifts as (
    select cohort, case when count(base_rate) = count(*) then {{ lib.ratio("sum(expected)", "sum(base_rate)") }} end as lift,
        {{ lib.ratio("sum(expected) * sum(expected)", "sum(own * own + expected * expected)") }} as events,
        count(expected) > count(distinct (customer, category, period)) filter (expected is not null) as has_repeats,
        -- An amount can equal its Probability by luck, but then it has not the spread of a count.
        bool_or(not is_count) and bool_or(is_count and expected > 0.001 and abs(own * own - expected * (1 - expected)) < 1e-6) as is_mixed
    from _rows group by cohort
),
_judged as (
    select _forecasts.*, lift, case when is_count then at_least else events end as events, count(*) over () as cohorts,
        {{ lib.ratio("3 * (1 - relative * relative / 9 - cbrt((actual + is_count::integer / 2) / nullif(expected, 0)))", "relative") }} as shortfall
    from _forecasts left join _lifts on _lifts.cohort is not distinct from _forecasts.cohort
    where case
        when is_mixed then error('These rows mix spend with counts of customers. Forecast each score set apart, or tell them apart with grp.')
        when has_repeats then error('A customer is listed twice for one category and period, and would count twice. Look for a join or a union that repeats rows, or for rows of two score sets.')
        else true end
)
select cohort as Cohort, people::bigint as Customers, expected as Expected, at_least as AtLeast, low as Low, high as High,
    lift as ExpectedLift, actual as Actual,
    {{ forecast.verdict("actual", "at_least", forecast.is_far_short("shortfall", "cohorts"), "events") }} as Verdict
from _judged
order by cohort;

comment on macro table list_forecast is
    'One row per cohort of rows from CustomerScores or ScoreHistory: how many will convert, or how much they will spend.';
