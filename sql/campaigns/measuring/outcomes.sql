{# What each member of a list did. An outcome is a row of (customer_id, category, converted, spend, revenue, net_revenue,
   sales) for each of the list's rows. A row with no category stands for all of the list's `categories`. #}
{% from "lib/lists.sql" import rows_of %}
{% from "lib/merges.sql" import as_read %}
{% from "purchases/calendar.sql" import within %}
{% from "purchases/reading.sql" import is_purchase %}

{% macro total(amount, condition="true") %}coalesce(sum({{ amount }}::decimal(38, 6)) filter ({{ condition }}), 0)::double{% endmacro %}

{# From the transactions in its window. Revenue is on any category, since an offer may only move spending. #}
{% macro of_sales(list, categories, sales, has_amounts) %}
with members as materialized (
    select customer_id, category, customer, current_category, is_listed_twice
    from {{ as_read(rows_of("list_members", list.name)) }}
),
own as materialized (
    select customer, category, amount, {{ is_purchase }} as is_purchase
    from {{ sales.rows }} semi join members using (customer) left join {{ sales.categories }} using (category_number)
    where {{ within(list.window) }}
),
customers as (
    select customer, {{ total("amount", "is_purchase") }} as revenue, {{ total("amount") }} as net_revenue,
        count(*) as sales
    from own group by customer
),
bought as (
    select customer, category, {{ total("amount") }} as spend from own where is_purchase and category is not null
    group by customer, category
    union all
    select customer, null, {{ total("amount") }} from own
    where is_purchase
        and category in (
            select unnest({{ categories | literal }}::varchar[]) union select current_category from members
        )
    group by customer
)
select m.customer_id, m.category,
    case when is_listed_twice then null
        when b.customer is null then {{ list.target.if_not_bought }} else {{ list.target.if_bought }} end as converted,
    {% if has_amounts -%}
    coalesce(b.spend, 0) as spend, coalesce(c.revenue, 0) as revenue, coalesce(c.net_revenue, 0) as net_revenue,
    {%- else -%}
    null::double as spend, null::double as revenue, null::double as net_revenue,
    {%- endif %}
    coalesce(c.sales, 0) as sales
from members m
    left join bought b on b.customer = m.customer and b.category is not distinct from m.current_category
    left join customers c on c.customer = m.customer
{% endmacro %}

{# From the outcomes that a check of its period saved, for the categories that have them. #}
{% macro of_period(list, tables, outcomes) %}
{% set own %}from {{ outcomes }} o
    where o.outcome = {{ list.target.if_bought }} and o.customer_id = m.customer_id and o.category = coalesce(m.category, o.category)
{%- endset %}
select customer_id, category,
    case when exists ({{ own }}) then {{ list.target.if_bought }} else {{ list.target.if_not_bought }} end as converted,
    (select coalesce(sum(o.spend), 0) {{ own }}) as spend, null::double as revenue, null::double as net_revenue, null::bigint as sales
from {{ rows_of("list_members", list.name) }} m
where exists (
    from {{ tables }}.segments s
    where s.period = {{ list.period.first_day | literal }} and s.is_checked and s.category = coalesce(m.category, s.category)
)
{% endmacro %}

{# The categories that count for any of a list's rows. #}
{% macro categories(name, categories) %}
select distinct unnest(case when category is null then {{ categories | literal }}::varchar[] else [category] end)
from (select distinct category from {{ rows_of("list_members", name) }})
{% endmacro %}

{# Whether any member's outcome is not the stored one. A figure that was never stored is no difference. #}
{% macro differ(list, outcomes) %}
{% set cent = 0.005 %}
select coalesce(bool_or(
    {% if not list.outcome %}o.converted is distinct from m.converted or {% endif -%}
    abs(o.revenue - m.revenue) > {{ cent }} or abs(o.net_revenue - m.net_revenue) > {{ cent }} or o.sales != m.sales
        {%- if not list.outcome %} or abs(o.spend - m.spend) > {{ cent }}{% endif %}
), false)
from {{ rows_of("list_members", list.name) }} m
    join {{ outcomes }} o on o.customer_id = m.customer_id and o.category is not distinct from m.category
{% endmacro %}

{# DuckDB updates rows ten times as fast when they come in the order in which they are stored. #}
{% macro save(list, outcomes, stamp) %}
update _liftdb.list_members m
set {% if not list.outcome %}converted = o.converted, {% endif -%}
    {% if list.target.is_amount and not list.outcome or list.kind == "plan" %}spend = o.spend, {% endif -%}
    revenue = o.revenue, net_revenue = o.net_revenue, sales = o.sales
from (
    select m.rowid as place, o.*
    from _liftdb.list_members m
        join {{ outcomes }} o on o.customer_id = m.customer_id and o.category is not distinct from m.category
    where m.list = {{ list.name | literal }}
    order by place
) o
where m.list = {{ list.name | literal }} and m.rowid = o.place;
update _liftdb.lists set is_measured = true, hindrance = null, stamp = {{ stamp | literal }}
where list = {{ list.name | literal }};
delete from _liftdb.list_progress where list = {{ list.name | literal }};
{% endmacro %}
