-- What an outcome's cells hold.
with cells as (
    select ({{ outcome }})::varchar as cell, {{ lib.outcome(outcome) }} as number from {{ rows }}
)
select min(cell) filter (case when number is null then lower(trim(cell)) not in ('', 'nan') else isinf(number) end) as unreadable,
    coalesce(bool_or(number not in (0, 1)), false) as is_amount
from cells
