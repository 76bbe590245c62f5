{# What lists that share days do to each other: whom they reach, and how evenly. #}
{% import "lib/balance.sql" as balance %}
{% from "lib/lists.sql" import overlap, rows_of %}
{% from "lib/merges.sql" import with_other_ids %}

{% macro neighbours(name) %}
select b.*, b.list in (select list from _liftdb.list_results where conversions is not null) as has_results
from {{ rows_of("lists", name) }} a join _liftdb.lists b on {{ overlap("a", "b") }}
{% endmacro %}

{% macro contacted(name) -%}
{{ with_other_ids("(from %s where not held_out)" % rows_of("list_members", name)) }}
{%- endmacro %}

{# The first row of each member, with their surviving id as `who`. #}
{% set members %}(
    select m.*, coalesce(survivor, customer_id) as who
    from _liftdb.list_members m left join _liftdb.merged_ids using (customer_id) where is_first
){% endset %}

{# Mark the members of these lists whom a stored list contacted in their days. What a dropped one left stays. #}
{% macro mark_from_scratch(lists) %}
update _liftdb.list_members set reached_by = null where reached_by = 'stored' and list in (select list from {{ lists }});
with pairs as (select a.list, list(b.list) as others from {{ lists }} a join _liftdb.lists b on {{ overlap("a", "b") }} group by a.list),
own as (
    select list, customer_id, who, others from {{ members }} join pairs using (list) where reached_by is null
)
update _liftdb.list_members m set reached_by = 'stored'
from (
    select distinct own.list, own.customer_id from {{ members }} c join own using (who)
    where not c.held_out and list_contains(others, c.list)
) reached
where m.is_first and m.list = reached.list and m.customer_id = reached.customer_id
{% endmacro %}

{% macro count_marks(lists) %}
with counts as materialized (
    select list, held_out, offer, count(*) as customers from _liftdb.list_members
    where reached_by is not null and list in (select list from {{ lists }}) group by all
)
update _liftdb.list_results r
set muddied = (select coalesce(sum(customers), 0) from counts c where c.list = r.list and c.held_out),
    contacted_twice = (
        select coalesce(sum(customers), 0) from counts c where c.list = r.list and not c.held_out and c.offer is not distinct from r.offer
    )
where list in (select list from {{ lists }})
{% endmacro %}

{% macro mark_again() %}
{{ mark_from_scratch("_liftdb.lists") }};
{{ count_marks("_liftdb.lists") }};
{% endmacro %}

{# A list has come into its neighbours' days. #}
{% macro arrive(name, neighbours) %}
update _liftdb.list_members set reached_by = 'stored'
where is_first and reached_by is null and list in (select list from {{ neighbours }}) and customer_id in {{ contacted(name) }};
{{ count_marks(neighbours) }};
update _liftdb.list_members set reached_by = 'stored'
where list = {{ name | literal }} and is_first and customer_id in (
    select own.customer_id from {{ members }} other join {{ members }} own using (who)
    where own.list = {{ name | literal }} and not other.held_out and other.list in (select list from {{ neighbours }})
);
insert into _liftdb.list_balance by name {{ balance.of_reach(rows_of("lists", name)) }};
{% endmacro %}

{# A list is about to be dropped. What it did to its neighbours that have results is kept for good. #}
{% macro keep_traces(name, neighbours) %}
update _liftdb.list_members set reached_by = 'dropped'
where is_first and list in (select list from {{ neighbours }} where has_results) and customer_id in {{ contacted(name) }};
update _liftdb.list_balance set is_other_dropped = true
where other = {{ name | literal }} and list in (select list from {{ neighbours }} where has_results);
{% endmacro %}

{# A list is no longer in the days of those that were its neighbours. #}
{% macro leave(name, neighbours) %}
delete from _liftdb.list_balance
where other = {{ name | literal }} and not is_other_dropped or list = {{ name | literal }} and test = 'reach';
update _liftdb.list_members set reached_by = null where list = {{ name | literal }};
{{ mark_from_scratch(neighbours) }};
{{ count_marks(neighbours) }};
{% endmacro %}
