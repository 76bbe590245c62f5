{#- Each number's mean, and the share of each common level and of missing values, in one arm and in control. -#}
{% import "lib/uplift.sql" as uplift -%}
{% set LEVELS, FALSE_ALARMS = 12, 0.005 -%}
insert into _liftdb.uplift_balance by name
with pair as not materialized (
    select *, (__arm = {{ arm | literal }})::integer as __side,
        coalesce(1 / if(__arm = {{ arm | literal }}, __propensity, 1 - __propensity), 1) as __mass
    from {{ sample.rows }} where __arm in ({{ arm | literal }}, {{ sample.campaign.control | literal }})
),
terms as (
    {%- for feature in features %}
    {%- set column = feature.name | ident %}
    select {{ feature.name | literal }} as feature, __side as side, __mass as mass, unnest([
        {%- for level in (feature.levels or [])[:LEVELS] %}
        {'level': {{ level | literal }}, 'response': ({{ column }}::varchar is not distinct from {{ level | literal }})::double},
        {%- else %}
        {'level': null, 'response': {{ column }}::double},
        {%- endfor %}
        {'level': '(missing)', 'response': ({{ column }} is null)::double}], recursive := true)
    from pair {{ "union all" if not loop.last }}
    {%- endfor %}
),
pooled as (
    select feature, level, {{ uplift.pool() }},
        sum(side * mass * response * response) as wyy1, sum((1 - side) * mass * response * response) as wyy0
    from terms where abs(response) < 1e100
    group by feature, level having min(response) < max(response)
),
moments as (
    select feature, level, {{ uplift.mean(1) }} as mean1, {{ uplift.mean(0) }} as mean0,
        (wyy1 / w1 - mean1 * mean1 + wyy0 / w0 - mean0 * mean0) / 2 as spread,
        -- The pooled variance is the floor, or a rare level that a small arm lacks would look certain.
        greatest({{ uplift.variance(1) }} + {{ uplift.variance(0) }},
            ((wyy1 + wyy0) / (w1 + w0) - pow((wy1 + wy0) / (w1 + w0), 2)) * (ww1 / w1 / w1 + ww0 / w0 / w0), 0) as variance
    from pooled where n1 > 0 and n0 > 0
),
tested as (
    select *, {{ lib.ratio("mean1 - mean0", "sqrt(variance)") }} as z, abs(z) as distance from moments
)
select {{ uplift.key(name, arm) }}, feature, level, mean1 as treated_mean, mean0 as control_mean,
    {{ lib.ratio("mean1 - mean0", "sqrt(greatest(spread, 0))") }} as difference, z,
    coalesce(2 * {{ lib.normal_tail("distance") }} * count(*) over () < {{ FALSE_ALARMS }}, false) as imbalanced
from tested order by feature, level;

select distinct feature from _liftdb.uplift_balance
where {{ uplift.has_key(name, arm) }} and imbalanced order by feature
