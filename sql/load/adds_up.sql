{% import "load/cells.sql" as cells %}
-- For each amount of one row, whether it is the sum of its column's other rows, of which there must be two.
-- The row itself is among the rows, `copies` times. A shown total may be rounded to the cent.
select
{%- for position, amount in amounts.items() %}
    {% set cell = "trim(c" ~ position ~ ")" -%}
    {% for mark in ("point", "comma") -%}
    {% set stated = cells.value(mark, amount | literal) -%}
    coalesce(count({{ cells.value(mark, cell) }}) >= {{ copies }} + 2 and {{ stated }} <> 0
        and abs(fsum({{ cells.value(mark, cell) }}) - {{ copies + 1 }} * {{ stated }}) <= 0.0051, false)
    {{- " or " if loop.first }}
    {%- endfor %},
{%- endfor %}
from {{ rows }}
