{# The --feature columns of the customer table, as each refresh found them. Only changes are kept. #}

{% macro own(setup) -%}
source = {{ setup.customers | literal }} and list_contains({{ setup.feature_columns | list | literal }}, name)
{%- endmacro %}

{% macro latest(setup, before) %}
select name, customer_id, arg_max_null(value, data_through) as value
from _liftdb.column_history where {{ own(setup) }} and data_through < {{ before | literal }}
group by name, customer_id
{% endmacro %}

{# Values that were recorded with the same purchases, or with more that have since been removed, are replaced. #}
{% macro record(rows, setup, data_through) %}
delete from _liftdb.column_history where {{ own(setup) }} and data_through >= {{ data_through | literal }};
insert into _liftdb.column_history by name
with now as (
    {% for name, is_text in setup.feature_columns.items() -%}
    select {{ name | literal }} as name, {{ lib.text("r." ~ setup.customers_id | ident) }} as customer_id,
        {{ lib.text("r." ~ name | ident) if is_text else "r." ~ name | ident ~ "::float::varchar" }} as value
    from {{ rows }} r {{ "union all" if not loop.last }}
    {% endfor %}
)
select {{ setup.customers | literal }} as source, name, customer_id, {{ data_through | literal }} as data_through,
    now.value
from now full join ({{ latest(setup, data_through) }}) before using (name, customer_id)
where customer_id is not null and now.value is distinct from before.value
order by name, customer_id
{% endmacro %}

{% macro known(setup, before) %}
select customer_id
    {%- for name, is_text in setup.feature_columns.items() %},
    try_cast(min(value) filter (name = {{ name | literal }}) as {{ "varchar" if is_text else "float" }})
        as feature_{{ loop.index }}
    {%- endfor %}
from ({{ latest(setup, before) }})
group by customer_id
{% endmacro %}

{% macro has_all(setup, before) %}
select count(distinct name) = {{ setup.feature_columns | length }}
from _liftdb.column_history where {{ own(setup) }} and data_through < {{ before | literal }}
{% endmacro %}
