{# A control group against everyone else, in revenue net of refunds. #}
{% import "lib/adjustment.sql" as adjustment %}
{% from "lib/control.sql" import is_drawn %}
{% from "purchases/reading.sql" import is_purchase %}
{% set millionths = "(1e6 * amount)::bigint" %}{# Whole numbers add up alike in any order. #}

{% macro stored(group) %}
select through, stamp from _liftdb.control_results where number = {{ group.number }}
{% endmacro %}

{# One row per customer: the day from which they count, their spend in the year before it, and their draw. A new
   customer counts from the day after their first purchase, which no mailing to customers can have caused. #}
{% macro customers(sales, since, group) %}
{% set days_before = 365 %}
with entries as (
    select customer, greatest(min(day) + 1, {{ since | literal }}) as entry
    from {{ sales }} where {{ is_purchase }} group by customer
),
summed as (
    select customer, entry,
        coalesce(sum({{ millionths }}) filter (entry - day between 1 and {{ days_before }}), 0) / 1e6 as earlier
    from {{ sales }} join entries using (customer)
    group by customer, entry
)
select summed.*, entry > {{ since | literal }} as is_new, {{ is_drawn("customer_id", group) }} as held_out,
    customer_id in (
        select customer_id from _liftdb.merged_draws where is_drawn_twice and seed = {{ group.seed | literal }}
    ) as is_drawn_twice
from summed join _liftdb.customer_numbers using (customer)
{% endmacro %}

{# The sales that count. #}
{% macro counted(sales, customers, since) %}
select customer, day, {{ millionths }} as millionths
from {{ sales }} join {{ customers }} using (customer)
where day >= {{ since | literal }} and day >= entry
{% endmacro %}

{# Each customer's spend up to a day, and the same adjusted for their spend in the year before. New customers have a
   line of their own. A few large customers make revenue look sparse, and that is where the adjustment helps most. #}
{% macro adjusted(customers, counted, through) %}
with spends as materialized (
    select 'all' as cohort, is_new, held_out, (not held_out)::integer as side, earlier as covariate,
        coalesce(millionths, 0) / 1e6 as outcome
    from {{ customers }} left join (
        select customer, sum(millionths) as millionths
        from {{ counted }} where day <= {{ through | literal }} group by customer
    ) using (customer)
    where entry <= {{ through | literal }} and not is_drawn_twice
),
predicted as materialized ({{ adjustment.predicted_by_line("spends", keys="is_new") }})
select held_out, outcome as spend, round(response, 6) as adjusted
from ({{ adjustment.adjusted("predicted", even_if_sparse=true) }})
{% endmacro %}

{% macro spread(adjusted) %}
select count(*), coalesce(avg(spend), 0), coalesce(var_samp(adjusted), 0) from {{ adjusted }}
{% endmacro %}

{# `largest_share` is the part of the effect's variance that a few customers make. #}
{% macro effect(adjusted) %}
{% set few = 5 %}
with arms as (select held_out, avg(adjusted) as mean, count(*) as size from {{ adjusted }} group by held_out),
parts as (select pow((adjusted - mean) / size, 2) as part from {{ adjusted }} join arms using (held_out))
select Treated as customers, Control as held_out, Effect as effect, Low as low, High as high,
    {{ lib.ratio("(select sum(part) from (from parts order by part desc limit %d))" % few, "(select sum(part) from parts)") }} as largest_share
from experiment_effect('{{ adjusted }}', not held_out, adjusted)
{% endmacro %}

{% macro save(group, month, stamp, found, customers) %}
delete from _liftdb.control_results where number = {{ group.number }} and through = {{ month.last_day | literal }};
insert into _liftdb.control_results by name
select {{ group.number }} as number, {{ month.last_day | literal }} as through, {{ stamp }} as stamp,
    (select erased from _liftdb.control_groups where number = {{ group.number }}) as erased,
    (select count(*) from {{ customers }} where is_drawn_twice and entry <= {{ month.last_day | literal }})
        as drawn_twice,
    *
from {{ found }};
{% endmacro %}

{% macro note_hindrance(group, hindrance) %}
update _liftdb.control_groups set hindrance = {{ hindrance | literal }} where number = {{ group.number }}
{% endmacro %}

{% macro show() %}
from ControlResults order by Since, Through
{% endmacro %}
