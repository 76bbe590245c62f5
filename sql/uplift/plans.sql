{# Value the plans in one way, and choose among them. A plan is known by its `policy` and `plan_arm`, '' if it has none.

   A plan earns what its arms would earn at random, which every row can tell, plus what it gains by picking customers,
   which only rows that had no say in the model can tell. A simple plan has no second part. #}
{% import "lib/profit.sql" as profit %}

{# One plan clearly beats another at the one-sided 5% level: this share of a 95% margin. #}
{% set CLEARLY = 1.645 / 1.96 %}

{# The simpler plan stands unless targeting leads it by one standard error. Its own luck in being the best is a further bar. #}
{% set ONE_ERROR = 1 / 1.96 %}

{# What each row and arm adds to a plan's profit per customer, to its noise, and to the least noise of a sparse one.
   The gain from picking is measured on held-out rows for the figure, and again on all rows for the choice. #}
{% macro parts(name, tried, ranked, terms, population) %}
with {{ profit.earned(tried, apart=false) }},
picked as (
    select customer, arm, true as is_picked
    from {{ ranked }}, (select fraction from _liftdb.uplift_policies where experiment = {{ name | literal }} and chosen)
    where reached <= round(fraction * everyone)
),
counted as (
    select *, count(*) over arms as people, profit - avg(profit) over arms as distance,
        value * sqrt(spread * pooling * people) as least_distance, coalesce(is_picked, false)::integer as gets_it
    from _earned left join picked using (customer, arm)
    window arms as (partition by arm)
),
simple as (
    select *, least({{ profit.contacts(terms.budget | literal, "cost") }} / {{ [population, 1] | max }}, 1) as share from counted
),
targeted as (
    select *, avg(gets_it) filter (counts) over arms as share,
        counts::integer * (gets_it - share) / count(*) filter (counts) over arms as lean
    from (select *, held_out or not for_figure as counts from counted, (values (true), (false)) as uses(for_figure))
    window arms as (partition by arm, for_figure)
),
weighted as (
    select case when share = 1 then 'Everyone' else 'Random' end as policy, arm as plan_arm, true as for_figure, 0 as lean, * from simple
    union all by name
    select 'Targeted' as policy, '' as plan_arm, * from targeted
)
select policy, plan_arm, for_figure, customer, arm, unit, (share / people + lean) * profit as earning,
    share / people * distance + lean * profit as noise, (share / people + lean) * least_distance as least_noise
from weighted
{% endmacro %}

{# A query of each plan's `earnings` per customer and its `margin`. #}
{% macro totals(parts) -%}
with _offers as (
    select policy, plan_arm, unit, sum(earning) as earning, sum(noise) as noise, sum(least_noise) as least_noise
    from {{ parts }} group by policy, plan_arm, unit, customer, arm
),
_units as (
    select policy, plan_arm, sum(earning) as earning, sum(noise) as noise, sum(least_noise * least_noise) as least_square
    from _offers group by policy, plan_arm, unit
),
_plans as (  -- The last digits of a sum depend on the threads.
    select policy, plan_arm, printf('%.10g', sum(earning))::double as earnings, sum(noise * noise) as variance,
        sum(least_square) as least_variance
    from _units group by policy, plan_arm
)
select policy, plan_arm, earnings, {{ profit.margin("variance", "least_variance") }} as margin
from _plans join allowances on (policy = 'Targeted') = of_held_out
{%- endmacro %}

{# One row per plan, with its profit per customer, whether it is recommended, and what is taken off it for that. #}
{% macro choose(parts, tried, targeted, is_clustered, has_doubt) %}
with allowances as materialized (
    select true as of_held_out, * from ({{ profit.allowances("(from %s where held_out)" % tried, is_clustered) }})
    union all
    select false, * from ({{ profit.allowances(tried, is_clustered) }})
),
plans as materialized (
    select policy, plan_arm, case when is_empty then 0 else earnings end as earnings, case when is_empty then 0 else margin end as margin
    from (
        select *, policy = 'Targeted' and not (select coalesce(bool_or(contact), true) from {{ targeted }}) as is_empty
        from ({{ totals("(from %s where for_figure)" % parts) }})
    )
    union all
    select 'No contact', '', 0, 0
),
best_simple as materialized (
    from plans where policy <> 'Targeted' order by earnings desc, plan_arm limit 1
),
contrasts as (
    select policy, plan_arm, customer, arm, unit, earning, noise, least_noise
    from {{ parts }} where for_figure <> (policy = 'Targeted')
    union all
    select plans.policy, plans.plan_arm, customer, arm, unit, -earning, -noise, -least_noise
    from plans, (from {{ parts }} semi join best_simple using (policy, plan_arm))
),
gaps as (  -- Each plan less the best simple one, on the same rows.
    select policy, plan_arm, earnings as gap, margin as gap_margin from ({{ totals("contrasts") }})
),
compared as (
    select plans.*, best.earnings as best_earnings, plans.policy = best.policy and plans.plan_arm = best.plan_arm as is_best_simple,
        plans.policy = 'Targeted' and plans.earnings > best_earnings
            and coalesce(gap > {{ ONE_ERROR }} * gap_margin, false) as targeting_wins,
        coalesce(gap > {{ CLEARLY }} * gap_margin, false) as leads_clearly,
        plans.policy <> 'Targeted' and (is_best_simple or coalesce(-gap < {{ CLEARLY }} * gap_margin, true)) as is_near_best
    from plans left join gaps using (policy, plan_arm), best_simple as best
),
chosen as (
    select *, case when {{ has_doubt | literal }} then policy = 'No contact'
        when bool_or(targeting_wins) over () then targeting_wins else is_best_simple end as recommended
    from compared
)
select policy, plan_arm, earnings, margin, recommended, is_best_simple, is_near_best, leads_clearly,
    -- The best of near equals is partly the luckiest. It gets their mean, but no less than the next best.
    case when recommended and is_best_simple and policy <> 'No contact' then earnings - greatest(
        avg(earnings) filter (is_near_best) over (), max(earnings) filter (is_near_best and not is_best_simple) over ())
    else 0 end as allowance
from chosen
{% endmacro %}
