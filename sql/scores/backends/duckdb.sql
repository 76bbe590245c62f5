{# Where the warehouse's own DuckDB computes and keeps rows. #}
{% import "scores/scoring.sql" as scoring %}

{% macro batch(rows, categories) %}
from {{ rows }} {% if categories %}where category between {{ categories[0] | literal }} and {{ categories[-1] | literal }}{% endif %}
{% endmacro %}

{% macro rank(rows) %}
{{ scoring.rank("(select * exclude (category) from " ~ rows ~ ")") }}
{% endmacro %}

{% macro append(table, rows, period=none, order=none) %}
insert into {{ table }} by name
select {% if period %}{{ period.first_day | literal }} as period, {% endif %}* from {{ rows }}
{% if order %}order by {{ order }}{% endif %}
{% endmacro %}
