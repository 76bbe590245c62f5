{# What each offer of a plan did. The held out keep their offers, so each offer has a holdout of its own. #}

{# One row per member with an outcome. What they `earned` is after the discount and the cost, if they were contacted. #}
{% macro rows(members, offers) %}
select dense_rank() over (order by m.list, m.arm) as cohort, m.list, m.arm as offer, m.held_out, m.converted,
    case when l.outcome is null then m.expected end as chance,
    o.value * case when not o.is_amount then m.converted when l.outcome is null then m.spend end
        - case when m.held_out then 0 else m.discount * m.converted + m.cost end as earned
from {{ members }} m join {{ offers }} o on o.list = m.list and o.offer = m.arm left join _liftdb.lists l on l.list = m.list
where m.converted is not null
{% endmacro %}

{# The members' log-odds without the offer, pooled to two decimals, with both arms' rates. #}
{% macro chances(rows) %}
{% set chance = "least(greatest(chance, 1e-6), 1 - 1e-6)" %}
with rates as (
    select cohort, avg(converted) filter (not held_out) as rate1, avg(converted) filter (held_out) as rate0 from {{ rows }} group by cohort
)
select cohort, rate1, rate0, round(ln({{ chance }} / (1 - {{ chance }})), 2) as odds, count(*) as people
from {{ rows }} join rates using (cohort)
where chance is not null and rate0 > 0 and rate0 < 1 and rate1 < 1
group by all
{% endmacro %}

{# The shift of the log-odds at which their mean chance is the holdout's rate, by Newton's method in steps of 2 at most. #}
{% macro shifts(chances, steps) %}
{% set chance = "(1 / (1 + exp(-odds - shift)))" %}
with recursive found as (
    select distinct cohort, 0 as step, 0::double as shift from {{ chances }}
    union all
    select cohort, step + 1,
        shift + least(greatest(sum(people * (rate0 - {{ chance }})) / sum(people * {{ chance }} * (1 - {{ chance }})), -2), 2)
    from found join {{ chances }} using (cohort) where step < {{ steps }}
    group by cohort, step, shift
)
select cohort, shift from found where step = {{ steps }}
{% endmacro %}

{# The power, 1 + Increase, at which the mean of (1 - p0) ** power is the contacted's share of non-buyers. The log of that
   mean is convex, so Newton's method climbs to it from 0. #}
{% macro increases(chances, shifts, steps) %}
{% set staying = "people * exp(-power * hazard)" %}
with recursive hazards as (
    select cohort, rate1, people, ln(1 + exp(odds + shift)) as hazard from {{ chances }} join {{ shifts }} using (cohort)
),
found as (
    select distinct cohort, 0 as step, 0::double as power from hazards
    union all
    select cohort, step + 1,
        power + ln(sum({{ staying }}) / sum(people * (1 - rate1))) * sum({{ staying }}) / sum({{ staying }} * hazard)
    from found join hazards using (cohort) where step < {{ steps }}
    group by cohort, step, power
)
select cohort, round(power - 1, 9) as increase from found where step = {{ steps }}
{% endmacro %}

{% macro figures(rows, increases) %}
with measures as (
    {% for column in ["converted", "earned"] -%}
    select cohort::varchar || ' {{ column }}' as measure, held_out, {{ column }}::double as value from {{ rows }}
    {{ "union all" if not loop.last }}
    {% endfor %}
),
tested as materialized (from experiment_effect('measures', not held_out, value, grp := measure))
select list, offer, e.Effect as effect, e.Low as low, e.High as high, increase,
    g.Effect * g.Treated as gain, g.Low * g.Treated as gain_low, g.High * g.Treated as gain_high
from (select distinct cohort, list, offer from {{ rows }}) o
    left join {{ increases }} i on i.cohort = o.cohort
    left join tested e on e.Cohort = o.cohort || ' converted'
    left join tested g on g.Cohort = o.cohort || ' earned'
{% endmacro %}

{% macro save(name, found) %}
{% set columns = ["effect", "low", "high", "increase", "gain", "gain_low", "gain_high"] %}
update _liftdb.plan_offers set {{ columns | join(" = null, ") }} = null where list = {{ name | literal }};
update _liftdb.plan_offers o set {% for column in columns %}{{ column }} = f.{{ column }}{{ ", " if not loop.last }}{% endfor %}
from {{ found }} f where o.list = f.list and o.offer = f.offer;
{% endmacro %}
