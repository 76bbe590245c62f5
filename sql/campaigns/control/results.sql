{# A control group against everyone else, in revenue net of refunds. #}
{% from "lib/control.sql" import is_drawn %}

{% macro stored(group) %}
select through, sales from _liftdb.control_results where number = {{ group.number }}
{% endmacro %}

{% macro sales(sales, group, month) %}
select count(*) from {{ sales }} where day between {{ group.since | literal }} and {{ month.last_day | literal }}
{% endmacro %}

{# One row per customer: their spend while they counted, and in the year before. A new customer counts from the day
   after their first purchase, which no mailing to customers can have caused. #}
{% macro spends(sales, since, through) %}
{% set days_before = 365 %}
with entries as (
    select customer_id, greatest(min(day) + 1, {{ since | literal }}) as entry from {{ sales }} where is_purchase
    group by customer_id having entry <= {{ through | literal }}
)
select customer_id, entry > {{ since | literal }} as is_new,
    coalesce(sum(amount::decimal(38, 6)) filter (day between entry and {{ through | literal }}), 0)::double as spend,
    coalesce(sum(amount::decimal(38, 6)) filter (entry - day between 1 and {{ days_before }}), 0)::double as earlier
from {{ sales }} join entries using (customer_id)
group by customer_id, entry
{% endmacro %}

{# Each spend less what the earlier one foretold (CUPED). New customers have a line of their own. The lines are fitted
   to everyone, blind to the draw. #}
{% macro foretold(spends) %}
select *, avg(spend) over kind + coalesce(nullif(regr_slope(spend, earlier) over kind, 'nan'), 0) * (earlier - avg(earlier) over kind) as foretold
from {{ spends }} window kind as (partition by is_new)
{% endmacro %}

{% macro adjusted(spends, group) %}
select {{ is_drawn("customer_id", group) }} as held_out, round(spend - foretold, 6) as adjusted from ({{ foretold(spends) }})
{% endmacro %}

{% macro spread(spends) %}
select count(*), coalesce(avg(spend), 0), coalesce(var_samp(spend - foretold), 0) from ({{ foretold(spends) }})
{% endmacro %}

{# `largest_share` is the part of the effect's variance that a few customers make. #}
{% macro effect(adjusted) %}
{% set few = 5 %}
with parts as (
    select pow((adjusted - avg(adjusted) over arm) / count(*) over arm, 2) as part from {{ adjusted }} window arm as (partition by held_out)
)
select Treated as customers, Control as held_out, Effect as effect, Low as low, High as high,
    {{ lib.ratio("(select sum(part) from (from parts order by part desc limit %d))" % few, "(select sum(part) from parts)") }} as largest_share
from experiment_effect('{{ adjusted }}', not held_out, adjusted)
{% endmacro %}

{% macro save(group, month, sales, found) %}
delete from _liftdb.control_results where number = {{ group.number }} and through = {{ month.last_day | literal }};
insert into _liftdb.control_results by name
select {{ group.number }} as number, {{ month.last_day | literal }} as through, {{ sales }} as sales,
    (select erased from _liftdb.control_groups where number = {{ group.number }}) as erased, *
from {{ found }};
{% endmacro %}

{% macro note_hindrance(group, hindrance) %}
update _liftdb.control_groups set hindrance = {{ hindrance | literal }} where number = {{ group.number }}
{% endmacro %}

{% macro show() %}
from ControlResults order by Since, Through
{% endmacro %}
