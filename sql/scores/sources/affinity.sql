{# What customers buy elsewhere, for udfs/scores/affinity.py to learn from and lib/features.sql to apply. #}
{% from "lib/features.sql" import strength %}
{% set units = 1000000 %}{# Tastes are summed in whole millionths, so neither row order nor threads move them. #}

{# The most bought categories, which predict the others, and then the rest of those to score. #}
{% macro categories(totals, codes, scored, most) %}
with ranked as (
    select category, sum(buyers)::bigint as buyers, row_number() over (order by sum(buyers) desc, category) as place
    from {{ totals }} where category is not null group by category
)
select category_number, buyers, (row_number() over (order by place) - 1)::integer as position,
    place <= {{ most }} as is_leading
from ranked join {{ codes }} using (category)
where is_leading or category in (select category from {{ scored }})
order by position
{% endmacro %}

{# One row per customer. Those who bought none of the categories have empty lists. #}
{% macro strengths(pairs, customers, categories) %}
select coalesce(positions, []) as positions, coalesce(strengths, []) as strengths
from {{ customers }} left join (
    select customer, list(position) as positions, list({{ strength }}) as strengths
    from {{ pairs }} p semi join {{ customers }} using (customer) join {{ categories }} using (category_number)
    group by customer
) using (customer)
{% endmacro %}

{# The first of a customer's tastes is 1, which meets the constant that is first in a category's appeals. #}
{% macro with_tastes(customers, pairs, loadings, directions) %}
select customers.*,
    [1 {%- for n in range(directions) %}, coalesce(taste_{{ n }}, 0) / {{ units }}{% endfor %}]::float[] as tastes
from {{ customers }} customers left join (
    select customer {%- for n in range(directions) %}, sum(strength * loading_{{ n }})::bigint
        as taste_{{ n }}{% endfor %}
    from (select customer, category_number, {{ strength }} as strength from {{ pairs }} p) join (
        select category_number
            {%- for n in range(directions) %}, ({{ units }} * loadings[{{ n + 1 }}])::bigint
                as loading_{{ n }}{% endfor %}
        from {{ loadings }}
    ) using (category_number)
    group by customer
) using (customer)
{% endmacro %}

{% macro with_appeals(categories, appeals) %}
select categories.*, list_prepend(constant, appeals)::float[] as appeals, own::float as own_appeal
from {{ categories }} categories join {{ appeals }} using (category_number)
{% endmacro %}
