{# Set published values against what the customers went on to spend, a month at a time. #}
{% from "value/histories.sql" import total, whole_amount %}
{% import "lib/values.sql" as values %}

{# A sum of doubles would depend on their order, but not as far as the digits that a float keeps. #}
{% macro squares(amounts) %}sum(({{ amounts }} / 1e4) * ({{ amounts }} / 1e4))::float::double{% endmacro %}

{# The months with sales that were never counted, or were counted from other sales. The stamp is that of
   `Calendar.stamp`. #}
{% macro due(tables, days, merges) %}
select distinct first_day, last_day, sum(d.stamp)::bigint + {{ merges }} as new_stamp
from (select distinct first_day, last_day, stamp from {{ tables }}.value_months) m
    join {{ days }} d on day between first_day and last_day
group by first_day, last_day, m.stamp
having m.stamp is distinct from new_stamp
order by first_day, last_day
{% endmacro %}

{% macro numbered(months) -%}
(values {% for first_day, last_day, stamp in months -%}
    ({{ loop.index }}, {{ first_day | literal }}, {{ last_day | literal }}, {{ stamp }}){{ ", " if not loop.last }}
{%- endfor %}) due(span, first_day, last_day, new_stamp)
{%- endmacro %}

{# One row per customer and month in which they spent. A weekly set's months overlap. #}
{% macro spent(sales, months) %}
select customer, span, sum({{ whole_amount }}) as spent
from {{ sales }} join (
    select span, first_day + unnest(range(last_day - first_day + 1))::integer as day from {{ numbered(months) }}
) using (day)
where day between {{ months[0][0] | literal }} and {{ months | map(attribute=1) | max | literal }}
group by customer, span
{% endmacro %}

{# Expected is summed anew each month, so that a customer who was erased leaves both sides alike. #}
{% macro save(score_set, months, spent) %}
update {{ score_set.tables }}.value_months stored
set stamp = new_stamp, customers = found.customers, expected = stored.share * found.value,
    actual = coalesce(found.actual, 0), squares = coalesce(found.squares, 0), turnover = coalesce(found.turnover, 0)
from (
    with due as (
        select distinct period, month, span, new_stamp
        from {{ score_set.tables }}.value_months join {{ numbered(months) }} using (first_day, last_day)
        where stamp is distinct from new_stamp
    ),
    valued as not materialized (
        from {{ values.stored(score_set) }}
        where period between {{ months[0][0] | literal }} - interval 1 year and {{ months[-1][0] | literal }}
    ),
    tenths as (
        select period, tenth, count(*) as customers, round(sum(expected_spend), 4) as value
        from valued semi join due using (period) group by period, tenth
    ),
    actuals as (
        select period, month, tenth, {{ total("spent") }} as actual, {{ total("abs(spent)") }} as turnover,
            {{ squares("spent") }} as squares
        from valued join {{ spent }} using (customer) join due using (period, span)
        group by period, month, tenth
    )
    from due join tenths using (period) left join actuals using (period, month, tenth)
) found
where stored.period = found.period and stored.month = found.month and stored.tenth = found.tenth
{% endmacro %}

{% macro uncount(tables, period) %}
update {{ tables }}.value_months set stamp = null, expected = null, actual = null, squares = null, turnover = null
where stamp is not null
    and first_day <= {{ period.last_day | literal }} and {{ period.first_day | literal }} <= last_day
{% endmacro %}

{# One row per period of the last year whose values are checked, oldest first. `check` and the report both read it. #}
{% macro by_period() %}
select Period, max(Months) as Months, count(*) filter (Verdict = 'too high') as TooHigh,
    count(*) filter (Verdict = 'too low') as TooLow, sum(Expected) as Expected, sum(Actual) as Actual
from ValueChecks where Months > 0
group by Period
qualify Period > max(Period) over () - interval 1 year
order by Period
{% endmacro %}
