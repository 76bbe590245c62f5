-- One bucket of customers, under the names that the refresh's templates read.
create temp view _liftdb_purchases as from read_parquet({{ purchases | literal }}, hive_partitioning = false);
{% if setup.customers -%}
create temp view _liftdb_customers as
select customer_id as {{ setup.customers_id | ident }}
    {%- for column, kind in columns.items() %}, fields[{{ loop.index }}]::{{ kind }} as {{ column | ident }}{% endfor %}
from {% if customers %}read_parquet({{ customers | literal }}, hive_partitioning = false)
{%- else %}(select null::varchar as customer_id, []::varchar[] as fields limit 0){% endif %};
{%- endif %}
