{# The plans, and the choice among them. A plan is known by its `policy` and `plan_arm`, '' if it has none. #}
{% import "lib/profit.sql" as profit %}
{% import "uplift/offers.sql" as offering %}

{# One plan clearly beats another at the one-sided 5% level: this share of a 95% margin. #}
{% set CLEARLY = 1.645 / 1.96 %}
{% set ONE_ERROR = 1 / 1.96 %}

{# One row for each simple plan that sends something: how many it contacts, and what share of the population that is. #}
{% macro simple(terms, population) %}
with counted as (
    select *, {{ profit.contacts(terms.budget | literal, "cost") }} as paid_for from {{ offering.costs(terms) }}
)
select case when paid_for < {{ [population, 1] | max }} then 'Random' else 'Everyone' end as policy, offer as plan_arm, offer, cost,
    least(paid_for, {{ population }})::bigint as contacts, least(paid_for / {{ [population, 1] | max }}, 1) as share
from counted
{% endmacro %}

{# The `simple` plans and the `targeted` one for the customers of `offers`, as the valuer reads them. #}
{% macro candidates(offers, simple, targeted) %}
select policy, plan_arm, customer, offer, share from {{ offers }} join {{ simple }} using (offer)
union all
select 'Targeted', '', customer, offer, 1 from {{ targeted }}
{% endmacro %}

{# What a variance must allow for: over the held-out rows for the targeted plan, and over all rows for a simple one. #}
{% macro allowances(tried, is_clustered) %}
select true as is_targeted, * from ({{ profit.allowances("(from %s where held_out)" % tried, is_clustered) }})
union all
select false, * from ({{ profit.allowances(tried, is_clustered) }})
{% endmacro %}

{# Every plan with its `earnings` per customer and its `margin`, from the valuer's rows. One that `sends` nothing earns 0. #}
{% macro figures(valued, allowances, sends) %}
with named as (
    select policy, plan_arm, sum(contacts) as contacts from {{ sends }} group by all
    union all
    select 'No contact', '', 0
    union all
    select 'Targeted', '', 0 where not exists (from {{ sends }} where policy = 'Targeted')
)
select policy, plan_arm, contacts > 0 as sends_any, case when sends_any then coalesce(earnings, 0) else 0 end as earnings,
    case when not sends_any then 0 when variance is not null then {{ profit.margin("variance", "least_variance") }} end as margin
from named left join {{ valued }} using (policy, plan_arm) join {{ allowances }} on is_targeted = (policy = 'Targeted')
{% endmacro %}

{% macro best_simple(figures) -%}
(from {{ figures }} where policy <> 'Targeted' order by earnings desc, plan_arm limit 1)
{%- endmacro %}

{# Each plan less the best simple one. That is a plan too, with shares below 0. #}
{% macro contrasts(candidates, figures) %}
from {{ candidates }}
union all
select figures.policy, figures.plan_arm, customer, offer, -share
from {{ figures }} as figures, (from {{ candidates }} semi join {{ best_simple(figures) }} using (policy, plan_arm))
{% endmacro %}

{# The `figures`, with whether each is recommended and what is taken off it for that. `gaps` are the valued contrasts.

   Targeting must lead the best simple plan over all rows. If `effects_differ`, that is enough. If only the customers'
   worth or the budget gives it a reason (`may_pay_anyway`), it must lead by a standard error, and in its figure too. #}
{% macro choose(figures, gaps, allowances, effects_differ, may_pay_anyway, has_doubt) %}
with gaps as (
    select policy, plan_arm, earnings as gap, {{ profit.margin("variance", "least_variance") }} as gap_margin
    from {{ gaps }} join {{ allowances }} on is_targeted = (policy = 'Targeted')
),
compared as (
    select plans.*, plans.policy = best.policy and plans.plan_arm = best.plan_arm as is_best_simple,
        plans.policy = 'Targeted' and plans.sends_any and coalesce(
            {{ effects_differ | literal }} and gap > 0
            or {{ may_pay_anyway | literal }} and gap > {{ ONE_ERROR }} * gap_margin and plans.earnings > best.earnings,
            false) as targeting_wins,
        coalesce(gap > {{ CLEARLY }} * gap_margin, false) as leads_clearly,
        plans.policy <> 'Targeted' and (is_best_simple or coalesce(-gap < {{ CLEARLY }} * gap_margin, true)) as is_near_best
    from {{ figures }} as plans left join gaps using (policy, plan_arm), {{ best_simple(figures) }} as best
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

{% macro recommended(plans) %}
select policy, plan_arm from {{ plans }} where recommended
{% endmacro %}
