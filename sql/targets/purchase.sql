{# A target says who is a candidate and what counts as their outcome. This one asks who will buy the category. #}

{% set if_bought, if_not_bought = 1, 0 %}
{% set is_amount = false %}
{% set checks_per_lift = 1 %}
{% set features = {} %}
{% set meaning = "1 if the customer converted in the period, 0 if not" %}
{% set promise = "convert, as a group, at about L times the average rate" %}

{# Which pairs (p) of a customer and a category are candidates. Empty means all. #}
{% macro audience(setup) %}{% endmacro %}
{% set past_audience = "" %}{# The earlier periods in which a pair was one: see scores/sources/counts.sql. #}

{# A group that is a `fraction` of its segment takes a `share` of the events. That share varies less than a binomial
   does, by this factor, because nobody converts twice. #}
{% macro dispersion(share, fraction, event_rate) -%}
greatest(1 - {{ share }} * {{ event_rate }} / {{ fraction }} * (1 - {{ share }}), 0.05)
{%- endmacro %}
