{% import "load/cells.sql" as cells %}
{% set plain = ["integer", "number", "code", "boolean", "compact", "date", "timestamp"] %}
{% set spelled = ["point", "comma", "dmy", "mdy", "ymd"] %}
{% set double_digits = 17 %}{# No double needs more to be written exactly. #}
{% set most_sampled_values = 1000 %}{# Of one column. Trying every kind on a value is what takes the time. #}
{% set fewest_phone_digits = 7 %}
-- One row per column that holds a value: how many of its cells each kind fits, and what tells kinds apart.
with stacked as (
    select unnest(range({{ columns | length }})) as position,
        unnest([{% for column in columns %}{{ column | ident }}::varchar, {% endfor %}]) as written
    from (from {{ rows }} {% if limit %}limit {{ limit }}{% endif %})
),
counted as (
    select position, {{ cells.trimmed("written") }} as cell, count(*) as cells
    from stacked
    group by position, written
    {% if limit -%}
    qualify row_number() over (partition by position order by hash(written)) <= {{ most_sampled_values }}
    {%- endif %}
),
readings as materialized (
    select position, cell, cells,
        {% for kind in plain + spelled[:2] %}{{ cells.value(kind, "cell") }} as "{{ kind }}", {% endfor %}
        {% for order in spelled[2:] -%}
        case when "number" is null and regexp_matches(cell, '\d\d') then {{ cells.moment("cell", order) }} end as {{ order }},
        {% endfor %}
        case when "number" is null and coalesce("point", comma) is not null then {{ cells.unit("cell") }} end as unit,
        regexp_full_match(cell, '-?\d*[.,]\d+') and len(trim(regexp_replace(cell, '\D', '', 'g'), '0')) > {{ double_digits }} as is_long
    from counted
    where not {{ cells.missing("cell") }}
)
select position, sum(cells)::bigint as cells,
    { {% for kind in plain + spelled %}'{{ kind }}': sum(if("{{ kind }}" is null, 0, cells))::bigint, {% endfor %} } as fits,
    { {% for kind in spelled %}'{{ kind }}': min(cell) filter ("{{ kind }}" is null), {% endfor %} } as strays,
    { {% for kind in spelled[:2] %}'{{ kind }}': bool_and("{{ kind }}" % 1 = 0 and abs("{{ kind }}") < 1e15), {% endfor %} } as whole,
    bool_or(regexp_full_match(cell, '0\d+')) as has_zeros,
    bool_and(regexp_full_match(cell, '\+?[\d\pZ]+')) as is_digits,
    coalesce(sum(cells) filter (starts_with(cell, '+')), 0)::bigint as with_plus,
    bool_or(regexp_matches(cell, '^\+(\pZ*\d){{ "{" ~ fewest_phone_digits ~ "}" }}')) as has_long_plus,
    min(cell) filter ({{ cells.shortened("cell") }}) as shortened,
    list(distinct unit order by unit) filter (unit is not null) as units,
    min(cell) filter ({{ cells.is_joined_id("cell") }}) as joined_id,
    min(cell) filter (is_long) as long,
    count(distinct cell) filter (is_long) > count(distinct (len(cell), coalesce("point", comma))) filter (is_long) as would_merge,
    bool_or(contains(cell, ':')) as has_time,
    max(cell) filter ("point" is distinct from comma and regexp_matches(cell, '[.,]')) as mark_matters,
    min(cell) filter (dmy is distinct from mdy or ymd <> dmy) as order_matters,
    max(ymd) - min(ymd) < least(max(dmy) - min(dmy), max(mdy) - min(mdy)) as ymd_is_closer
from readings
group by position
