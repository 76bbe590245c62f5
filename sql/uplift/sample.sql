{#- A bounded sample in a random order that only the data and the seed decide, with a share of each arm held out.
    A row is known by its id, or else by its content. Identical rows are numbered, so that each gets a draw of its own. -#}
create or replace temp table _uplift_sample as
with keyed as not materialized (
    select *, md5_number_lower(
        {%- if has_id %}__id{% else %}concat_ws('|', __arm, __outcome, __propensity
            {%- for name, is_text in features.items() %},
            coalesce({{ name | ident }}{{ "::double" if not is_text }}::varchar, chr(1))
            {%- endfor %}){% endif %}) as __key
    from _uplift_source
),
copies as (
    select __key, {{ "0" if has_id else "unnest(range(count(*)))" }} as __copy from keyed {{ "group by __key" if not has_id }}
),
drawn as materialized (
    select __key, __copy, {{ lib.digest("__key || ':' || __copy", seed) }} as __draw
    from copies order by __draw, __key, __copy limit {{ most }}
),
kept as (
    select {{ "distinct on (__key)" if not has_id }} * from keyed where __key in (select __key from drawn)
)
select * exclude (__key, __copy, __draw), (row_number() over (order by __draw, __key, __copy) - 1)::integer as __position,
    row_number() over (partition by __arm order by __draw, __key, __copy)
        <= count(*) over (partition by __arm) * {{ holdout | literal }} as __held_out
from drawn join kept using (__key)
