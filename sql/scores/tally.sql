-- Scores and outcomes boiled down to what every curve and check needs. The rows add up across buckets.
-- Each key below falls with the rank, so together they cut a segment into about a thousand runs of customers.
select market, category, tallies.* exclude (segment)
from (
    select segment, ceil(100 * ln(reached))::integer as position,
        {% if lift_scores -%}
        floor(lift_score)::integer as whole_lift, least(floor(20 * probability + 1e-9), 19)::integer * 5 as probability_band,
        ((20::bigint * (size - reached)) // size)::integer * 5 as percentile_band,
        min(lift_score) as lift_score, arg_min(lift_floor, lift_score) as lift_floor,
        sum((1e6 * probability)::bigint)::bigint as probability_millionths,
        {% endif -%}
        count(*) as customers, count(o.outcome) as conversions, min(raw_score) as lowest_score, max(raw_score) as highest_score
    from ({{ rows }}) join {{ segments }} using (segment) left join _scratch.outcomes o using (category, customer_id)
    where o.customer_id is null or o.outcome is not null
    group by all
) tallies join {{ segments }} using (segment)
