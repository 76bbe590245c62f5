{#- A leaf's rules as a condition that a user can paste after `where`. -#}
{% for rule in rules -%}
{% set column = rule.feature | ident -%}
{% set test -%}
{{ column }} {{ rule.operator }} {% if rule.value is number %}{{ "%.9g" % rule.value }}
    {%- else %}({{ rule.value | map("literal") | join(", ") }}){% endif %}
{%- endset -%}
{{ "(%s or %s is null)" % (test, column) if rule.takes_missing and rule.feature in incomplete else test -}}
{{ " and " if not loop.last -}}
{% else %}true{% endfor %}
