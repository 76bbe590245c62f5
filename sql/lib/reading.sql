{# How a setup reads the user's table, whichever the way in. #}

{# The rows that meet --where. #}
{% macro kept(rows, setup) -%}
{% if setup.where %}(from {{ rows }} where {{ setup.where }}){% else %}{{ rows }}{% endif %}
{%- endmacro %}

{# The first day of the period that holds a date, as `Period.holding` gives it. DuckDB's weeks start on Monday. #}
{% macro period_of(day, setup) -%}
(date_trunc('{{ setup.every }}', {{ day }} - {{ setup.days_after_monday }})::date + {{ setup.days_after_monday }})
{%- endmacro %}
