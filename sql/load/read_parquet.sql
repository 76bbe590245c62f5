{# A Parquet file's rows. `casts` has SQL for the columns that are not read as they are stored. #}
(select *
{%- if casts %} replace (
    {%- for column, cast in casts.items() %}{{ cast }} as {{ column }}{{ ", " if not loop.last }}{% endfor -%}
){% endif %}
from read_parquet({{ path | literal }}, hive_partitioning = false))
