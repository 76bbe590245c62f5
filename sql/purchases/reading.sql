{# The user's transactions, cast once and numbered. `values` has the SQL of each thing that is read from a row. #}

{# How R and spreadsheets write a missing id. Taken for one customer, it would top every list. #}
{% set no_customer = "('NA', 'N/A')" %}
{% set is_purchase = "(amount is null or amount > 0)" %}

{# The user's rows that meet --where, under liftdb's own names but still in their own types. #}
{% macro renamed(rows, values) -%}
(
    select {{ values.customer }} as _liftdb_customer, ({{ values.date }})::date as _liftdb_day,
        {{ values.category or "'all'" }} as _liftdb_category, {{ values.market or "null" }} as _liftdb_market,
        ({{ values.amount or 1 }})::double as _liftdb_amount
    from {{ rows }} {% if values.where %}where {{ values.where }}{% endif %}
)
{%- endmacro %}

{# One row per day, with a number that changes with any of its rows, whatever their order. They add up across parts.
   Another release of DuckDB may hash otherwise, which costs only the time to read everything again. #}
{% macro fingerprints(rows, values) %}
select _liftdb_day as day,
    sum(hash(_liftdb_customer, _liftdb_category, _liftdb_market, _liftdb_amount) >> 32)::bigint + count(*)
        as fingerprint
from {{ renamed(rows, values) }}
where isfinite(_liftdb_day)
group by _liftdb_day
{% endmacro %}

{% macro whole_fingerprints(parts) %}
select day, sum(fingerprint)::bigint as fingerprint from {{ parts }} group by day
{% endmacro %}

{% macro among(day, days) -%}
{{ day }} between {{ days | min | literal }} and {{ days | max | literal }}
    and {{ day }} in (select unnest({{ days | map("string") | list | literal }}::date[]))
{%- endmacro %}

{# The sales: all of them, or those of some `days`. #}
{% macro cast(rows, values, days=none) %}
from (
    select {{ lib.text("_liftdb_customer") }} as customer_id, {{ lib.text("_liftdb_category") }} as category,
        {{ lib.text("_liftdb_market") }} as market, _liftdb_day as day, _liftdb_amount as amount
    from {{ renamed(rows, values) }}
    where {{ among("_liftdb_day", days) if days else "isfinite(_liftdb_day)" }}
)
where customer_id not in {{ no_customer }} and (amount is null or isfinite(amount))
{% endmacro %}

{% macro codes(sales) %}
select distinct category from {{ sales }}
{% endmacro %}

{% macro numbered(sales, categories) %}
select customer, category_number, market, day, amount from {{ sales }} left join {{ categories }} using (category)
{% endmacro %}

{% macro until(sales, day) %}
from {{ sales }} where day <= {{ day | literal }}
{% endmacro %}

{% macro purchases(sales) %}
from {{ sales }} where {{ is_purchase }}
{% endmacro %}

{# Each day's sales, its purchases, those of them that have an amount, and the sum of those amounts' logs in
   thousandths. They add up across parts. #}
{% macro day_sums(sales) %}
select day, count(*) as sales, count(*) filter ({{ is_purchase }}) as purchases,
    count(*) filter (amount > 0) as priced,
    sum(case when amount > 0 then (1000 * ln(amount))::integer end)::bigint as log_amounts
from {{ sales }}
group by day
{% endmacro %}

{# What was counted from a day is still right while the day has the same `stamp`. That is its fingerprint, except that
   an erasure leaves it as it was: results that are in stay when a customer is forgotten. #}
{% macro days(found, sums) %}
select day, fingerprint, fingerprint as stamp
    {%- for name in ["sales", "purchases", "priced", "log_amounts"] %},
    coalesce(sum({{ name }}), 0)::bigint as {{ name }}
    {%- endfor %}
from {{ found }} left join {{ sums }} using (day)
group by day, fingerprint
{% endmacro %}

{% macro create(copy, is_temporary) %}
create {{ "temp" if is_temporary }} table if not exists {{ copy.sales }} (
    customer integer, category_number integer, market varchar, day date, amount double
);
create {{ "temp" if is_temporary }} table if not exists {{ copy.days }} (
    day date, fingerprint bigint, stamp bigint, sales bigint, purchases bigint, priced bigint, log_amounts bigint,
    is_sorted boolean
);
{% endmacro %}

{# The days that are new, gone or different. #}
{% macro changed(copy, found) %}
select day from {{ copy.days }} stored full join {{ found }} found using (day)
where stored.fingerprint is distinct from found.fingerprint
{% endmacro %}

{% macro renew_days(copy, days, changed, keep_stamps) %}
{% if keep_stamps -%}
update {{ copy.days }} stored
set fingerprint = now.fingerprint, sales = coalesce(now.sales, 0), purchases = coalesce(now.purchases, 0),
    priced = coalesce(now.priced, 0), log_amounts = coalesce(now.log_amounts, 0), is_sorted = false
from (from (select day from {{ copy.days }} where {{ among("day", changed) }}) left join {{ days }} using (day)) now
where stored.day = now.day
{%- else -%}
delete from {{ copy.days }} where {{ among("day", changed) }};
insert into {{ copy.days }} by name select *, false as is_sorted from {{ days }} where {{ among("day", changed) }}
{%- endif %}
{% endmacro %}

{% macro renew_sales(copy, fresh, changed) %}
delete from {{ copy.sales }} where {{ among("day", changed) }};
insert into {{ copy.sales }} from {{ fresh }};
{% endmacro %}

{% macro of_days(sales, days) %}
from {{ sales }} where {{ among("day", days) }}
{% endmacro %}

{# How many rows the copy has, and how many of them came after it was last sorted. #}
{% macro unsorted(copy) %}
select coalesce(sum(sales), 0), coalesce(sum(sales) filter (not is_sorted), 0) from {{ copy.days }}
{% endmacro %}

{# Sort `step` customers at a time, up to the `last`, so that no sort outgrows the memory. #}
{% macro sort(copy, last, step) %}
{% set sorted = copy.sales ~ "_sorted" %}
create {{ "temp" if sorted.startswith("temp.") }} table {{ sorted }} as from {{ copy.sales }} limit 0;
{% for first in range(1, last + 1, step) -%}
insert into {{ sorted }} from {{ copy.sales }}
where customer between {{ first }} and {{ [first + step - 1, last] | min }}
order by customer, category_number;
{% endfor -%}
drop table {{ copy.sales }};
alter table {{ sorted }} rename to {{ copy.sales.partition(".")[2] }};
update {{ copy.days }} set is_sorted = true;
{% endmacro %}

{% macro unread(days) %}
update {{ days }} set fingerprint = null
{% endmacro %}

{% macro copies(schema) %}
select table_name[6:] from duckdb_tables()
where database_name = current_database() and schema_name = {{ schema | literal }} and table_name like 'days%'
{% endmacro %}

{# How many rows there are, and how many are not purchases, by reason. #}
{% macro skipped(rows, values) %}
select (select count(*) from {{ rows }}) as total,
    (select count(*) from {{ rows }}) - count(*) as "do not meet --where",
    count(*) filter (coalesce({{ lib.text("_liftdb_customer") }} in {{ no_customer }}, true)) as "have no customer",
    count(*) filter (_liftdb_day is null) as "have no date",
    count(*) filter (_liftdb_amount <= 0) as "are refunds or free"
from {{ renamed(rows, values) }}
{% endmacro %}
