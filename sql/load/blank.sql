{% import "load/cells.sql" as cells %}
select
{%- for column, type in columns.items() %}
    not exists (from {{ table }} where not
        {% if type == "VARCHAR" %}{{ cells.missing(column | ident) }}{% else %}({{ column | ident }} is null){% endif %} limit 1),
{%- endfor %}
