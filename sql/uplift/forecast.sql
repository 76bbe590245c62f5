{# Plans for scored customers who are unlike the experiment's. What was measured there does not hold for them. #}

{# A gap counts if it is beyond chance, a fair share of the figure, and a standard error of the surest plan's profit. #}
{% set ERRORS, SHARE, OF_A_MARGIN = 4, 0.1, 0.5 %}

{# Left alone, they may differ from control by this share of its mean. A list's top scorers and all customers differ by more. #}
{% set BASELINE_SHARE = 0.25 %}

{# Whether the model that scores expects more or less of them: left alone, of a contact's worth, or of its profit where it pays. #}
{% macro is_unlike(name, tried, scored, plans) %}
with offers as (
    select false as is_scored, offer, value * scoring_uplift as worth, cost from {{ tried }}
    union all
    select true, offer, value * uplift, cost from {{ scored }} where is_allowed
),
figures as (
    select is_scored, offer, kind, avg(figure) as mean, avg(abs(figure)) as size, var_pop(figure) as spread, count(*) as people
    from (select *, unnest(['worth', 'profit']) as kind, unnest([worth, greatest(worth - cost, 0)]) as figure from offers)
    group by is_scored, offer, kind
),
gaps as (
    select abs(now.mean - before.mean) > greatest(
        {{ ERRORS }} * sqrt(greatest(before.spread, now.spread) * (1 / before.people + 1 / now.people)),
        {{ SHARE }} * before.size,
        {{ OF_A_MARGIN }} * (select min(margin) from {{ plans }} where margin > 0)) as counts
    from figures as now join figures as before using (offer, kind)
    where now.is_scored and not before.is_scored
    union all
    select abs(avg(baseline) - control_mean) > greatest(
        {{ ERRORS }} * stddev_pop(baseline) / sqrt(count(*)), {{ BASELINE_SHARE }} * abs(control_mean), (high - low) / 2)
    from {{ scored }} join _liftdb.uplift_arms on arm = offer
    where experiment = {{ name | literal }} and is_allowed
    group by arm, control_mean, low, high
)
select coalesce(bool_or(counts), false) from gaps
{% endmacro %}

{# The measured `plans`, with the `predicted` profits in place of theirs. Targeting still needs its evidence. #}
{% macro plans(plans, predicted, has_doubt) %}
with valued as (
    select policy, plan_arm, coalesce(predicted.earnings, 0) as earnings, policy <> 'Targeted' or recommended as is_open
    from {{ plans }} left join {{ predicted }} as predicted using (policy, plan_arm)
)
select policy, plan_arm, earnings, case when policy = 'No contact' then 0::double end as margin,
    case when {{ has_doubt | literal }} then policy = 'No contact'
        else row_number() over (order by is_open desc, earnings desc, policy = 'Targeted', plan_arm) = 1 end as recommended,
    row_number() over (order by policy = 'Targeted', earnings desc, plan_arm) = 1 as is_best_simple,
    is_best_simple as is_near_best, false as leads_clearly, 0::double as allowance
from valued
{% endmacro %}
