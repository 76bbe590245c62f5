{# A published period keeps the ids and the codes that it was scored under. #}

{% macro categories(tables, period) %}
select distinct category from {{ tables }}.segments where period = {{ period.first_day | literal }} order by category
{% endmacro %}

{# Each segment's code, and the one that it has today. #}
{% macro segments(tables, period) %}
select segment, category, coalesce(survivor, category) as current_category
from {{ tables }}.segments left join _liftdb.merged_codes using (category)
where period = {{ period.first_day | literal }}
{% endmacro %}

{% macro remembered(scores, segments) %}
select customer, current_category as category, past_purchases, last_purchase
from {{ scores }} join {{ segments }} using (segment)
where last_purchase is not null
{% endmacro %}

{% macro customers(scores) %}
select distinct customer from {{ scores }}
{% endmacro %}

{# The scored keys of each customer who was scored under any but their survivor's. #}
{% macro scored_under(customers) %}
from (select distinct customer, survivor from {{ customers }})
where survivor in (select survivor from {{ customers }} where customer != survivor)
{% endmacro %}

{% macro as_scored(outcomes, scored_under, segments) %}
select o.* replace (k.category as category, coalesce(s.customer, o.customer) as customer)
from {{ outcomes }} o
    join (select distinct category, current_category from {{ segments }}) k on k.current_category = o.category
    left join {{ scored_under }} s on s.survivor = o.customer
{% endmacro %}
