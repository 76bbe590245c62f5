{# Transactions as a source: who is a candidate, and what happened. #}
{% from "lib/features.sql" import features, every_pair %}

{% macro of_customers(purchases, customers, through) %}
from {{ purchases }} semi join {{ customers }} using (customer) where day <= {{ through | literal }}
{% endmacro %}

{# The rows to score: the audience of each category, or those of it `among` some pairs. The model reads `inputs`. #}
{% macro candidates(customers, categories, pairs, people, setup, target, among=none) %}
{% set own = dict(features, **target.features) %}
select k.segment, c.customer, c.place, k.category,
    coalesce(p.purchases, 0) as past_purchases, k.period - p.last_age as last_purchase,
    struct_pack(
        {%- for name, (expression, _) in own.items() %}
        {{ name }} := ({{ expression }})::float{{ "," if not loop.last }}
        {%- endfor %}
        {%- for name in setup.feature_columns %},
        {{ (("Customer" if name | lower in own | map("lower") else "") ~ name) | ident }} := a.feature_{{ loop.index }}
        {%- endfor %}
        {%- if setup.ranker == "per-category" %}, CategoryCode := k.category{% endif %}
    ) as inputs
from {{ every_pair(customers, categories, pairs, among, has_markets=setup.market) }}
    {% if setup.feature_columns %}left join {{ people }} a on a.customer = c.customer{% endif %}
where {{ target.audience(setup) or "true" }}
    {% if setup.audience == "new" %}and p.purchases is null{% endif %}
    {% if setup.audience == "lapsed" %}and p.last_age > {{ setup.lapsed_days | literal }}{% endif %}
{% endmacro %}

{% macro pairs_of(pairs, categories) %}
from {{ pairs }} semi join {{ categories }} using (category_number)
{% endmacro %}

{% macro with_segments(categories, segments) %}
from {{ categories }} join {{ segments }} using (market, category)
{% endmacro %}

{# The columns that ScoreFeatures reads. #}
{% macro stored(rows, but) %}
select columns(lambda name: name not like 'periods%' and name not in ({{ but | map("literal") | join(", ") }}))
from {{ rows }}
{% endmacro %}

{# How many candidates each category has at most. #}
{% macro sizes(categories, totals) %}
select category, sum(active)::bigint
from {{ categories }} join (select market, active from {{ totals }}) using (market)
group by category order by category
{% endmacro %}

{# One row per customer and category bought in the period. #}
{% macro outcomes(purchases, codes, period, target) %}
select category, customer, {{ target.if_bought }} as outcome, spend
from (
    select category_number, customer,
        {{ "coalesce(sum(amount::decimal(38, 6)), 0)" if target.is_amount else "null" }}::double as spend
    from {{ purchases }}
    where day between {{ period.first_day | literal }} and {{ period.last_day | literal }}
    group by category_number, customer
) join {{ codes }} using (category_number)
{% endmacro %}
