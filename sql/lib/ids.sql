{# When two ids are one person. #}
{% set padding = " \t\r\n\u00a0\u200b\ufeff" | literal %}

{# What is the same for every spelling of an id that surely means that person: neither an e-mail address nor a UUID has letter case. #}
{% macro person(id) -%}
(case when contains({{ id }}, '@') or {{ id }} like '%________-____-____-____-____________%' then lower(nfc_normalize(trim({{ id }}, {{ padding }}))) else trim({{ id }}, {{ padding }}) end)
{%- endmacro %}

{# What is the same for spellings that may mean that person. It drops letter case, accents, punctuation, leading zeros
   and a spreadsheet's ".0", and from an address its display name, "mailto:" and "+tag". #}
{% macro resemblance(id) -%}
{% set address %}regexp_replace(regexp_replace({{ id }}, '(?i)^.*(<|mailto:)', ''), '\+[^@]*@', '@'){% endset -%}
regexp_replace(lower(strip_accents(
    case when contains({{ id }}, '@') then {{ address }} else regexp_replace({{ id }}, '\.0+$', '') end
)), '^[^\pL1-9]+|[^\pL\pN@]', '', 'g')
{%- endmacro %}
