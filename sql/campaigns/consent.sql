{# The customer table's columns in CustomerScores. #}

{# How many of a period's scored customers have no row there. Scores in Spark's Parquet files are not read. #}
{% macro unmatched(tables, period) %}
select count(distinct customer) from {{ tables }}.scores anti join {{ tables }}.customers using (customer)
where period = {{ period.first_day | literal }}
{% endmacro %}
