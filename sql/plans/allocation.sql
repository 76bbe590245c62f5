{# What the allocator reads. #}

{% macro places(customers) %}
select customer_id, held_out, (row_number() over (order by held_out, {{ lib.digest("customer_id", "place") }}, customer_id) - 1)::integer as place
from {{ customers }}
{% endmacro %}

{% macro sizes(places) %}
select count(*), count(*) filter (not held_out) from {{ places }}
{% endmacro %}

{% macro choices(choices) %}
select place, number::integer, gain::double, spend::double from {{ choices }} where isfinite(gain) and isfinite(spend)
{% endmacro %}
