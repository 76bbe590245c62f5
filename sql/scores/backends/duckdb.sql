{# Where the warehouse's own DuckDB computes and keeps rows. #}
{% import "scores/scoring.sql" as scoring %}

{# Whole numbers sort in two thirds of the time that doubles take. #}
{% macro rank(rows, sizes, segments, in_billionths) %}
{% set own %}(
    select * {% if in_billionths %}replace ((1e9 * raw_score)::integer as raw_score){% endif %} from {{ rows }}
    where segment between {{ segments | min | default(0) }} and {{ segments | max | default(0) }}
){% endset %}
select * {% if in_billionths %}replace (raw_score / 1e9 as raw_score){% endif %} from ({{ scoring.rank(own, sizes) }})
{% endmacro %}

{% macro append(table, rows, period=none, order=none) %}
insert into {{ table }} by name
select {% if period %}{{ period.first_day | literal }} as period, {% endif %}* from {{ rows }}
{% if order %}order by {{ order }}{% endif %}
{% endmacro %}
