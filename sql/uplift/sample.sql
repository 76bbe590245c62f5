{#- A bounded sample in a random order that only the data and the seed decide, with a share of each arm held out.
    A row is known by its id, or else by its content. Identical rows are numbered, so that each gets a draw of its own. -#}
{% set content -%}
concat_ws('|', __arm, __outcome, __propensity
    {%- for name, is_number in columns.items() %},
    coalesce({{ name | ident }}{{ "::double" if is_number }}::varchar, chr(1))
    {%- endfor %})
{%- endset -%}
with keyed as not materialized (
    select __id, __arm, __outcome, __propensity, {% for name in columns %}{{ name | ident }}, {% endfor %}
        md5_number_lower({{ "__id" if campaign.id else content }}) as __key
    from {{ campaign.rows }}
),
copies as (
    {% if campaign.id -%}
    select __key, 0 as __copy from keyed
    {%- else -%}
    select __key, unnest(range(count(*))) as __copy from keyed group by __key
    {%- endif %}
),
drawn as materialized (
    select __key, __copy, {{ lib.digest("__key || ':' || __copy", seed) }} as __draw
    from copies order by __draw, __key, __copy limit {{ most }}
),
kept as (
    select {{ "distinct on (__key)" if not campaign.id }} * from keyed where __key in (select __key from drawn)
)
select * exclude (__key, __copy, __draw),
    (row_number() over (order by __draw, __key, __copy) - 1)::integer as __position,
    coalesce(list_position({{ campaign.arms | list | literal }}, __arm), 0) - 1 as __arm_number,
    row_number() over (partition by __arm order by __draw, __key, __copy)
        <= count(*) over (partition by __arm) * {{ holdout | literal }} as __held_out
from drawn join kept using (__key)
