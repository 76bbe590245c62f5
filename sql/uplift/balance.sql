{# Whether an experiment's arms are alike, by the test in lib/balance.sql. #}
{% import "lib/balance.sql" as balance %}
{% import "lib/effects.sql" as effects %}
{% import "lib/uplift.sql" as uplift %}

{% set LEVELS = 12 %}
{# If a number's squared mean is this many times its variance, rounding spoils its third moment, which is taken as 0. #}
{% set FAR_FROM_ZERO = 1e6 %}

{# Store each number's mean, and the share of each common level and of missing values, in one arm and in control.
   Return the features that differ by more than chance allows. #}
{% macro of_features(name, arm, sample, features) %}
{% set campaign = sample.campaign -%}
{% set clustered = campaign.assignment.cluster is not none -%}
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
        sum(mass * response * response * response) as wyyy,
        avg(response) filter (side = 1) - avg(response) filter (side = 0) as plain_gap
    from finite
    group by feature, level having min(response) < max(response)
),
{% if clustered -%}
pooled as (
    select tallies.*, wyy1, wyy0, wyyy, plain_gap
    from ({{ effects.tally("finite", "feature, level", clustered) }}) as tallies
        join spreads on tallies.feature = spreads.feature and tallies.level is not distinct from spreads.level
),
{% endif -%}
moments as (
    select feature, level, plain_gap, {{ effects.mean(1) }} as mean1, {{ effects.mean(0) }} as mean0,
        (wyy1 / w1 - mean1 * mean1 + wyy0 / w0 - mean0 * mean0) / 2 as spread,
        {{ effects.worth(1) }} as size1, {{ effects.worth(0) }} as size0,
        (wyy1 + wyy0) / (w1 + w0) - centre * centre as second,
        case when centre * centre < {{ FAR_FROM_ZERO }} * second
            then wyyy / (w1 + w0) - 3 * centre * second - pow(centre, 3) else 0 end as third,
        -- The pooled variance is the floor, or a rare level that a small arm lacks would look certain.
        {% if clustered -%}
        ({{ effects.squares(1, "centre") }} + {{ effects.squares(0, "centre") }}) / (ww1 + ww0)
        {%- else -%}
        second
        {%- endif %} as pooled_spread,
        greatest({{ effects.variance(1, clustered) }} + {{ effects.variance(0, clustered) }},
            pooled_spread * (ww1 / w1 / w1 + ww0 / w0 / w0), 0) as variance
    from (select *, (wy1 + wy0) / (w1 + w0) as centre from {{ "pooled" if clustered else "spreads" }})
    where n1 > 0 and n0 > 0
),
sums as (  -- In standard errors, so that a feature's unit does not matter.
    select feature, level, {{ lib.ratio("mean1 - mean0", "sqrt(variance)") }} as excess, 1 as variance, 0 as step,
        {{ balance.skewness_when_drawn("greatest(second, 0)", "third") }} as skewness
    from (select *, size1 as n1, size0 as n0 from moments)
),
{{ balance.tested("sums") }}
select {{ uplift.key(name, arm) }}, moments.feature, moments.level, mean1 as treated_mean, mean0 as control_mean,
    {{ lib.ratio("mean1 - mean0", "sqrt(greatest(spread, 0))") }} as difference, excess as z,
    {{ lib.ratio("plain_gap", "sqrt(greatest(spread, 0))") }} as unweighted_difference,
    coalesce(p_value * count(*) over () < {{ balance.FALSE_DOUBT_CHANCE }} and abs(difference) >= {{ SLIGHT }}, false)
        as imbalanced
from moments join _tested on _tested.feature = moments.feature and _tested.level is not distinct from moments.level
order by moments.feature, moments.level;

select distinct feature from _liftdb.uplift_balance
where {{ uplift.has_key(name, arm) }} and imbalanced order by feature
{% endmacro %}

{# The p-value of a split in which `treated` of so many `units` were treated, where the share `planned` should be. #}
{% macro of_split(treated, units, planned) %}
with given as (select {{ units }}::double as units, {{ treated }} / units as seen, {{ planned | literal }} as planned),
sums as (select 1 as step, {{ balance.when_split("units", "seen", "planned") }} from given),
{{ balance.tested("sums") }}
select coalesce(min(p_value), 1) from _tested
{% endmacro %}

{# The p-value of a gap between two arms' shares of blank outcomes. Each arm is given as its blanks and its size. #}
{% macro of_blanks(arm, control) %}
with given as (
    select {{ arm[1] }}::double as n1, {{ control[1] }}::double as n0, {{ arm[0] }} / n1 as seen,
        {{ control[0] }} / n0 as compared_with, ({{ arm[0] }} + {{ control[0] }}) / (n1 + n0) as share
),
sums as (
    select 1 as step, {{ balance.when_drawn("share * (1 - share)", "share * (1 - share) * (1 - 2 * share)") }}
    from given
),
{{ balance.tested("sums") }}
select coalesce(min(p_value), 1) from _tested
{% endmacro %}
