{#- A bounded sample in a random order that only the data and the seed decide, with a share of each arm held out.
    A row is known by its id, or else by its content. Identical rows are numbered, so that each gets a draw of its own.
    A unit is what was assigned, a cluster or else a row, and is held out whole. -#}
{% import "lib/uplift.sql" as uplift -%}
{% set assignment, FEWEST_HELD_OUT = campaign.assignment, 2 if holdout else 0 -%}
{% set content -%}
concat_ws('|', __arm, __outcome, __propensity, __cluster, nullif(__stratum, '')
    {%- for name, is_number in columns.items() %},
    coalesce({{ name | ident }}{{ "::double" if is_number }}::varchar, chr(1))
    {%- endfor %})
{%- endset -%}
with keyed as not materialized (
    select __id, __arm, __outcome, __propensity, __shares, __cluster, __stratum,
        {% for name in columns %}{{ name | ident }}, {% endfor %}
        [{% for outcome in campaign.also %}{{ lib.outcome(outcome.sql) }}{{ ", " if not loop.last }}{% endfor %}]::double[] as __also,
        {{ uplift.numbers(amounts) }} as __amounts,
        md5_number_lower({{ "__id" if campaign.has_own_ids else content }}) as __key
    from {{ campaign.rows }}
),
copies as (
    select __key, __also, __amounts,
        {{ "0" if campaign.has_own_ids else "row_number() over (partition by __key order by __also, __amounts) - 1" }} as __copy
    from keyed
),
drawn as materialized (
    select *, {{ lib.digest("__key || ':' || __copy", seed) }} as __draw
    from copies order by __draw, __key, __copy limit {{ most }}
),
kept as (
    select {{ "distinct on (__key)" if not campaign.has_own_ids }} * exclude (__also, __amounts)
    from keyed where __key in (select __key from drawn)
),
placed as (
    select * exclude (__key, __copy, __draw, __cluster),
        (row_number() over (order by __draw, __key, __copy) - 1)::integer as __position,
        coalesce(list_position({{ campaign.arms | list | literal }}, __arm), 0) - 1 as __arm_number,
        {% if assignment.cluster -%}
        (dense_rank() over (order by {{ lib.digest("__cluster", seed) }}, __cluster) - 1)::integer
        {%- else %}__position{% endif %} as __unit
    from drawn join kept using (__key)
),
units as (
    select __unit, min(__arm) as arm, min(__stratum) as stratum from placed group by __unit
),
quotas as (
    select __unit, count(*) over (partition by arm) as size,
        row_number() over (partition by arm order by {{ lib.digest("stratum", seed) }}, stratum, __unit) as place,
        greatest(floor(size * {{ holdout | literal }})::bigint, least({{ FEWEST_HELD_OUT }}, size // 2)) as quota
    from units
),
split as (
    select __unit,
        {% if assignment.strata -%}
        place * quota // size > (place - 1) * quota // size  -- Evenly spaced, which gives each stratum its share.
        {%- else -%}
        place <= quota
        {%- endif %}
        as __held_out
    from quotas
)
select * from placed join split using (__unit)
