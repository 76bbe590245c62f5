{# Customer ids that a user gives, and those that liftdb knows. #}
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

{# Everyone whom a list could be drawn from. #}
{% macro known(schemas) %}
select customer_id, {{ person("customer_id") }} as person, {{ resemblance("customer_id") }} as resemblance
from (
    select customer_id from _liftdb.uplift_scores union select customer_id from _liftdb.list_members
    {% for schema in schemas %}union select CustomerId from {{ schema }}CustomerScores {% endfor %}
)
{% endmacro %}

{# How many rows say something, but not of whom. #}
{% macro blanks(rows, column, others) %}
select count(*) from {{ rows }}
where coalesce(trim({{ column | ident }}::varchar), '') = ''
    and trim(concat({% for other in others %}{{ other | ident }}::varchar, {% endfor %}'')) != ''
{% endmacro %}
