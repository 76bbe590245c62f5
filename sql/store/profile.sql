-- What one column holds. Levels come commonest first.
with counted as (
    select {{ column | ident }}{{ "::varchar" if is_text else "::double" }} as value, count(*) as times
    from {{ rows }} group by all
)
select coalesce(sum(times) filter (value is not null), 0), count(value), count(*) > count(value),
    {% if is_text -%}
    null, (select list(value order by times desc, value)
        from (from counted where value is not null order by times desc, value limit {{ most_levels }}))
    {%- else -%}
    case when bool_and(value = floor(value)) then max(value) - min(value) + 1 end, null
    {%- endif %}
from counted
