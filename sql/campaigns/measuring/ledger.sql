{# Whether the transactions can measure a window. `sales` has the refunds too, and `purchases` does not. #}
{% from "lib/lists.sql" import rows_of %}

{% macro within(window) %}day between {{ window.first_day | literal }} and {{ window.last_day | literal }}{% endmacro %}

{# The last day that is wholly loaded: more than a few stray rows follow it, or it is about as full as the same weekday
   has been, allowing two standard errors. A day that is followed by next to nothing may be the one on which the export ran. #}
{% macro last_whole_day(purchases, end) %}
{% set days_compared, share_of_a_day, share_of_its_like = 28, 0.5, 0.8 %}
with daily as (select day, count(*) as volume from {{ purchases }} where day <= {{ end | literal }} group by day),
compared as (
    select day, sum(volume) over (order by day desc) - volume as later, volume,
        sum(volume) over (order by day range between {{ days_compared }} preceding and 1 preceding) / {{ days_compared }} as usual,
        median(volume) over (partition by dayofweek(day) order by day range between {{ days_compared }} preceding and 1 preceding) as alike
    from daily
)
select max(day) from compared
where usual > 0 and (later > {{ share_of_a_day }} * usual or volume + 2 * sqrt(volume) >= {{ share_of_its_like }} * coalesce(alike, usual))
    and volume + later > {{ share_of_a_day }} * usual
{% endmacro %}

{# The window's longest run of days with no purchase: its first day, its last, and its length, which may be 0. #}
{% macro longest_gap(purchases, window) %}
with marks as (
    select day::date as day from {{ purchases }} where {{ within(window) }}
    union select {{ window.first_day | literal }} - 1 union select {{ window.last_day | literal }} + 1
),
gaps as (select lag(day) over (order by day) + 1 as since, day - 1 as through from marks)
select since, through, through - since + 1 as days from gaps where since is not null order by days desc, since limit 1
{% endmacro %}

{# The days on which every different row is there a multiple of the same number of times. #}
{% macro repeated_days(purchases, window) %}
{% set fewest_rows = 20 %}
with counted as (
    select day, count(*) as times, min(count(*)) over (partition by day) as least_times
    from {{ purchases }} where {{ within(window) }} group by day, customer_id, category, amount
)
select day from counted group by day
having min(times) > 1 and bool_and(times % least_times = 0) and count(*) >= {{ fewest_rows }}
order by day
{% endmacro %}

{# The buyers in the window's `last_days` who had bought before it, and how many as many days before it lead one to
   expect: the same share or, since a rush of new customers is no fault, the same number. #}
{% macro returning(purchases, window, last_days) %}
{% set earlier = "%s - %d" % (window.first_day | literal, window.days) %}
with customers as (
    select min(day) as first_day, bool_or({{ window.last_day | literal }} - day < {{ last_days }}) as is_buyer,
        bool_or({{ window.first_day | literal }} - day between 1 and {{ last_days }}) as was_buyer
    from {{ purchases }} where day <= {{ window.last_day | literal }} group by customer_id
)
select count(*) filter (is_buyer and first_day < {{ window.first_day | literal }}),
    coalesce(least(count(*) filter (is_buyer), count(*) filter (was_buyer)) * avg((first_day < {{ earlier }})::integer) filter (was_buyer), 0)
from customers
{% endmacro %}

{# The window's purchases that have an amount, and how many would at the share of those before it. #}
{% macro priced(purchases, window) %}
select count(amount) filter ({{ within(window) }}),
    coalesce(count(*) filter ({{ within(window) }}) * avg((amount is not null)::integer) filter (day < {{ window.first_day | literal }}), 0)
from {{ purchases }}
{% endmacro %}

{# How many customers a list has, and how many of them have ever bought. #}
{% macro members_found(name, purchases) %}
select count(*), count(*) filter (customer_id in (select customer_id from {{ purchases }}))
from {{ rows_of("list_members", name) }} where is_first
{% endmacro %}

{# The list's categories that nobody bought in its days, though many did in as many days before, or nobody ever has.
   Each comes with its share of the list. #}
{% macro vanished(name, window, categories, purchases, many) %}
with listed as (
    select category, count(*) / sum(count(*)) over () as share
    from (
        select unnest(case when category is null then {{ categories | literal }}::varchar[] else [category] end) as category
        from (select distinct category from {{ rows_of("list_members", name) }})
    )
    group by category
),
sold as (
    select category, count(*) filter ({{ within(window) }}) as now,
        count(*) filter ({{ window.first_day | literal }} - day between 1 and {{ window.days }}) as before
    from {{ purchases }} group by category
)
select category, share from listed left join sold using (category) where now is null or now = 0 and before >= {{ many }} order by category
{% endmacro %}
