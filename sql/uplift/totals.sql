{# The plans at the size of the population. #}

{# How many get each offer in each plan. A row of the `targeted` plan stands for `scale` customers. #}
{% macro sends(simple, targeted, scale) %}
select policy, plan_arm, offer, contacts, cost from {{ simple }}
union all
select 'Targeted', '', offer, round(count(*) * {{ scale | literal }})::bigint, any_value(cost) from {{ targeted }} group by offer
{% endmacro %}

{% macro totals(plans, sends, population) %}
with sized as (
    select plan_arm, policy, sum(contacts) as contacts, sum(contacts * cost) as cost,
        case when count(*) = 1 then any_value(offer) end as arm,
        list({'arm': offer, 'contacts': contacts} order by offer) as sends
    from {{ sends }} group by plan_arm, policy
)
select * replace (coalesce(contacts, 0) as contacts, coalesce(cost, 0) as cost, allowance * {{ population }} as allowance),
    (earnings - plans.allowance) * {{ population }} as profit, profit - margin * {{ population }} as low,
    (earnings + margin) * {{ population }} as high
from {{ plans }} as plans left join sized using (policy, plan_arm)
{% endmacro %}
