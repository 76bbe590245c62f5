{#- `top` as `limit`. A percentage rounds up, as in T-SQL, where DuckDB's own rounds down. Percent and ties
    count the rows to keep in a subquery, which leaves distinct, group by and order by with their usual meaning. -#}
{%- if not is_plain -%}
    {%- set number = "try_cast(" ~ amount ~ " as double)" -%}
    {%- set is_allowed = number ~ (" between 0 and 100" if percent else " >= 0 and " ~ number ~ " % 1 = 0") -%}
    {%- set rule = "`top ... percent` takes a number from 0 to 100" if percent else "`top` takes a whole number, 0 or more" -%}
    {%- set amount = "(case when " ~ is_allowed ~ " then " ~ number ~ " else error('" ~ rule ~ ", not ' || coalesce(("
        ~ amount ~ ")::varchar, 'NULL') || '.') end)" -%}
{%- endif -%}
{{ select }} {{ columns }} {{ clauses }} {{ order }} limit {% if not percent and not keys %}{{ amount }}{% else -%}
(select count(*) from (
    select {{ "rank" if keys else "row_number" }}() over (
        {%- for key in keys %}{{ "order by" if loop.first else "," }} {{ key.selected or "_key" ~ loop.index }} {{ key.direction }}
        {%- endfor %}) as place, count(*) over () as total
    from ({{ select }} {{ columns.rstrip(",") }}
        {%- for key in keys %}{% if not key.selected %}, {{ key.expression }} as _key{{ loop.index }}{% endif %}{% endfor %} {{ clauses }})
) where place <= {% if percent %}ceil(round(total * {{ amount }}::double / 100, 6)){% else %}{{ amount }}{% endif %})
{%- endif %}
