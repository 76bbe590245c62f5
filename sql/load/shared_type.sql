{% set cell = column | ident %}
-- A type that holds the column of both tables. Where no other does, that is text: a double rounds long ids.
with pooled as (
{%- if "VARCHAR" in types or "BOOLEAN" in types %}
    select '' as cell
{%- else %}
    select {{ cell }} as cell from {{ tables[0] }} union all select {{ cell }} from {{ tables[1] }}
{%- endif %}
)
select case when any_value(typeof(cell)) not in ('FLOAT', 'DOUBLE') then any_value(typeof(cell))
    {% if types | select("in", ["BIGINT", "UBIGINT", "HUGEINT"]) | list -%}
    when max(abs(try_cast(cell as double))) >= 2 ** 53 then 'VARCHAR'
    {% endif -%}
    else 'DOUBLE' end
from pooled
