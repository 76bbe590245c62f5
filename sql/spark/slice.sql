{#- Whole small files, or a range of one big file's rows. -#}
{% if rows is none -%}
(from read_parquet({{ files | literal }}, hive_partitioning = {{ hive | literal }}))
{%- else -%}
(select * exclude (file_row_number)
from read_parquet({{ files | literal }}, hive_partitioning = {{ hive | literal }}, file_row_number = true)
where file_row_number >= {{ rows[0] }} and file_row_number < {{ rows[1] }})
{%- endif %}
