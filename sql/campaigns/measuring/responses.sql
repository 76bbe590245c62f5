{# Outcomes from another tool's report. #}
{% from "lib/ids.sql" import person, resemblance %}
{% from "lib/lists.sql" import rows_of %}
{% from "lib/merges.sql" import with_other_ids %}

{# One row per person in it. Any yes among their rows is a yes. #}
{% macro read(rows, id, outcome) %}
select person as customer_id, person, {{ resemblance("person") }} as resemblance, coalesce(max(response), 0)::integer as converted
from (select {{ person(lib.text(id | ident)) }} as person, {{ lib.outcome(outcome) }} as response from {{ rows }})
where person is not null
group by person
{% endmacro %}

{% macro of_strangers(name, responses) %}
from {{ responses }}
where person not in (select {{ person("customer_id") }} from {{ with_other_ids(rows_of("list_members", name)) }})
{% endmacro %}

{% macro save(name, responses, outcome) %}
update _liftdb.list_members m
set converted = ({{ person("m.customer_id") }} in (
    select {{ person("customer_id") }} from {{ with_other_ids("(from %s where converted = 1)" % responses) }}
))::integer
where list = {{ name | literal }};
update _liftdb.lists set outcome = {{ outcome | literal }} where list = {{ name | literal }};
delete from _liftdb.list_progress where list = {{ name | literal }};
{% endmacro %}

{% macro drop(name) %}
update _liftdb.list_members set converted = null where list = {{ name | literal }};
update _liftdb.lists set outcome = null, is_measured = false where list = {{ name | literal }};
{% endmacro %}
