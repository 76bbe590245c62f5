{# The customers that liftdb knows, and ids that resemble theirs. #}
{% from "lib/ids.sql" import person, resemblance %}

{# Every stored column that could hold a customer id. #}
{% macro stored_columns() %}
select schema_name, table_name, column_name, data_type
from duckdb_columns() semi join duckdb_tables() using (table_oid)
where database_name = current_database() and (not starts_with(schema_name, '_liftdb') or column_name = 'customer_id')
order by all
{% endmacro %}

{# Everyone who is scored or listed, in the user's `columns`, or in `also`. With `ids`, only these. With
   `under_every_id`, the ids that they were merged with are known too. #}
{% macro known(ids, schemas, also, columns, under_every_id) %}
with everyone as (
    select customer_id from _liftdb.uplift_scores
    where experiment in (select experiment from _liftdb.experiments where has_scored_ids)
    union select customer_id from _liftdb.list_members
    {% for schema in schemas -%}
    union select CustomerId from {{ schema }}ScoreHistory where Period = (select Period from {{ schema }}Status)
    {% endfor -%}
    {% for column in columns -%}
    union select {{ lib.text("id") }} from (select distinct {{ column.name | ident }} as id from {{ column.rows }})
    {% endfor -%}
    {% if also %}union select customer_id from {{ also }}{% endif %}
),
people as (select customer_id, {{ person("customer_id") }} as person from everyone where customer_id is not null)
from (
    from people
    {% if under_every_id -%}
    union all
    select customer_id, person from _liftdb.merged_ids anti join people using (person)
    where survivor in (select survivor from _liftdb.merged_ids semi join people using (person))
    {% endif -%}
)
{% if ids %}where person in (select person from {{ ids }}){% endif %}
{% endmacro %}

{% macro count_people(ids) %}
select count(distinct person) from {{ ids }}
{% endmacro %}

{% macro of_texts(texts) %}
select {{ person("customer_id") }} as person, customer_id
from (select unnest({{ texts | literal }}::varchar[]) as customer_id)
{% endmacro %}

{% macro among(ids, known) %}
from {{ ids }} semi join {{ known }} using (person)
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
