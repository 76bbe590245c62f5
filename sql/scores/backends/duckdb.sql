{# Where the warehouse's own DuckDB computes and keeps rows. #}
{% import "scores/scoring.sql" as scoring %}

{% macro batch(rows, categories) %}
from {{ rows }} where category between {{ categories[0] | literal }} and {{ categories[-1] | literal }}
{% endmacro %}

{% macro rank(rows, sizes, segments) %}
{% set own %}(from {{ rows }}
    where segment between {{ segments | min | default(0) }} and {{ segments | max | default(0) }}){% endset %}
{{ scoring.rank(own, sizes, is_one_segment=segments | length == 1) }}
{% endmacro %}

{% macro append(table, rows, period=none, order=none) %}
insert into {{ table }} by name
select {% if period %}{{ period.first_day | literal }} as period, {% endif %}* from {{ rows }}
{% if order %}order by {{ order }}{% endif %}
{% endmacro %}
