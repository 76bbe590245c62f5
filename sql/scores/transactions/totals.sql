-- Totals per market and category, and in a row of its own each market's customers. They add up across buckets.
select market, category, 0 as customers, count(*) as buyers,
    count(*) filter (p.last_age <= 28) as buyers_28, count(*) filter (p.last_age <= 91) as buyers_91,
    count(*) filter (p.weeks & 240 > 0) as earlier, count(*) filter (p.weeks & 240 > 0 and p.weeks & 15 > 0) as again,
    sum(bit_count(p.weeks))::bigint as weeks, sum(p.recent_weeks)::bigint as recent_weeks,
    sum(p.fast)::bigint as fast, sum(p.slow)::bigint as slow
from _scratch.pair_features p join _scratch.customer_features using (customer_id)
group by market, category
union all by name
select market, count(*) as customers from _scratch.customer_features group by market
