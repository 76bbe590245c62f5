{# Which of a category's recent buyers will not buy it in the period. Many of them buy it later.
   purchase.sql explains each name. #}

{% set if_bought, if_not_bought = 0, 1 %}
{% set is_amount = false %}
{% set checks_per_lift = 4 %}{# Most customers lapse, so lifts are small. #}
{% set features = {} %}
{% set meaning = "1 if the customer did not buy the category in the period, 0 if they did" %}
{% set promise = "lapse, as a group, at about L times the average rate" %}

{% macro audience(setup) %}p.last_age <= {{ setup.lapsed_days | literal }}{% endmacro %}
{% set past_audience = "periods_recent" %}

{# At rates this high, the customers outside the group narrow the share's spread as much as those inside do. #}
{% macro dispersion(share, fraction, event_rate) -%}
greatest(1 - {{ event_rate }} * {{ share }} * (1 - {{ share }}) / greatest({{ fraction }} * (1 - {{ fraction }}), 1e-9), 0.05)
{%- endmacro %}
