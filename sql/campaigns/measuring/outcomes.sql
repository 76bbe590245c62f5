{# What each member of a list did. An outcome is a row of (customer_id, category, converted, spend, revenue, net_revenue,
   sales) for each of the list's rows. A row with no category stands for all of the list's `categories`. #}
{% from "lib/lists.sql" import rows_of %}

{% macro total(amount, condition="true") %}coalesce(sum({{ amount }}::decimal(38, 6)) filter ({{ condition }}), 0)::double{% endmacro %}

{# From the transactions in its window. Revenue is on any category, since an offer may only move spending. #}
{% macro of_sales(list, categories, sales, has_amounts) %}
with members as materialized (select customer_id, category from {{ rows_of("list_members", list.name) }}),
own as materialized (
    from {{ sales }} semi join members using (customer_id)
    where day between {{ list.window.first_day | literal }} and {{ list.window.last_day | literal }}
),
customers as (
    select customer_id, {{ total("amount", "is_purchase") }} as revenue, {{ total("amount") }} as net_revenue, count(*) as sales
    from own group by customer_id
),
bought as (
    select customer_id, category, {{ total("amount") }} as spend from own where is_purchase and category is not null
    group by customer_id, category
    union all
    select customer_id, null, {{ total("amount") }} from own
    where is_purchase and category in (select unnest({{ categories | literal }}::varchar[]) union select category from members)
    group by customer_id
)
select m.customer_id, m.category,
    case when b.customer_id is null then {{ list.target.if_not_bought }} else {{ list.target.if_bought }} end as converted,
    {% if has_amounts -%}
    coalesce(b.spend, 0) as spend, coalesce(c.revenue, 0) as revenue, coalesce(c.net_revenue, 0) as net_revenue,
    {%- else -%}
    null::double as spend, null::double as revenue, null::double as net_revenue,
    {%- endif %}
    coalesce(c.sales, 0) as sales
from members m
    left join bought b on b.customer_id = m.customer_id and b.category is not distinct from m.category
    left join customers c on c.customer_id = m.customer_id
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

{# How the outcomes differ from the stored ones: the rows that late data explains, and those that it does not.
   A list whose transactions were never counted takes any growth for late data, unless most of its buyers have it. #}
{% macro news(list, outcomes) %}
{% set cent = 0.005 %}
with compared as (
    select m.sales as old_sales, o.sales as new_sales, m.converted is null as is_first_news,
        {{ "false" if list.outcome else "coalesce(o.converted != m.converted, false)" }} as has_turned,
        o.converted = {{ list.target.if_bought }} as has_bought, coalesce(o.revenue - m.revenue, 0) as added, o.revenue > 0 as has_spent
    from {{ rows_of("list_members", list.name) }} m
        join {{ outcomes }} o on o.customer_id = m.customer_id and o.category is not distinct from m.category
),
judged as (
    select *, is_first_news or has_turned or abs(added) > {{ cent }} or coalesce(new_sales != old_sales, false) as is_changed,
        added < -{{ cent }} or has_turned and not has_bought or coalesce(new_sales <= old_sales, false) as is_no_growth
    from compared
)
select count(*) filter (is_changed and not is_no_growth), count(*) filter (is_changed and is_no_growth)
    + case when 2 * count(*) filter (old_sales is null and added > {{ cent }}) > count(*) filter (has_spent) then 1 else 0 end
from judged
{% endmacro %}

{% macro save(list, outcomes) %}
update _liftdb.list_members m
set {% if not list.outcome %}converted = o.converted, {% endif -%}
    {% if list.target.is_amount and not list.outcome or list.kind == "plan" %}spend = o.spend, {% endif -%}
    revenue = o.revenue, net_revenue = o.net_revenue, sales = o.sales
from {{ outcomes }} o
where m.list = {{ list.name | literal }} and o.customer_id = m.customer_id and o.category is not distinct from m.category;
update _liftdb.lists set is_measured = true, hindrance = null where list = {{ list.name | literal }};
delete from _liftdb.list_progress where list = {{ list.name | literal }};
{% endmacro %}
