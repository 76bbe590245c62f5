-- The customers' own columns. A copy is kept, so that a later change to their table cannot break or double the scores.
{% if setup.customers -%}
select {{ lib.text(setup.customers_id | ident) }} as customer_id
    {%- for column in columns %}, {{ column | ident }} as c{{ loop.index }}{% endfor %}
from _liftdb_customers
{%- else -%}
select null::varchar as customer_id limit 0
{%- endif %}
