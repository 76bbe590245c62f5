{#- The `plans` as totals for the population, with what each sends to how many. -#}
{% import "lib/profit.sql" as profit -%}
with picked as (  -- The targeted plan's contacts: the scored customers' or, with none scored, the held-out rows' scaled.
    select arm, count(*) as contacts from {{ targeted }} where contact group by arm
    union all
    select arm, round(count(*) / any_value(everyone) * {{ population }})
    from {{ ranked }}, (select fraction from _liftdb.uplift_policies where experiment = {{ name | literal }} and chosen)
    where held_out and reached <= round(fraction * everyone) and not exists (from {{ targeted }})
    group by arm
),
sends as (
    select '' as plan_arm, 'Targeted' as policy, arm, contacts::bigint as contacts, cost
    from picked join _liftdb.uplift_terms using (arm) where experiment = {{ name | literal }}
    union all
    select plan_arm, policy, arm, least({{ profit.contacts("budget", "cost") }}, {{ population }})::bigint, cost
    from {{ plans }} join _liftdb.uplift_terms on arm = plan_arm where experiment = {{ name | literal }}
),
sized as (
    select plan_arm, policy, sum(contacts) as contacts, sum(contacts * cost) as cost,
        case when count(*) = 1 then any_value(arm) end as arm,
        list({'arm': arm, 'contacts': contacts} order by arm) as sends
    from sends group by plan_arm, policy
)
select * replace (coalesce(contacts, 0) as contacts, coalesce(cost, 0) as cost, allowance * {{ population }} as allowance),
    (earnings - plans.allowance) * {{ population }} as profit, profit - margin * {{ population }} as low,
    (earnings + margin) * {{ population }} as high
from {{ plans }} as plans left join sized using (policy, plan_arm)
