{# Customers who have several ids, and categories that have several codes. #}
{% from "lib/ids.sql" import person %}

{# The `customer_id` of some rows, and the other ids of the same customers. #}
{% macro with_other_ids(rows) -%}
(
    select customer_id from {{ rows }}
    union all
    select customer_id from _liftdb.merged_ids
    where survivor in (
        select survivor from _liftdb.merged_ids where person in (select {{ person("customer_id") }} from {{ rows }})
    )
)
{%- endmacro %}

{# Members of a list, with the `customer` and the `current_category` that their purchases are read under. #}
{% macro as_read(members) -%}
(
    select m.*, coalesce(n.survivor, s.customer, n.customer) as customer,
        coalesce(c.survivor, m.category) as current_category
    from {{ members }} m
        left join _liftdb.customer_numbers n on n.customer_id = m.customer_id
        left join _liftdb.merged_ids i on i.customer_id = m.customer_id
        left join _liftdb.customer_numbers s on s.customer_id = i.survivor
        left join _liftdb.merged_codes c on c.category = m.category
)
{%- endmacro %}

{# Stored rows of periods and segments, under today's codes. Where two codes that are now one both have rows in a
   period, the survivor's stand for both, since two rankings cannot be added up. #}
{% macro under_current_codes(rows) -%}
(
    select r.* replace (current_category as category)
    from {{ rows }} r join (
        select period, market, category, coalesce(survivor, category) as current_category
        from (select distinct period, market, category from {{ rows }}) left join _liftdb.merged_codes using (category)
        qualify row_number() over (
            partition by period, market, current_category order by category != current_category, category
        ) = 1
    ) using (period, market, category)
)
{%- endmacro %}
