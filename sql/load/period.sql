{% set moment = (column | ident) ~ "::timestamp" %}
{% set has_time = "moment::time <> time '00:00'" %}
{% set month_days = 31 %}
-- The span that the incoming rows replace, how many of them have no date, how many stored rows fall in the span,
-- and the first month of those stored rows in which no incoming row falls.
-- The span is whole days, unless the extracts were cut in the middle of one, as by another time zone: where the first
-- or last day's stored times all lie outside the incoming ones, the span stops short of them.
with arriving as not materialized (select {{ moment }} as moment from {{ incoming }}),
kept as not materialized (select {{ moment }} as moment from {{ table }}),
covered as (
    select min(moment) as earliest, max(moment) as latest, count(*) - count(moment) as undated,
        bool_or({{ has_time }}) as has_times
    from arriving
),
edges as (
    select  -- Stored rows at midnight may be whole days, unless the month before them has times too.
        bool_or(has_times and {{ has_time }} and earliest::date - moment::date between 0 and {{ month_days }})
            and not bool_or(moment::date = earliest::date and moment between earliest and latest) as is_cut_at_earliest,
        bool_or(has_times)
            and not bool_or(moment::date = latest::date and moment between earliest and latest) as is_cut_at_latest
    from kept, covered
),
span as (
    select undated,
        case when is_cut_at_earliest then earliest else earliest::date end as starts,
        case when is_cut_at_latest then latest else latest::date + time '23:59:59.999999' end as ends
    from covered, edges
),
overlapped as (
    select date_trunc('month', moment)::date as month, count(*) as stored
    from kept, span
    where moment between starts and ends
    group by month
),
months as (select distinct date_trunc('month', moment)::date as month from arriving)
select starts, ends, undated,
    (select coalesce(sum(stored), 0) from overlapped),
    (select min(month) from overlapped anti join months using (month))
from span
