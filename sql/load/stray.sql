{% import "load/cells.sql" as cells %}
-- No row, unless the column is numbers but for a few cells: then the commonest of those, and how many there are.
with counted as (
    select trim({{ column | ident }}) as cell, count(*) as cells,
        regexp_full_match(cell, '[-+−($€£¥ ]*[.,]?\d[\d.,''’\pZ]*([eE][-+]?\d+)?[-)%$€£¥\pZ]*') as is_number
    from {{ rows }}
    where not {{ cells.missing("cell") }}
    group by cell
),
totals as (
    select sum(cells) filter (is_number) as numbers, sum(cells) filter (not is_number) as strays,
        count(*) filter (is_number) as different_numbers, count(*) filter (not is_number) as different_strays,
        first(cell order by cells desc, cell) filter (not is_number) as stray,
        bool_or(regexp_full_match(cell, '0\d+')) as is_codes
    from counted
)
select stray, strays
from totals
where not is_codes and strays > 0
    and (numbers >= 19 * strays or (strays = 1 and numbers >= 3) or (different_strays <= 3 and different_numbers > 20))
