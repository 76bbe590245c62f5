{# How the user's own table names a period: by a day in it, or as 2025-06, 2025-W23 or 2025-Q2. #}
{% from "lib/reading.sql" import kept %}

{# A day in the period, or NULL. A month names no week, and not every year has an ISO week 53. #}
{% macro day_of(cell, setup) -%}
{% set label = lib.text(cell) -%}
{% set monday = "try_strptime(" ~ label ~ " || '-1', '%G-W%V-%u')::date" -%}
coalesce(
    try_cast({{ cell }} as date),
    {% if setup.every != "week" %}try_strptime({{ label }}, ['%Y-%m', '%Y%m', '%Y/%m'])::date,{% endif %}
    case when isoyear({{ monday }})::varchar = left({{ label }}, 4) then {{ monday }} end,
    case when regexp_full_match({{ label }}, '\d{4}[- ]?[Qq][1-4]')
        then make_date(left({{ label }}, 4)::integer, 3 * right({{ label }}, 1)::integer - 2, 1) end
)
{%- endmacro %}

{# One that names no period, if there is one. #}
{% macro unread(rows) %}
select given_period from {{ rows }} where period is null order by given_period nulls last limit 1
{% endmacro %}

{# The days by which rows are dated, where they have a day and no label. #}
{% macro days(rows, setup) %}
select distinct day
from (select try_cast({{ setup.date_value }} as date) as day from {{ kept(rows, setup) }})
where day is not null
order by day
{% endmacro %}
