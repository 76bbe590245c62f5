{# How well a ranking did. `steps` has a row per segment and position, 1 the best; customers in one row are tied. #}

{# AUC and top-100 lift per segment. A converter weighs as much as their outcome, and ties share theirs evenly. #}
{% macro quality(steps) %}
with pooled as (
    select market, category, position, sum(customers) as customers, sum(conversions)::double as conversions,
        sum(total)::double as total, sum(squares)::double as squares
    from {{ steps }} group by market, category, position
),
running as (
    select *, sum(customers) over above as reached, sum(total) over above as total_reached
    from pooled
    window above as (partition by market, category order by position)
)
select market, category, sum(customers)::bigint as customers, sum(conversions)::bigint as conversions, sum(total) as total,
    sum(total) / {{ lib.ratio("sum(squares)", "sum(total)") }} as events,
    {{ lib.ratio("sum((customers - conversions) * (2 * total_reached - total)) / 2", "sum(total) * sum(customers - conversions)") }} as auc,
    (coalesce(sum(total) filter (reached <= 100), 0)
        + coalesce(max(total * (100 - reached + customers) / customers) filter (reached > 100 and reached - customers < 100), 0))
        / least(100, sum(customers)) * {{ lib.ratio("sum(customers)", "sum(total)") }} as top_lift
from running
group by market, category
{% endmacro %}

{# The segments' AUCs, weighted by their conversions so that a tiny segment cannot decide. #}
{% macro mean_auc(steps) %}
select round(sum(auc * conversions) / sum(conversions), 9) from ({{ quality(steps) }}) where auc is not null
{% endmacro %}

{# The largest gap between two periods' distributions of the raw score. #}
{% macro score_drift(steps, earlier_steps) %}
with gaps as (
    select market, category,
        sum(new) over above / sum(new) over segment - sum(old) over above / nullif(sum(old) over segment, 0) as gap
    from (
        select market, category, lowest_score, customers as new, 0 as old from {{ steps }}
        union all
        select market, category, lowest_score, 0, customers from {{ earlier_steps }}
    )
    window segment as (partition by market, category), above as (partition by market, category order by lowest_score desc)
)
select market, category, max(abs(gap)) as score_drift from gaps group by market, category
{% endmacro %}

{# Local lift passes 1 where the share of the outcome is furthest ahead of the share of customers. `chance` is the
   exact chance that 100 customers above that crossing convert more often than 100 at random. #}
{% macro crossing(steps) %}
with ahead as (
    select market, category, sum(customers) over above / sum(customers) over segment as fraction,
        sum(total) over above / sum(customers) over above - sum(total) over segment / sum(customers) over segment as lead,
        least(sum(conversions) over above / sum(customers) over above, 1) as rate,
        least(sum(conversions) over segment / sum(customers) over segment, 1) as base_rate
    from {{ steps }}
    window segment as (partition by market, category), above as (partition by market, category order by position)
    qualify lead > 0 and fraction < 1
),
furthest as (
    select * from ahead
    qualify row_number() over (partition by market, category order by fraction * lead desc, fraction) = 1
),
draws as (
    select market, category, fraction, k,
        exp(lgamma(101) - lgamma(k + 1) - lgamma(101 - k)) as ways,
        ways * rate ** k * (1 - rate) ** (100 - k) as chosen, ways * base_rate ** k * (1 - base_rate) ** (100 - k) as random
    from furthest, range(101) as counts(k)
)
select market, category, 100 * (1 - min(fraction)) as crossing, round(sum(chosen * fewer), 9) as chance
from (select *, sum(random) over (partition by market, category order by k) - random as fewer from draws)
group by market, category
{% endmacro %}
