{# Where the warehouse's own DuckDB computes and keeps rows. #}
{% import "scores/scoring.sql" as scoring %}

{% macro rank_batch(raw, categories) %}
{% set batch %}(
    select * exclude (category) from {{ raw }}
    {% if categories %}where category between {{ categories[0] | literal }} and {{ categories[-1] | literal }}{% endif %}
){% endset %}
{{ scoring.rank(batch) }}
{% endmacro %}

{% macro append(table, rows, period=none, order=none) %}
insert into {{ table }} by name
select {% if period %}{{ period.first_day | literal }} as period, {% endif %}* from {{ rows }}
{% if order %}order by {{ order }}{% endif %}
{% endmacro %}
