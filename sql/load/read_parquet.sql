{# A Parquet file's rows. The columns in `decimals` hold digits as text, and get the type given for each. #}
(select *
{%- if decimals %} replace (
    {%- for column, type in decimals.items() %}nullif({{ column }}, 'nan')::{{ type }} as {{ column }}{{ ", " if not loop.last }}{% endfor -%}
){% endif %}
from read_parquet({{ path | literal }}, hive_partitioning = false))
