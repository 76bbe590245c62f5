{# What lists did. The arms were drawn by customer, so a customer counts once. #}

{# Record which members of a period's lists converted: by buying any category that they were listed for. #}
{% macro take_outcomes(score_set, period, outcomes) %}
{% set this, target = period.first_day | literal, score_set.target %}
update _liftdb.list_members m
set converted = case when exists (
    from {{ outcomes }} o
    where o.outcome = {{ target.if_bought }} and o.customer_id = m.customer_id and o.category = coalesce(m.category, o.category)
) then {{ target.if_bought }} else {{ target.if_not_bought }} end
{%- if target.is_amount %},
    spend = (select coalesce(sum(o.spend), 0) from {{ outcomes }} o where o.customer_id = m.customer_id and o.category = coalesce(m.category, o.category))
{%- endif %}
where list in (
    select list from _liftdb.lists
    where score_set = {{ score_set.name | literal }} and period = {{ this }} and every = '{{ period.every }}' and not is_foreign
) and exists (
    from {{ score_set.tables }}.segments s where s.period = {{ this }} and s.is_checked and s.category = coalesce(m.category, s.category)
)
{% endmacro %}

{# One row per customer of each list that overlaps the period, with how many other lists contacted them meanwhile. #}
{% macro customers(period) %}
with renewed as (
    from _liftdb.lists where period <= {{ period.last_day | literal }} and last_day >= {{ period.first_day | literal }}
),
listed as (
    select list, period, last_day, customer_id, bool_or(held_out) as held_out, max(converted) as converted, sum(spend) as spend,
        1 - list_aggregate(list(1 - expected order by category), 'product') as expected
    from _liftdb.list_members join renewed using (list)
    group by list, period, last_day, customer_id
),
contacts as (
    select distinct list, period, last_day, customer_id from _liftdb.list_members join _liftdb.lists using (list)
    where not held_out and period <= (select max(last_day) from renewed) and last_day >= (select min(period) from renewed)
)
select l.*, exists (
    from contacts c
    where c.customer_id = l.customer_id and c.list != l.list and c.period <= l.last_day and c.last_day >= l.period
) as is_contacted_elsewhere
from listed l
{% endmacro %}

{% macro save(customers, period) %}
{% set z80 = 0.8416 %}
delete from _liftdb.list_results where list in (
    select list from _liftdb.lists where period <= {{ period.last_day | literal }} and last_day >= {{ period.first_day | literal }}
);
insert into _liftdb.list_results by name
with counts as (
    select list, count(*) filter (not c.held_out) as contacted, count(*) filter (c.held_out) as held_out,
        round(sum(c.expected) filter (not c.held_out), 4) as expected, round(coalesce(avg(c.expected), 0.5), 9) as rate,
        sum(converted) filter (not c.held_out) as conversions, sum(converted) filter (c.held_out) as holdout_conversions,
        round(sum(c.spend) filter (not c.held_out), 2) as spend,
        count(*) filter (c.held_out and is_contacted_elsewhere) as muddied,
        count(*) filter (not c.held_out and is_contacted_elsewhere) as contacted_twice
    from {{ customers }} c
    group by list
)
select counts.* exclude (rate), e.Effect as effect, e.Low as low, e.High as high, e.PValue as p_value,
    -- The effect that a two-sided test at 5% finds four times in five.
    ({{ lib.z95 }} + {{ z80 }}) * sqrt(rate * (1 - rate) * ({{ lib.ratio("1", "contacted") }} + {{ lib.ratio("1", "held_out") }})) as detectable
from counts left join experiment_effect('{{ customers }}', not held_out, converted, grp := list) e on e.Cohort = list;
{% endmacro %}
