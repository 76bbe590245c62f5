{% import "load/cells.sql" as cells %}
{% set fewest_others = 1 if labelled else 2 %}
{% set rounding = 0.001 if labelled else 1e-12 %}{# The rows may be shown rounder than they were summed. #}
-- For each amount of one row, whether it is the sum of its column's other rows. It is itself among them, `copies` times.
select
{%- for position, amount in amounts.items() %}
    {% set cell = "trim(c" ~ position ~ ")" -%}
    {% for mark in ("point", "comma") -%}
    {% set stated = cells.value(mark, amount | literal) -%}
    coalesce(count({{ cells.value(mark, cell) }}) >= {{ copies + fewest_others }} and {{ stated }} <> 0
        and abs(fsum({{ cells.value(mark, cell) }}) - {{ copies + 1 }} * {{ stated }}) <= abs({{ stated }}) * {{ rounding }} + 1e-9, false)
    {{- " or " if loop.first }}
    {%- endfor %},
{%- endfor %}
from {{ rows }}
