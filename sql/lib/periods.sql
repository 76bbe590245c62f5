{# A set of periods is a number whose bit k stands for the period that began k periods before a cut-off. #}
{% set last_bit = 61 %}
{% set longest = 100000 %}{# More days than any history has, and few enough to add to a date. #}

{# How many periods before the cut-off's a day is. #}
{% macro ago(day, cutoff, every) -%}
{% if every == "week" %}({{ cutoff | literal }} - ({{ day }}) + 6) // 7
{%- else %}datediff('{{ every }}', {{ day }}, {{ cutoff | literal }}){% endif %}
{%- endmacro %}

{# The period that holds a day. #}
{% macro holding(day, cutoff, every) -%}
(1::bigint << least({{ ago(day, cutoff, every) }}, {{ last_bit + 1 }}))
{%- endmacro %}

{# The periods that began after a day. #}
{% macro after(day, cutoff, every) -%}
((1::bigint << least(greatest({{ ago(day, cutoff, every) }}, 0), {{ last_bit + 1 }})) - 1)
{%- endmacro %}

{# The periods that began after a day, by at most so many days. #}
{% macro soon_after(day, days, cutoff, every) -%}
{{ after(day, cutoff, every) }} - {{ after(day ~ " + " ~ [days, longest] | min, cutoff, every) }}
{%- endmacro %}
