{# The one way in which a plan is valued.

   `plans` has rows of (policy, plan_arm, customer, offer, share): the first two name a plan, and share is the
   customer's chance of getting the offer. `evidence` says what each offer earns from each customer.

   A plan earns what its offers would earn at random, which every row can tell, plus what it gains by picking customers,
   which the rows that are `judges` tell. A simple plan has no second part. #}
{% import "lib/profit.sql" as profit %}

{# Evidence from the experiment's rows. Beside each profit are its noise, and the least noise of a sparse outcome. #}
{% macro measured(tried) %}
with {{ profit.earned(tried, apart=false) }}
select customer, offer, unit, held_out, profit, profit - avg(profit) over of_offer as distance,
    value * sqrt(spread * pooling * count(*) over of_offer) as least_distance
from _earned
window of_offer as (partition by offer)
{% endmacro %}

{# Evidence from the model's predictions for the scored customers, whose noise is unknown. #}
{% macro predicted(scored) %}
select customer, offer, customer as unit, gain as profit, null::double as distance, null::double as least_distance
from {{ scored }} where is_allowed
{% endmacro %}

{# Each plan's `earnings` per customer, with its variance and its least variance. A plan that sends nothing has no row. #}
{% macro value(plans, evidence, judges="true") %}
with _shares as materialized (
    select policy, plan_arm, customer, offer, sum(share) as share from {{ plans }} group by all
),
_rows as (
    select policy, plan_arm, evidence.*, coalesce(share, 0) as share, {{ judges }} as is_judge
    from (select distinct policy, plan_arm, offer from _shares) join {{ evidence }} as evidence using (offer)
        left join _shares using (policy, plan_arm, customer, offer)
),
_offers as (
    select policy, plan_arm, offer, count(*) as people, count(*) filter (is_judge) as judges,
        avg(share) filter (is_judge) as mean_share
    from _rows group by all
),
_weighted as (  -- The second part is the covariance of share and profit.
    select *, mean_share / people as at_random, case when is_judge then (share - mean_share) / judges else 0 end as by_picking
    from _rows join _offers using (policy, plan_arm, offer)
),
_units as (
    select policy, plan_arm, sum((at_random + by_picking) * profit) as earning,
        sum(at_random * distance + by_picking * profit) as noise,
        sum(pow((at_random + by_picking) * least_distance, 2)) as least_square
    from _weighted group by policy, plan_arm, unit
)
-- The last digits of a sum depend on the threads.
select policy, plan_arm, printf('%.10g', round(sum(earning), 13))::double as earnings, sum(noise * noise) as variance,
    sum(least_square) as least_variance
from _units group by policy, plan_arm
{% endmacro %}
