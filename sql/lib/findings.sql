{# How an estimate becomes a verdict. Only the views use these. The terminal and the report print what the views say. #}

{% set LEVEL = 0.05 %}

{# What a contact did to the outcome called `what`, such as "raised conversions". It is NULL if there is no p-value.

   Each of the `arms` is one more chance of a false claim, so a plain claim needs the test to pass with its level
   shared among them. It also needs the adjusted interval to agree. Otherwise the claim starts with "perhaps". #}
{% macro of_effect(what, effect, p_value, arms, adjusted_low, adjusted_high) -%}
case when {{ p_value }} >= {{ LEVEL }} then 'no clear effect'
    when {{ p_value }} is not null then
        case when {{ p_value }} * {{ arms }} >= {{ LEVEL }} or 0 between {{ adjusted_low }} and {{ adjusted_high }}
            then 'perhaps ' else '' end
        || case when {{ effect }} > 0 then 'raised ' else 'lowered ' end || {{ what }} end
{%- endmacro %}

{# One of three verdicts, by where an interval lies: above 0, below 0, or across it. It is NULL with no interval. #}
{% macro of_interval(low, high, above, below, across) -%}
case when {{ low }} > 0 then {{ above }} when {{ high }} < 0 then {{ below }}
    when {{ low }} is not null then {{ across }} end
{%- endmacro %}

{% macro of_revenue(low, high) -%}
{{ of_interval(low, high, "'raised revenue'", "'lowered revenue'", "'no clear effect'") }}
{%- endmacro %}

{% macro of_profit(low, high) -%}
{{ of_interval(low, high, "'made money'", "'lost money'", "'no clear gain or loss'") }}
{%- endmacro %}

{# How a running list stands, from a row of _liftdb.list_progress. In a lapse set, fewer lapses are ahead. #}
{% macro standing(low, high, target) -%}
case when not coalesce({{ low }} > 0 or {{ high }} < 0, false) then 'too early to call'
    when ({{ low }} > 0) = ({{ target }} != 'lapse') then 'ahead' else 'behind' end
{%- endmacro %}
