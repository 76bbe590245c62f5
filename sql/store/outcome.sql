-- What an outcome's cells hold. `codes` are its lowest values, enough of them to tell codes from amounts.
with _cells as (
    select given::varchar as cell, {{ lib.outcome("given") }} as number, count(*) as times,
        times / sum(times) over () as share, try_cast(given as double) as as_double,
        coalesce(trim(cell), '') = '' or isnan(as_double) is true as is_blank
    from (select {{ outcome }} as given from {{ rows }}) group by given
)
select min(cell) filter (number is null and not is_blank) as unreadable,
    min(cell) filter (isinf(as_double)) as infinite,
    coalesce(sum(share) filter (not isfinite(as_double)), 0) as undefined_share,
    (select coalesce(list((cell, share) order by times desc, cell), [])
        from (from _cells where not is_blank order by times desc, cell limit {{ most_codes }})) as commonest,
    coalesce(sum(share) filter (number is not null), 0) as readable_share,
    coalesce(sum(share) filter (is_blank), 0) as blank_share,
    coalesce(bool_or(number not in (0, 1)), false) as is_amount,
    coalesce(bool_or(number = 0), false) as has_zeros,
    (select coalesce(list(number order by number), [])
        from (select distinct number from _cells where number is not null order by number limit {{ most_codes }})) as codes,
    min(cell) filter (number is not null) as example
from _cells
