{# The columns that a policy may take as each customer's value. #}
{% import "lib/uplift.sql" as uplift %}

{% macro tried(experiment, sample) %}
insert into _liftdb.uplift_amounts by name
select {{ experiment.name | literal }} as experiment, __position as position, __id as customer_id, __amounts as amounts
from {{ sample.rows }} where len(__amounts) > 0
order by __position
{% endmacro %}

{# A column that the scored table lacks is none. #}
{% macro scored(name, columns, rows, id) %}
delete from _liftdb.uplift_amounts where experiment = {{ name | literal }} and position is null;

insert into _liftdb.uplift_amounts by name
select {{ name | literal }} as experiment, {{ uplift.customer_id(id) }} as customer_id, {{ uplift.numbers(columns) }} as amounts
from {{ rows }} where {{ (columns | select | list | length > 0) | literal }}
{% endmacro %}
