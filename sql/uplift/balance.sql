{#- Each number's mean, and the share of each common level and of missing values, in one arm and in control. -#}
{% import "lib/effects.sql" as effects -%}
{% import "lib/uplift.sql" as uplift -%}
{% set campaign = sample.campaign -%}
{% set clustered = campaign.assignment.cluster is not none -%}
{% set LEVELS, FALSE_ALARMS = 12, 0.005 -%}
{# Estimated chances never balance the arms exactly, and the model of the outcome mends a slight difference. -#}
{% set SLIGHT = 0.1 if campaign.assignment.observational else 0 -%}
insert into _liftdb.uplift_balance by name
with pair as not materialized (
    select *, (__arm = {{ arm | literal }})::integer as __side, {{ uplift.mass(campaign, arm) }} as __mass
    from {{ sample.rows }} where {{ uplift.in_pair(campaign, arm) }}
),
terms as not materialized (
    {%- for feature in features %}
    {%- set column = feature.name | ident %}
    select {{ feature.name | literal }} as feature, __side as side, __mass as mass, __unit as unit, unnest([
        {%- for level in (feature.levels or [])[:LEVELS] %}
        {'level': {{ level | literal }}, 'response': ({{ column }}::varchar is not distinct from {{ level | literal }})::double},
        {%- else %}
        {'level': null::varchar, 'response': {{ column }}::double},
        {%- endfor %}
        {%- if sample.table[feature.name].null_count %}
        {'level': '(missing)', 'response': ({{ column }} is null)::double},
        {%- endif %}], recursive := true)
    from pair {{ "union all" if not loop.last }}
    {%- endfor %}
),
finite as not materialized (
    from terms where abs(response) < 1e100
),
spreads as (
    select feature, level, {{ effects.pool() }},
        sum(side * mass * response * response) as wyy1, sum((1 - side) * mass * response * response) as wyy0,
        avg(response) filter (side = 1) - avg(response) filter (side = 0) as plain_gap
    from finite
    group by feature, level having min(response) < max(response)
),
{% if clustered -%}
pooled as (
    select tallies.*, wyy1, wyy0, plain_gap
    from ({{ effects.tally("finite", "feature, level", clustered) }}) as tallies
        join spreads on tallies.feature = spreads.feature and tallies.level is not distinct from spreads.level
),
{% endif -%}
moments as (
    select feature, level, plain_gap, {{ effects.mean(1) }} as mean1, {{ effects.mean(0) }} as mean0,
        (wyy1 / w1 - mean1 * mean1 + wyy0 / w0 - mean0 * mean0) / 2 as spread,
        -- The pooled variance is the floor, or a rare level that a small arm lacks would look certain.
        {% if clustered -%}
        ({{ effects.squares(1, "centre") }} + {{ effects.squares(0, "centre") }}) / (ww1 + ww0)
        {%- else -%}
        (wyy1 + wyy0) / (w1 + w0) - centre * centre
        {%- endif %} as pooled_spread,
        greatest({{ effects.variance(1, clustered) }} + {{ effects.variance(0, clustered) }},
            pooled_spread * (ww1 / w1 / w1 + ww0 / w0 / w0), 0) as variance
    from (select *, (wy1 + wy0) / (w1 + w0) as centre from {{ "pooled" if clustered else "spreads" }})
    where n1 > 0 and n0 > 0
),
tested as (
    select *, {{ lib.ratio("mean1 - mean0", "sqrt(variance)") }} as z, abs(z) as distance from moments
)
select {{ uplift.key(name, arm) }}, feature, level, mean1 as treated_mean, mean0 as control_mean,
    {{ lib.ratio("mean1 - mean0", "sqrt(greatest(spread, 0))") }} as difference, z,
    {{ lib.ratio("plain_gap", "sqrt(greatest(spread, 0))") }} as unweighted_difference,
    coalesce(2 * {{ lib.normal_tail("distance") }} * count(*) over () < {{ FALSE_ALARMS }} and abs(difference) >= {{ SLIGHT }}, false) as imbalanced
from tested order by feature, level;

select distinct feature from _liftdb.uplift_balance
where {{ uplift.has_key(name, arm) }} and imbalanced order by feature
