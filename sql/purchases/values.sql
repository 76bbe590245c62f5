{# Ways to read a date or an amount that the loader left alone. Each is offered to the user as it stands here. #}
{% import "load/cells.sql" as cells %}

{% set ways_to_dates = [
    "try_cast(CELL::varchar as timestamp)",
    "try_cast(left(CELL::varchar, 10) as date)",
    "to_timestamp(try_cast(CELL as double))",
    "to_timestamp(try_cast(CELL as double) / 1e3)",
    "to_timestamp(try_cast(CELL as double) / 1e6)",
    "to_timestamp(try_cast(CELL as double) / 1e9)",
    "date '1899-12-30' + floor(try_cast(CELL as double))::integer",
    "date '1960-01-01' + floor(try_cast(CELL as double))::integer",
    "date '1970-01-01' + floor(try_cast(CELL as double))::integer",
    "timestamp '1960-01-01' + to_seconds(try_cast(CELL as double))",
    "try_strptime(left(CELL::varchar, 8), '%Y%m%d')",
    "try_strptime(CELL::varchar, '%Y-%m')",
    "try_strptime(split_part(CELL::varchar, ' ', 1), '%m/%d/%Y')",
    "try_strptime(split_part(CELL::varchar, ' ', 1), '%d/%m/%Y')",
    "try_strptime(split_part(CELL::varchar, ' ', 1), '%d.%m.%Y')",
    "try_strptime(substr(CELL::varchar, 5, 7) || right(CELL::varchar, 4), '%b %d %Y')",
] %}
{% set ways_to_amounts = [
    "try_cast(CELL as double)",
    "try_cast(regexp_replace(CELL::varchar, '[^0-9.-]', '', 'g') as double)",
    "try_cast(replace(regexp_replace(CELL::varchar, '[^0-9,-]', '', 'g'), ',', '.') as double)",
] %}

{# The cells that each way to an amount reads rightly: the others would lose a sign or a decimal mark. #}
{% set amount_shapes = [".*", "[^\\d(.]*\\d+(,\\d{3})*(\\.\\d+)?[^\\d.-]*", "[^\\d(,]*\\d+(\\.\\d{3})*(,\\d+)?[^\\d,-]*"] %}

{# One row per way: the share of the cells that it reads, a digest of its values, one cell with its value, and one
   that it cannot read. A number is a purchase's date only if it lands between 1990 and next year. #}
{% macro tried(rows, value, ways, kind) %}
{% set most_rows = 100000 %}
with readings as (
    select {{ value }}::varchar as _cell, [
        {%- for way in ways %}
        {% if kind == "dates" -%}
        case when year(try({{ way }})) between 1990 and year(current_date) + 1 then try({{ way }})::date::varchar end,
        {%- else -%}
        case when regexp_full_match({{ value }}::varchar, {{ amount_shapes[loop.index0] | literal }}) then ({{ way }})::varchar end,
        {%- endif %}
        {%- endfor %}
    ] as _readings
    from (from {{ rows }} where {{ value }} is not null limit {{ most_rows }})
)
select way, count(reading) / count(*), sum(hash(reading)), max(cell) filter (reading is not null),
    arg_max(reading, cell), min(cell) filter (reading is null)
from (select _cell as cell, unnest(_readings) as reading, generate_subscripts(_readings, 1) as way from readings)
group by way
order by way
{% endmacro %}

{# The currencies that the cells name, the commonest first. #}
{% macro units(rows, value) %}
select unit from (select {{ cells.unit(value ~ "::varchar") }} as unit from {{ rows }})
where unit is not null
group by unit
order by count(*) desc, unit
{% endmacro %}
