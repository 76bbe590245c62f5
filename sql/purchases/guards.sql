{# Signs that a span's purchases are not what they should be. #}
{% from "purchases/calendar.sql" import within %}
{% from "lib/merges.sql" import as_read %}

{# The span's purchases that have an amount, and how many would at the share of those before it. Then the days whose
   typical amount (the geometric mean) is further than `far`, in logs, from that of each of the last few weeks before
   the span, if those days hold at least a `few` purchases, and a tenth of the span's; and how far they are. #}
{% macro amounts(days, span, far, few) %}
{% set first_day, weeks_compared, least_share = span.first_day | literal, 13, 0.1 %}
with before as (from {{ days }} where day < {{ first_day }}),
weeks as (
    select sum(log_amounts) / 1000 / sum(priced) as typical, sum(priced) as priced
    from before where priced > 0
    group by ({{ first_day }} - day - 1) // 7
    order by max(day) desc limit {{ weeks_compared }}
),
usual as (
    select min(typical) as lowest, max(typical) as highest, median(typical) as middle from weeks
    having sum(priced) >= {{ few }}
),
inside as (
    select day, purchases, priced, log_amounts / 1000 / nullif(priced, 0) - middle as distance,
        middle + distance not between lowest - {{ far | literal }} and highest + {{ far | literal }} as is_odd
    from {{ days }} left join usual on true where {{ within(span) }}
)
select coalesce(sum(priced), 0),
    coalesce(sum(purchases) * (select {{ lib.ratio("sum(priced)", "sum(purchases)") }} from before), 0),
    case when sum(priced) filter (is_odd) >= greatest({{ few }}, {{ least_share }} * sum(priced))
        then list(day) filter (is_odd) end,
    exp(median(distance) filter (is_odd))
from inside
{% endmacro %}

{# How many different purchases of each day are there how many times. They add up across parts. #}
{% macro times(purchases, span) %}
select day, times, count(*) as purchases
from (
    select day, count(*) as times from {{ purchases }} where {{ within(span) }}
    group by day, customer, category_number, amount
)
group by day, times
{% endmacro %}

{# The days on which every different row is there a multiple of the same number of times. #}
{% macro repeated_days(times) %}
{% set fewest_rows = 20 %}
select day from (select *, min(times) over (partition by day) as least_times from {{ times }})
group by day
having min(times) > 1 and bool_and(times % least_times = 0) and sum(purchases) >= {{ fewest_rows }}
order by day
{% endmacro %}

{# For each of the `lengths`, the buyers in so many of the span's last days and those in as many days before the span,
   and how many of each had bought before their own span. They add up across parts. #}
{% macro buyers(purchases, span, lengths) %}
{% set first_day, last_day = span.first_day | literal, span.last_day | literal %}
with customers as (
    select min(day) as first_day, max(day) as last_day, max(case when day < {{ first_day }} then day end) as last_before
    from {{ purchases }} where day <= {{ last_day }}
    group by customer
),
judged as (
    select first_day, days, {{ last_day }} - last_day < days as is_buyer,
        {{ first_day }} - last_before <= days as was_buyer
    from customers, (select distinct unnest({{ lengths | literal }}) as days)
    where last_day >= {{ first_day }} - {{ span.days }}
)
select days, count(*) filter (is_buyer) as buyers, count(*) filter (is_buyer and first_day < {{ first_day }}) as known,
    count(*) filter (was_buyer) as earlier_buyers,
    count(*) filter (was_buyer and first_day < {{ first_day }} - {{ span.days }}) as earlier_known
from judged
group by days
{% endmacro %}

{# The buyers who had bought before the span, and how many the earlier days lead one to expect: the same share or,
   since a rush of new customers is no fault, the same number. #}
{% macro returning(counts) %}
select days, sum(known),
    coalesce(least(sum(buyers), sum(earlier_buyers)) * {{ lib.ratio("sum(earlier_known)", "sum(earlier_buyers)") }}, 0)
from {{ counts }}
group by days
order by days desc
{% endmacro %}

{% macro every_buyer(purchases) %}
select distinct customer from {{ purchases }}
{% endmacro %}

{# How many members a list has, and how many of them are among the buyers. #}
{% macro found(members, buyers) %}
select count(*), count(*) filter (customer in (from {{ buyers }})) from {{ as_read(members) }} where is_first
{% endmacro %}

{# Each category that anyone ever bought, and whether it still sells: it has a purchase in the span, or had too few in
   as many days before for their absence to mean anything. #}
{% macro sold(purchases, codes, span, many) %}
select category, now > 0 or before < {{ many }}
from (
    select category_number, sum(({{ within(span) }})::integer) as now,
        sum(({{ span.first_day | literal }} - day between 1 and {{ span.days }})::integer) as before
    from {{ purchases }} group by category_number
) join {{ codes }} using (category_number)
{% endmacro %}
