{# Which days and periods are whole. `days` has one row per day, with its number of purchases. #}
{% from "lib/reading.sql" import period_of %}

{% macro within(span) %}day between {{ span.first_day | literal }} and {{ span.last_day | literal }}{% endmacro %}

{# One row per month with purchases so far. A run of months that is cut off from the rest, and holds next to none of
   the purchases, is taken for mistyped dates. #}
{% macro months(days, today) %}
{% set stray_share = 0.01 %}
with months as (
    select date_trunc('month', day)::date as month, sum(purchases) as volume
    from {{ days }} where purchases > 0 and day <= {{ today | literal }}
    group by month
),
runs as (select *, 12 * year(month) + month(month) - row_number() over (order by month) as run from months)
select month, sum(volume) over (partition by run) < {{ stray_share }} * sum(volume) over () as is_stray
from runs
order by month
{% endmacro %}

{# The days with purchases that have come, less the mistyped ones. #}
{% macro history(days, today, stray_months) %}
from {{ days }}
where purchases > 0 and day <= {{ today | literal }}
    and not list_contains({{ stray_months | literal }}::date[], date_trunc('month', day)::date)
{% endmacro %}

{% macro coming(days, today) %}
select sum(sales), max(day) from {{ days }} where day > {{ today | literal }} and sales > 0
{% endmacro %}

{# One row per period with purchases. One that has ended is whole if the feed goes on after it with more than a few
   stray rows, or if the quiet days at its end are no more than this feed has lately had, as when a shop closes at
   weekends. Lately is the last half year, or the last dozen days with a purchase if those reach further back. #}
{% macro periods(days, every_day, setup, today) %}
{% set usual_quantile, longest_usual_gap, going_on_share = 0.95, 31, 0.05 %}
{% set recent_days, fewest_gaps = 183, 12 %}
with gaps as (
    select day - lag(day) over (order by day) as gap
    from {{ days }}
    qualify max(day) over () - day < {{ recent_days }} or row_number() over (order by day desc) <= {{ fewest_gaps }}
),
feed as (
    select least(coalesce(quantile_disc(gap, {{ usual_quantile }}), 1), {{ longest_usual_gap }}) as usual_gap from gaps
),
periods as (
    select {{ period_of("day", setup) }} as period, (period + interval 1 {{ setup.every }})::date as next_period,
        sum(purchases)::bigint as volume, min(day) as first_day, max(day) as final_day
    from {{ days }} group by all
),
stamps as (
    select {{ period_of("day", setup) }} as period, sum(stamp)::bigint as stamp from {{ every_day }} group by all
)
select period, volume, first_day, final_day,
    next_period <= {{ today | literal }} and (
        next_period - final_day <= usual_gap
        or sum(volume) over (order by period desc) - volume > {{ going_on_share }} * volume
    ) as is_whole,
    stamp
from periods join stamps using (period) cross join feed
order by period
{% endmacro %}

{# The last day that is wholly loaded: more than a few stray rows follow it, or it is about as full as the same weekday
   has been, allowing two standard errors. A day that is followed by next to nothing may be the one on which the
   export ran. #}
{% macro last_whole_day(days) %}
{% set days_compared, share_of_a_day, share_of_its_like = 28, 0.5, 0.8 %}
{% set lately = "order by day range between %d preceding and 1 preceding" % days_compared %}
with compared as (
    select day, purchases, sum(purchases) over (order by day desc) - purchases as later,
        sum(purchases) over ({{ lately }}) / {{ days_compared }} as usual,
        median(purchases) over (partition by dayofweek(day) {{ lately }}) as alike
    from {{ days }}
)
select max(day) from compared
where usual > 0 and purchases + later > {{ share_of_a_day }} * usual and (
    later > {{ share_of_a_day }} * usual
    or purchases + 2 * sqrt(purchases) >= {{ share_of_its_like }} * coalesce(alike, usual)
)
{% endmacro %}

{% macro stamp(days, span) %}
select coalesce(sum(stamp), 0)::bigint from {{ days }} where {{ within(span) }}
{% endmacro %}

{# The span's longest run of days with no purchase: its first day and its length, which may be 0. #}
{% macro longest_gap(days, span) %}
with marks as (
    select day from {{ days }} where {{ within(span) }}
    union select {{ span.first_day | literal }} - 1
    union select {{ span.last_day | literal }} + 1
),
gaps as (select lag(day) over (order by day) + 1 as since, day - since as days from marks)
from gaps where since is not null order by days desc, since limit 1
{% endmacro %}

{# The first day and the length of each run of days with no purchase that is out of the ordinary. At the pace of the
   three months before it, it would have had `many`, and no earlier run, such as last year's holidays, was three
   quarters as long. #}
{% macro unusual_gaps(days, many) %}
{% set days_before, as_long = 91, 0.75 %}
with gaps as (
    select day + 1 as since, lead(day) over (order by day) - since as days,
        sum(purchases) over lately / (day - min(day) over lately + 1) as pace
    from {{ days }}
    window lately as (order by day range between {{ days_before }} preceding and current row)
)
select since, days from gaps
qualify pace * days >= {{ many }}
    and coalesce(max(days) over (order by since rows between unbounded preceding and 1 preceding), 0)
        < {{ as_long }} * days
order by since
{% endmacro %}
