{# Change the standing do-not-contact list. `ids` comes from id_files.sql. #}
{% from "lib/ids.sql" import resemblance %}
{% from "lib/suppression.sql" import is_suppressed %}

{% macro not_yet_on_it(people) %}
from {{ people }} where not {{ is_suppressed("customer_id") }}
{% endmacro %}

{% macro digests() %}
select null::varchar as customer_id, person_digest as person, resemblance_digest as resemblance from _liftdb.suppressed
{% endmacro %}

{% macro add(ids) %}
delete from _liftdb.suppressed where is_inherited;
insert into _liftdb.suppressed by name
select md5(person) as person_digest, min(md5(resemblance)) as resemblance_digest from {{ ids }}
where md5(person) not in (select person_digest from _liftdb.suppressed)
group by person order by person_digest
{% endmacro %}

{% macro remove(ids) %}
delete from _liftdb.suppressed where not is_inherited and person_digest in (select md5(person) from {{ ids }})
{% endmacro %}

{% macro size() %}
select count(*) from _liftdb.suppressed where not is_inherited
{% endmacro %}

{% macro share() %}
delete from _liftdb.suppressed where is_inherited;
insert into _liftdb.suppressed by name
with ids as materialized (select *, {{ is_suppressed("person") }} as is_suppressed from _liftdb.merged_ids)
select md5(person) as person_digest, md5({{ resemblance("customer_id") }}) as resemblance_digest, true as is_inherited
from ids
where not is_suppressed and survivor in (select survivor from ids where is_suppressed)
{% endmacro %}

{# The map is about to lose these ids, so their opt-outs must stand by themselves. #}
{% macro make_own(ids) %}
update _liftdb.suppressed set is_inherited = false where person_digest in (select md5(person) from {{ ids }})
{% endmacro %}
