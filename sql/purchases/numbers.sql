{# Numbers for customer ids and category codes. Without `by_number`, as on Spark, a customer's key is their id. #}
{% import "lib/control.sql" as control %}
{% import "lib/suppression.sql" as suppression %}
{% from "lib/ids.sql" import person %}

{% macro digest(id="customer_id") %}{{ lib.digest(id, "customer") }}::uinteger{% endmacro %}

{% macro add_customers(rows, session) %}
insert into _liftdb.customer_numbers by name
select (select coalesce(max(customer), 0) from _liftdb.customer_numbers) + row_number() over (order by customer_id)
        as customer,
    customer_id, {{ digest() }} as digest,
    {{ suppression.shown("customer_id", session) }} as is_suppressed,
    {{ control.shown_by_draw("customer_id", session) }} as in_control_group
from (select distinct customer_id from {{ rows }} anti join _liftdb.customer_numbers using (customer_id))
where customer_id is not null
order by customer
{% endmacro %}

{% macro last_number() %}
select coalesce(max(customer), 0) from _liftdb.customer_numbers
{% endmacro %}

{# Give the merged ids whose numbers come `after` one their survivor, who may need a number first. #}
{% macro link(after, session) %}
{% set merged %}(
    select n.customer, n.customer_id as own_id, i.survivor as customer_id, i.first
    from _liftdb.merged_ids i join _liftdb.customer_numbers n on i.person = {{ person("n.customer_id") }}
    where n.customer > {{ after }}
){% endset %}
{{ add_customers(merged, session) }};
update _liftdb.customer_numbers n
set survivor = nullif(s.customer, m.customer), first_id = m.first, digest = {{ digest("m.first") }}
from {{ merged }} m join _liftdb.customer_numbers s using (customer_id)
where n.customer = m.customer;
{% endmacro %}

{% macro link_again(session) %}
update _liftdb.customer_numbers set survivor = null, first_id = null, digest = {{ digest() }}
where first_id is not null;
{{ link(0, session) }}
{% endmacro %}

{% macro add_categories(rows) %}
insert into _liftdb.category_numbers by name
select (select coalesce(max(category_number), 0) from _liftdb.category_numbers) + row_number() over (order by category)
        as category_number,
    category
from (select distinct category from {{ rows }}) anti join _liftdb.category_numbers using (category)
where category is not null
{% endmacro %}

{% macro keyed(rows, by_number) %}
{% if by_number -%}
select * exclude (customer_id)
from (select customer, customer_id from _liftdb.customer_numbers) join {{ rows }} using (customer_id)
{%- else -%}
select * rename (customer_id as customer) from {{ rows }}
{%- endif %}
{% endmacro %}

{% macro named(rows, by_number) %}
{% if by_number -%}
select r.*, n.customer_id from {{ rows }} r join _liftdb.customer_numbers n using (customer)
{%- else -%}
select *, customer as customer_id from {{ rows }}
{%- endif %}
{% endmacro %}

{% macro placed(rows, by_number, ids) %}
{% if by_number -%}
select r.*, place, digest
from {{ rows }} r join (
    select customer, digest,
        (row_number() over (order by {{ "coalesce(first_id, customer_id), " if ids }}customer_id))::integer as place
    from _liftdb.customer_numbers semi join {{ rows }} using (customer)
) using (customer)
{%- elif ids -%}
select r.*, coalesce(i.first, r.customer) as place, {{ digest("coalesce(i.first, r.customer)") }} as digest
from {{ rows }} r left join {{ ids }} i on i.customer_id = r.customer
{%- else -%}
select * exclude (customer_id), customer as place, {{ digest() }} as digest from ({{ named(rows, false) }})
{%- endif %}
{% endmacro %}

{# A value that changes whenever the flags of those who must not be contacted may have. #}
{% macro withholding() %}
select concat_ws(' ', count(*), sum(hash(person_digest)), (
    select seed || ' ' || share from _liftdb.control_groups where until is null
), (select sum(hash(person)) from _liftdb.merged_draws where is_overturned))
from _liftdb.suppressed
{% endmacro %}

{% macro mark_withheld(session) %}
update _liftdb.customer_numbers n
set is_suppressed = now.is_suppressed, in_control_group = now.in_control_group
from (
    select customer, {{ suppression.shown("customer_id", session) }} as is_suppressed,
        {{ control.shown_by_draw("customer_id", session) }} as in_control_group
    from _liftdb.customer_numbers
) now
where n.customer = now.customer
    and (n.is_suppressed != now.is_suppressed or n.in_control_group != now.in_control_group)
{% endmacro %}
