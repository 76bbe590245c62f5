{# A policy's offers on their way to the allocator and back. `offers` and a plan are rows of (customer, offer, gain, cost). #}

{% macro names(offers) %}
select offer from {{ offers }} group by offer order by min(cost), offer
{% endmacro %}

{% macro customers(offers) %}
select distinct customer::varchar as customer_id, false as held_out from {{ offers }} where gain > 0
{% endmacro %}

{% macro choices(offers, places, names) %}
select customer, offer, gain, cost, place, list_position({{ names | literal }}, offer) - 1 as number, cost as spend
from {{ offers }} join {{ places }} on customer_id = customer::varchar where gain > 0
{% endmacro %}

{% macro plan(choices, chosen) %}
select customer, offer, gain, cost from {{ choices }} semi join {{ chosen }} using (place, number)
{% endmacro %}
