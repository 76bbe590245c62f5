{# Customer ids that a user gives, and those that liftdb knows. #}
{% from "lib/ids.sql" import person, resemblance %}

{# `columns` has each table's id column, and whether its name may itself be the first id of a list with no header. #}
{% macro read(columns) %}
select distinct customer_id, {{ person("customer_id") }} as person, {{ resemblance("customer_id") }} as resemblance
from (
    select null::varchar as customer_id
    {% for rows, column, header_too in columns -%}
    union all select trim({{ lib.text(column | ident) }}) from {{ rows }}
    {% if header_too %}union all select {{ column | literal }}{% endif %}
    {% endfor %}
)
where customer_id is not null
{% endmacro %}

{# Everyone whom a list could be drawn from, and those in `also`. With `ids`, only these. #}
{% macro known(ids, schemas, also) %}
with everyone as (
    select customer_id from _liftdb.uplift_scores where experiment in (select experiment from _liftdb.experiments where has_scored_ids)
    union select customer_id from _liftdb.list_members
    {% for schema in schemas %}union select CustomerId from {{ schema }}ScoreHistory where Period = (select Period from {{ schema }}Status) {% endfor %}
    {% if also %}union select customer_id from {{ also }}{% endif %}
)
select customer_id, {{ person("customer_id") }} as person from everyone
{% if ids %}where person in (select person from {{ ids }}){% endif %}
{% endmacro %}

{% macro count_people(ids) %}
select count(distinct person) from {{ ids }}
{% endmacro %}

{% macro of_texts(texts) %}
select {{ person("customer_id") }} as person, customer_id from (select unnest({{ texts | literal }}::varchar[]) as customer_id)
{% endmacro %}

{% macro strangers(ids, known) %}
select customer_id from {{ ids }} anti join {{ known }} using (person)
{% endmacro %}

{# Each pair of one of the `ids` and an id `among` others that resembles it, and is not itself one of them. With
   `are_digests`, the ids' two forms are MD5 digests. #}
{% macro lookalikes(ids, among, are_digests) %}
{% set hash = "md5" if are_digests else "" %}
with others as (select distinct customer_id from {{ among }})
select distinct i.customer_id, o.customer_id
from others o join {{ ids }} i on i.resemblance = {{ hash }}({{ resemblance("o.customer_id") }})
where {{ hash }}({{ person("o.customer_id") }}) not in (select person from {{ ids }})
order by all
{% endmacro %}

{# How many rows say something, but not of whom. #}
{% macro blanks(rows, column, others) %}
select count(*) from {{ rows }}
where coalesce(trim({{ column | ident }}::varchar), '') = ''
    and trim(concat({% for other in others %}{{ other | ident }}::varchar, {% endfor %}'')) != ''
{% endmacro %}
