-- One row per month with purchases. A month is complete if the quiet days at its end are no more than usual for
-- this feed, as when a shop closes at weekends, or if the feed goes on after it with more than a few stray rows.
-- A run of months that is cut off from the rest and holds under 1% of the purchases is taken for mistyped dates.
with days as (
    select day, sum(purchases) as purchases, day - lag(day) over (order by day) as gap
    from _scratch.days group by day
),
feed as (select least(coalesce(quantile_disc(gap, 0.95), 1), 31) as usual_gap from days),
months as (
    select date_trunc('month', day)::date as month, sum(purchases)::bigint as volume,
        min(day) as first_day, max(day) as final_day
    from days group by all
),
runs as (select *, 12 * year(month) + month(month) - row_number() over (order by month) as run from months)
select month, volume, first_day, final_day,
    last_day(month) - final_day < usual_gap or sum(volume) over (order by month desc) > 1.05 * volume as is_complete,
    sum(volume) over (partition by run) < 0.01 * sum(volume) over () as is_stray
from runs, feed
order by month
