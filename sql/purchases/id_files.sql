{# The ids in a file that a user gives, and whether they can be the customers'. #}
{% from "lib/ids.sql" import person, resemblance %}
{% from "lib/suppression.sql" import is_suppressed %}
{% from "purchases/erasures.sql" import erased_on %}

{# A column's cells as ids. pandas writes whole numbers as 42.0 when their column has a blank. #}
{% macro cells(rows, column) %}
with written as (select nullif(trim({{ lib.text(column | ident) }}), '') as cell from {{ rows }}),
ids as (
    select case when (select bool_and(regexp_full_match(cell, '\d+(\.0)?')) from written)
        then replace(cell, '.0', '') else cell end as customer_id
    from written
    where cell is not null
)
select customer_id, {{ person("customer_id") }} as person from ids
{% endmacro %}

{% macro as_numbers(rows, column) %}
select try_cast({{ column | ident }} as hugeint) as {{ column | ident }} from {{ rows }}
where regexp_full_match({{ column | ident }}::varchar, '[1-9]\d*')
{% endmacro %}

{% macro distinct_ids(parts) %}
select distinct customer_id, person, {{ resemblance("customer_id") }} as resemblance
from (
    select null::varchar as customer_id, null::varchar as person where false
    {% for part in parts %}union all select customer_id, person from {{ part }} {% endfor %}
)
{% endmacro %}

{# Which kinds of character an id has. All e-mail addresses are of one kind. #}
{% macro characters(id) -%}
(case when contains({{ id }}, '@') then 'address' else concat_ws(' ',
    case when regexp_matches({{ id }}, '\pL') then 'letters' end,
    case when regexp_matches({{ id }}, '\d') then 'digits' end,
    case when regexp_matches({{ id }}, '[^\pL\d]') then 'signs' end) end)
{%- endmacro %}

{# One row per form that is common among a sample of ids: its kinds of character, and its lengths. Where lengths vary,
   a newcomer's may be one more or less, and an address may have any length. #}
{% macro forms(ids) %}
{% set sample_size, rare, unusual = 5000, 0.01, 0.1 %}
with sampled as (
    select customer_id, {{ characters("customer_id") }} as characters, len(customer_id) as length
    from (select customer_id from {{ ids }} order by hash(customer_id) limit {{ sample_size }})
),
common as (
    select characters, count(*) as ids, quantile_disc(customer_id, 0.5) as example,
        quantile_disc(length, {{ unusual }}) as usual_shortest,
        quantile_disc(length, {{ rare }}) as low, quantile_disc(length, 1 - {{ rare }}) as high
    from sampled
    group by characters
    having count(*) >= {{ rare }} * (select count(*) from sampled)
)
select characters, ids, example, usual_shortest,
    case when characters = 'address' then 0 else low - (low < high)::integer end as shortest,
    case when characters != 'address' then high + (low < high)::integer end as longest
from common
{% endmacro %}

{% macro has_form(id, forms) -%}
exists (
    from {{ forms }} f
    where f.characters = {{ characters(id) }} and len({{ id }}) >= f.shortest
        and coalesce(len({{ id }}) <= f.longest, true)
)
{%- endmacro %}

{% macro is_known(row, customers) -%}
({{ row }}.person in (select person from {{ customers }}) or {{ is_suppressed(row ~ ".customer_id") }}
    or {{ erased_on(row ~ ".customer_id") }} is not null)
{%- endmacro %}

{# The column's name, if it is rather the first id of a file with no header. A file's only line is one. #}
{% macro header_as_id(header, cells, customers, form_suffices) %}
with forms as (from ({{ forms(customers) }}) union all from ({{ forms(cells) }}))
select customer_id, person from {{ header }} h
where {{ is_known("h", customers) }} or regexp_full_match(customer_id, '\S+@\S+|\+?\d+')
    {% if form_suffices %}or {{ has_form("h.customer_id", "forms") }} or not exists (from {{ cells }}){% endif %}
{% endmacro %}

{# One row, with the fields of `Evidence`. Numbers may match the customers' by chance if they often repeat, if most are
   shorter than the customers' are, or if they count the rows from 0 or 1. #}
{% macro evidence(ids, customers) %}
with forms as ({{ forms(customers) }}),
judged as (
    select customer_id, person, try_cast(customer_id as hugeint) as number,
        {{ is_known("i", customers) }} as is_known, {{ has_form("i.customer_id", "forms") }} as has_form
    from {{ ids }} i
),
counted as (
    select count(*) as cells, count(distinct person) as people, count(distinct person) filter (is_known) as known,
        count(*) filter (has_form) as in_form, count(number) = count(*) as is_digits,
        median(len(customer_id)) as usual_length, min(number) as lowest, max(number) as highest,
        min(customer_id) filter (not has_form) as example_out_of_form, min(customer_id) as example
    from judged
)
select known, 2 * in_form > cells, is_digits,
    is_digits and coalesce(
        2 * people < cells
        or usual_length < (select usual_shortest from forms where characters = 'digits')
        or (lowest in (0, 1) and highest - lowest + 1 = cells), false),
    coalesce(example_out_of_form, example),
    (select example from forms order by ids desc, example limit 1)
from counted
{% endmacro %}

{# How many rows say something, but not of whom. #}
{% macro blanks(rows, column, others) %}
select count(*) from {{ rows }}
where coalesce(trim({{ column | ident }}::varchar), '') = ''
    and trim(concat({% for other in others %}{{ other | ident }}::varchar, {% endfor %}'')) != ''
{% endmacro %}
