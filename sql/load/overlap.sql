{% set moment = date | ident %}
-- No row, unless two files' dates overlap. Then the pair that shares most rows: the days that both cover, the earlier
-- file's rows in those, and the rows that are in both.
with spans as (
    select {{ file }} as file, min({{ moment }}) as starts, max({{ moment }}) as ends from {{ table }} group by all
),
pairs as (  -- Each file and the next to start. If no such pair overlaps, none does.
    select lag(file) over by_start as earlier, file as later, starts, least(ends, lag(ends) over by_start) as ends
    from spans
    where starts is not null
    window by_start as (order by starts, file)
),
sides as (
    select earlier, later, starts, ends, unnest([earlier, later]) as file from pairs where earlier is not null and starts <= ends
),
shared as (
    select earlier, later, starts, ends, digest,
        count(*) filter (file = earlier) as in_earlier, count(*) filter (file = later) as in_later
    from sides join (
        select {{ file }} as file, {{ moment }} as moment, hash({{ columns | map("ident") | join(", ") }}) as digest from {{ table }}
    ) using (file)
    where moment between starts and ends
    group by all
)
select earlier, later, starts::date, ends::date, sum(in_earlier), sum(least(in_earlier, in_later)) as repeats
from shared
group by earlier, later, starts, ends
having sum(in_earlier) > 0
order by repeats desc, later
limit 1
