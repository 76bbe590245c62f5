{# Find and erase the customers in `ids`. #}
{% from "lib/ids.sql" import person %}

{# Whether an id is too unusual to stand in a text by chance: an address, a long number, or a code with a digit. #}
{% macro is_distinctive(id) -%}
(contains({{ id }}, '@') or regexp_matches({{ id }}, '\d{9}')
    or (len({{ id }}) >= 6 and regexp_matches({{ id }}, '\pL') and regexp_matches({{ id }}, '\d')))
{%- endmacro %}

{# Whether a text mentions one of the ids, in any letter case. A distinctive id counts wherever it is a whole word.
   Any other, such as 5 or West, counts only where SQL gives it as a customer's: compared with a column that has one
   of the `id_names`, named as one, or in a list of values. An error message may also quote it, or show a line
   of a file that has it. #}
{% macro mentions_an_id(text, ids, id_names, is_message=false) -%}
{% set patterns = [
    "\\b<COLUMN>\"?(::\\w+| as \\w+\\))?\\s*(==?|!=|<>|(not\\s+)?(in|i?like)\\b)"
        ~ "\\s*([(\\[]([^)\\]]*,)?)?\\s*'?<ID>'?(\\s|[,;:)\\]]|$)",
    "(^|[\\s,(])'?<ID>'?\\s*(=|as)\\s*\"?<COLUMN>\\b",
    "\\bvalues\\s*(\\(.*\\)\\s*,\\s*)?\\(\\s*'?<ID>'?\\s*[,)]",
] + (["'<ID>'", "It starts: (.*[,;|\\t\"])?<ID>([,;|\\t\"]|$)"] if is_message else []) -%}
{% set column -%}
'(' || array_to_string([regexp_escape(name) for name in {{ id_names | literal }}], '|') || ')'
{%- endset -%}
exists (
    from {{ ids }}
    where case when not contains(lower({{ text }}), lower(person)) then false
        when {{ is_distinctive("person") }}
            then regexp_matches({{ text }}, '(?i)(^|[^\w.])' || regexp_escape(person) || '(\W|$)')
        else regexp_matches({{ text }}, '(?is)' || replace(
            replace({{ patterns | join("|") | literal }}, '<COLUMN>', {{ column }}), '<ID>', regexp_escape(person)
        )) end
)
{%- endmacro %}

{% macro ids_in(rows, column) %}
select {{ lib.text(column | ident) }} as customer_id from {{ rows }}
{% endmacro %}

{% macro rows_with(ids, texts) %}
select count(*) from {{ ids }} where list_contains({{ texts | literal }}::varchar[], customer_id)
{% endmacro %}

{# A list's figures stay as they are, so it counts the members that it loses. #}
{% macro count_erased_members(ids) %}
update _liftdb.lists l set erased = erased + e.customers, erased_held_out = erased_held_out + e.held_out
from (
    select list, count(*) as customers, count(*) filter (held_out) as held_out from _liftdb.list_members
    where is_first and {{ person("customer_id") }} in (select person from {{ ids }}) group by list
) e
where e.list = l.list
{% endmacro %}

{# Copy a Parquet file of Spark's without the customers. #}
{% macro copy_without(file, target, ids) %}
copy (
    from read_parquet({{ file | literal }}, hive_partitioning = false) t
    where not exists (from {{ ids }} i where i.person = {{ person("t.customer_id") }})
) to {{ target | literal }} (format parquet)
{% endmacro %}

{# Free text that mentions one of the customers goes whole. #}
{% macro erase_texts(ids, id_names) %}
update _liftdb.runs set error = '(erased)' where {{ mentions_an_id("error", ids, id_names, is_message=true) }};
update _liftdb.lists set query = '(erased)' where {{ mentions_an_id("query", ids, id_names) }};
{% endmacro %}

{# The user's views whose definition mentions one of the customers. #}
{% macro mentions(ids, id_names, ours) %}
select schema_name, view_name from duckdb_views()
where database_name = current_database() and not list_contains({{ ours | literal }}, view_name)
    and {{ mentions_an_id("sql", ids, id_names) }}
{% endmacro %}
