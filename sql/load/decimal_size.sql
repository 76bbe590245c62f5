-- The most digits before and after the point in a column of decimals written out. Infinity fits no decimal.
with written as (
    select ltrim({{ column | ident }}, '-') as digits, strpos(digits, '.') as point
    from {{ rows }}
    where {{ column | ident }} <> 'nan'
)
select coalesce(max(case when digits = 'inf' then 1000 when point > 0 then point - 1 else strlen(digits) end), 0),
    coalesce(max(case when point > 0 then strlen(digits) - point end), 0)
from written
