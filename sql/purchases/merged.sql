{# Rows under the surviving ids and codes. `ids` and `codes` are the resolved maps, or none where there is no map. #}
{% from "lib/ids.sql" import person %}

{# The rows with the key of their customer's `survivor`, which is their own unless they were merged. #}
{% macro with_survivors(rows, ids, by_number) %}
{% if not ids -%}
select *, customer as survivor from {{ rows }}
{%- elif by_number -%}
select r.*, coalesce(n.survivor, customer) as survivor
from {{ rows }} r
    left join (select customer, survivor from _liftdb.customer_numbers where survivor is not null) n using (customer)
{%- else -%}
select r.*, coalesce(i.survivor, r.customer) as survivor
from {{ rows }} r left join {{ ids }} i on i.person = {{ person("r.customer") }}
{%- endif %}
{% endmacro %}

{% macro as_survivors(rows) %}
select * exclude (survivor) replace (survivor as customer) from {{ rows }}
{% endmacro %}

{% macro recoded(rows, codes) %}
select r.* replace (coalesce(c.survivor, category) as category)
from {{ rows }} r left join {{ codes }} c using (category)
{% endmacro %}

{# The merged ids that have a row in a customer table, as each part of it holds them. #}
{% macro described(rows, ids) %}
select r.customer_id, i.person, i.survivor from {{ rows }} r
    join {{ ids }} i on i.person = {{ person("r.customer_id") }}
{% endmacro %}

{# Each merged id that has no such row, and the id whose row it borrows: the survivor's if there is one. #}
{% macro loans(described) %}
select i.customer_id as borrower, lender
from _liftdb.merged_ids i join (
    select survivor, arg_min(customer_id, (customer_id != survivor, customer_id)) as lender
    from {{ described }} group by survivor
) using (survivor)
where i.customer_id not in (select customer_id from {{ described }})
{% endmacro %}

{% macro with_borrowed(rows, loans) %}
from {{ rows }}
union all
select r.* replace (borrower as customer_id) from {{ rows }} r join {{ loans }} on lender = r.customer_id
{% endmacro %}

{% macro only_survivors(rows) %}
select * exclude (survivor) from {{ rows }} where customer = survivor
{% endmacro %}

{% macro first_named(rows, ids) %}
select r.* replace (coalesce(i.first, r.customer_id) as customer_id)
from {{ rows }} r left join {{ ids }} i on i.survivor = r.customer_id and i.customer_id = i.survivor
{% endmacro %}
