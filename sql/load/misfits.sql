{% import "load/cells.sql" as cells %}
-- For each column, a cell that does not fit its kind, if there is one.
with bare as (
    select {% for column in columns %}{{ cells.trimmed((column | ident) ~ "::varchar") }} as c{{ loop.index }}, {% endfor %}
    from {{ rows }}
)
select
{%- for kind in columns.values() %}
    {% set cell = "c" ~ loop.index -%}
    {% if kind in cells.open_kinds %}null
    {%- else %}any_value(case when {{ cells.value(kind, cell) }} is null and not {{ cells.missing(cell) }} then {{ cell }} end)
    {%- endif %},
{%- endfor %}
from bare
