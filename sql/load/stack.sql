{# The files' rows, one file after another, under the first file's column names. #}
({% for part in parts %}
select {% for column, type in columns.items() -%}
    {% set own = part.named.get(column.casefold(), column) -%}
    {{ own | ident if own in part.columns else "null" }}{% if part.columns.get(own) != type %}::varchar{% endif %} as {{ column | ident }},
    {% endfor %}{{ loop.index }} as {{ file }}
from {{ part.sql }} as part({{ part.columns | map("ident") | join(", ") }})
{% if not loop.last %}union all{% endif %}
{%- endfor %})
