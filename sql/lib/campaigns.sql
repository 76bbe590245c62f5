{# Whether a text holds one of the ids as a whole word. #}
{% macro mentions_an_id(text) -%}
exists (
    from _scratch.ids
    where case when contains({{ text }}, customer_id)
        then regexp_matches({{ text }}, '(^|\W)' || regexp_escape(customer_id) || '(\W|$)') end
)
{%- endmacro %}
