{# What belongs to a customer follows them to their other ids. #}
{% from "lib/ids.sql" import person, resemblance %}
{% from "purchases/erasures.sql" import ids_and_days %}

{# Every id of the merged customers who were erased under any of them, with the latest such day. #}
{% macro erased() %}
select customer_id, person, {{ resemblance("customer_id") }} as resemblance, survivor, erased_on
from _liftdb.merged_ids join (
    select survivor, max(erased_on) as erased_on
    from _liftdb.merged_ids join _liftdb.erasures on person_digest = md5(person)
    group by survivor
) using (survivor)
{% endmacro %}

{% macro share_erasures(erased) %}
delete from _liftdb.erasures where person_digest in (select md5(person) from {{ erased }});
insert into _liftdb.erasures by name select md5(person) as person_digest, erased_on from {{ erased }};
{% endmacro %}

{# Those of them who have no row after their erasure in any of the `sales`. #}
{% macro still_gone(erased, sales) %}
from {{ erased }}
where true
{%- for each in sales %}
    and survivor not in (
        select survivor
        from {{ erased }} join ({{ ids_and_days(each.column.rows, each.column.name, each.moment) }}) using (person)
        where day > erased_on
    )
{%- endfor %}
{% endmacro %}

{# How many codes of a map's links the purchases or the lists have had. #}
{% macro known_codes(given) %}
select count(*) from (
    select category from _liftdb.category_numbers union select category from _liftdb.list_members
)
where category in (select unnest([old, new]) from {{ given }})
{% endmacro %}

{# The members of some lists who are on their list under another id too. #}
{% macro listed_twice(lists) %}
select list, m.customer_id, survivor
from _liftdb.list_members m join _liftdb.merged_ids i on i.person = {{ person("m.customer_id") }}
where is_first and list_contains({{ lists | literal }}::varchar[], list)
qualify count(*) over (partition by list, survivor) > 1
{% endmacro %}

{# Mark them, and return the lists in which that changed anything. #}
{% macro mark_listed_twice(lists, twice) %}
update _liftdb.lists l set listed_twice = (select count(distinct survivor) from {{ twice }} t where t.list = l.list)
where list_contains({{ lists | literal }}::varchar[], list);
update _liftdb.list_members m set is_listed_twice = not is_listed_twice
where list_contains({{ lists | literal }}::varchar[], list)
    and is_listed_twice != exists (from {{ twice }} t where t.list = m.list and t.customer_id = m.customer_id)
returning list
{% endmacro %}
