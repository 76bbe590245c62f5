-- What an outcome's cells hold. `codes` are its lowest values, enough of them to tell codes from amounts.
with _cells as (
    select given::varchar as cell, {{ lib.outcome("given") }} as number, count(*) as times
    from (select {{ outcome }} as given from {{ rows }}) group by given
)
select min(cell) filter (case when number is null then lower(trim(cell)) not in ('', 'nan') else isinf(number) end) as unreadable,
    coalesce(bool_or(number not in (0, 1)), false) as is_amount,
    coalesce(bool_or(number = 0), false) as has_zeros,
    coalesce(sum(times) filter (number is null) / sum(times), 0) as blank_share,
    (select coalesce(list(number order by number), [])
        from (select distinct number from _cells where number is not null order by number limit {{ most_codes }})) as codes,
    min(cell) filter (number is not null) as example
from _cells
