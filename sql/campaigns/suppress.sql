{# Change the standing do-not-contact list. `ids` comes from ids.sql. #}
{% from "lib/ids.sql" import resemblance %}

{# How many of the ids are known, and an id that is nobody's with the customer whom it resembles, if they would stay. #}
{% macro vet(ids, known) %}
select (select count(distinct person) from {{ ids }} semi join {{ known }} using (person)), (
    select min([i.customer_id, k.customer_id]) from {{ ids }} i join {{ known }} k using (resemblance)
    where i.person not in (select person from {{ known }}) and k.person not in (select person from {{ ids }})
        and md5(i.person) not in (select person_digest from _liftdb.suppressed)
        and md5(k.person) not in (select person_digest from _liftdb.suppressed)
)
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

{# The members who are spelled nearly as someone on it, and whether each is a customer in their own right. #}
{% macro lookalikes(members, known) %}
select distinct customer_id, customer_id in (select customer_id from {{ known }}) as is_known from {{ members }}
where md5({{ resemblance("customer_id") }}) in (select resemblance_digest from _liftdb.suppressed)
order by customer_id
{% endmacro %}
