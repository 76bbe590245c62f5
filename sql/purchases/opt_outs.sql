{# Change the standing do-not-contact list. `ids` comes from id_files.sql. #}
{% from "lib/suppression.sql" import is_suppressed %}

{% macro not_yet_on_it(people) %}
from {{ people }} where not {{ is_suppressed("customer_id") }}
{% endmacro %}

{% macro digests() %}
select null::varchar as customer_id, person_digest as person, resemblance_digest as resemblance from _liftdb.suppressed
{% endmacro %}

{% macro add(ids) %}
insert into _liftdb.suppressed by name
select md5(person) as person_digest, min(md5(resemblance)) as resemblance_digest from {{ ids }}
where md5(person) not in (select person_digest from _liftdb.suppressed)
group by person order by person_digest
{% endmacro %}

{% macro remove(ids) %}
delete from _liftdb.suppressed where person_digest in (select md5(person) from {{ ids }})
{% endmacro %}

{% macro size() %}
select count(*) from _liftdb.suppressed
{% endmacro %}
