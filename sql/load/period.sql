-- The days that the incoming rows cover, how many of them have no date, and how many stored rows fall in those days.
with covered as (
    select min({{ column | ident }})::date as first_day, max({{ column | ident }})::date as last_day,
        count(*) - count({{ column | ident }}) as undated
    from {{ incoming }}
)
select first_day, last_day, undated,
    (select count(*) from {{ table | ident }} as stored
    where stored.{{ column | ident }}::date between covered.first_day and covered.last_day)
from covered
