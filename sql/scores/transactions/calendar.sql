-- One row per month with purchases. A month is complete once there is later data, or if the quiet days at its
-- end are no more than usual for this feed, as when a shop closes at weekends.
with days as (
    select day, sum(purchases) as purchases, day - lag(day) over (order by day) as gap
    from _scratch.days group by day
),
feed as (select max(day) as last_day, coalesce(quantile_disc(gap, 0.95), 1) as usual_gap from days)
select date_trunc('month', day)::date as month, sum(purchases)::bigint as volume, min(day), max(day),
    any_value(last_day + usual_gap::integer) > last_day(min(day)) as is_complete
from days, feed
group by date_trunc('month', day)
order by month
