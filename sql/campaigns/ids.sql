{# Customer ids to suppress or to forget. #}
{% from "lib/ids.sql" import person, resemblance %}

{# `columns` has each table's id column, and whether its name may itself be the first id of a list with no header. #}
{% macro read(columns) %}
select distinct customer_id, {{ person("customer_id") }} as person, {{ resemblance("customer_id") }} as resemblance
from (
    select null::varchar as customer_id
    {% for rows, column, header_too in columns -%}
    union all select trim({{ lib.text(column | ident) }}) from {{ rows }}
    {% if header_too %}union all select {{ column | literal }}{% endif %}
    {% endfor %}
)
where customer_id is not null
{% endmacro %}
