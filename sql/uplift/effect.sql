{#- The effect in an arm's and control's `rows`, as columns of uplift_arms. With `may_cap` it is measured again with the
    few largest amounts capped, and that is kept if those few decide the result: they make much of the interval's width,
    or some of it and the verdict too. -#}
{% import "lib/effects.sql" as effects -%}
{% set FEWEST_CAPPED, SHARE_OF_ROWS, MOST_SHARE_OF_BUYERS = 10, 0.001, 0.1 -%}
{% set MUCH_NARROWER, NARROWER = 0.7, 0.9 -%}
with _pair as not materialized (select side, unit, stratum, mass, response from {{ rows }}),
{% if may_cap -%}
_few as (
    select floor(least(greatest({{ FEWEST_CAPPED }}, count(*) * {{ SHARE_OF_ROWS }}),
        count(*) filter (response <> 0) * {{ MOST_SHARE_OF_BUYERS }}))::bigint as few
    from _pair
),
_cap as (
    select min(size) as cap from (select abs(response) as size from _pair order by size desc limit (select few + 1 from _few))
),
{% endif -%}
_versions as (
    select 'as given' as cohort, * from _pair
    {% if may_cap -%}
    union all by name
    select 'capped' as cohort, _pair.* replace (greatest(least(response, cap), -cap) as response) from _pair, _cap
    {%- endif %}
),
_measured as materialized (
    with {{ effects.by_cohort("_versions", assignment.cluster is not none, assignment.strata is not none) }}
)
select given.Treated, given.Control, given.TreatedMean as treated_mean, given.ControlMean as control_mean,
    given.Effect, given.Low, given.High, given.Z, given.PValue as p_value
    {%- if may_cap %},
    case when capped.Effect is not null then (select count(*) from _pair, _cap where abs(response) > cap) end as capped_rows,
    case when capped.Effect is not null then (select cap from _cap) end as cap,
    capped.Effect as capped_effect, capped.Low as capped_low, capped.High as capped_high
    {%- endif %}
from (from _measured where Cohort = 'as given') as given
left join _measured as capped on capped.Cohort = 'capped'
    and (capped.High - capped.Low) / (given.High - given.Low)
        < case when (capped.PValue < 0.05) = (given.PValue < 0.05) then {{ MUCH_NARROWER }} else {{ NARROWER }} end
