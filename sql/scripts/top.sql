{#- `top` as `limit`. A percentage rounds up, as in T-SQL, where DuckDB's own rounds down. Percent and ties
    count the rows to keep in a subquery, which leaves distinct, group by and order by with their usual meaning. -#}
{{ select }} {{ columns }} {{ clauses }} {{ order }} limit {% if not percent and not keys %}{{ amount }}{% else -%}
(select count(*) from (
    select {{ "rank" if keys else "row_number" }}() over (
        {%- for key in keys %}{{ "order by" if loop.first else "," }} {{ key.selected or "_key" ~ loop.index }} {{ key.direction }}
        {%- endfor %}) as place, count(*) over () as total
    from ({{ select }} {{ columns.rstrip(",") }}
        {%- for key in keys %}{% if not key.selected %}, {{ key.expression }} as _key{{ loop.index }}{% endif %}{% endfor %} {{ clauses }})
) where place <= {% if percent %}ceil(round(total * {{ amount }}::double / 100, 6)){% else %}{{ amount }}{% endif %})
{%- endif %}
