{#- For each minimum LiftScore, how the customers at or above it did. Given a segment's events, the group's share of
    them is about binomial; the interval (Wilson's) and the test (likelihood ratio) rest on that. The error in
    what was credited to contacts counts as fewer trials. -#}
{% import "lib/forecast.sql" as forecast %}
{% set fine_steps_under = 3 %}{# A segment that reaches this lift is checked at whole numbers only. #}
with stepped as (
    select *, case when max(lift_step) over (partition by market, category) < {{ fine_steps_under * target.checks_per_lift }}
        then {{ target.checks_per_lift }} else 1 end as levels_per_lift
    from {{ tallies }}
),
levels as (
    select market, category, levels_per_lift, lift_step * levels_per_lift // {{ target.checks_per_lift }} as level,
        sum(customers) as customers, sum(conversions) as conversions, sum(total) as total, sum(squares) as squares,
        sum(added_error) as added_error, min(lift_score) as predicted, arg_min(lift_floor, lift_score) as lift_floor
    from stepped
    group by market, category, levels_per_lift, level
),
groups as (
    select market, category, levels_per_lift, level, predicted, lift_floor,
        coalesce(lag(level) over (partition by market, category order by level) + 1, levels_per_lift) as lowest_level,
        sum(customers) over above as reached, sum(conversions) over above as converted,
        reached / sum(customers) over segment as fraction,
        {{ lib.ratio("sum(total) over above", "sum(total) over segment") }} as share,
        sum(total) over segment / sum(customers) over segment as base_rate,
        {{ lib.ratio("sum(squares) over segment", "sum(total) over segment") }} as event_size,
        sum(total) over segment / event_size as events,
        {{ lib.ratio("sum(added_error) over above - share * sum(added_error) over segment",
            "sum(total) over segment") }}
            as share_error
    from levels
    window segment as (partition by market, category), above as (partition by market, category order by level desc)
),
shares as (
    select *, least(lift_floor * fraction, events / (events + 1)) as promised,
        1 / ({{ target.dispersion("share", "fraction", "(base_rate / event_size)") }} / events
            + round(share_error ** 2 / greatest(share * (1 - share), 1e-9), 12)) as trials,
        {{ lib.z95 }} ** 2 / trials as pull,
        sqrt(pull * share * (1 - share) + pull ** 2 / 4) as reach,
        count(*) filter (fraction < 1) over () as tests
    from groups
),
tested as (
    select *, case when share < promised then sqrt(greatest(2 * trials * (
        case when share > 0 then share * ln(share / promised) else 0 end + (1 - share) * ln((1 - share) / (1 - promised))
    ), 0)) else 0 end as z
    from shares
),
judged as (
    select *, coalesce(case when events is not null then
        {{ forecast.verdict("share / fraction", "lift_floor", forecast.is_far_short("z", "tests"), "promised * events") }}
    end, 'too little data') as verdict,
        unnest(range(lowest_level, level + 1)) as min_level
    from tested
)
select market, category, min_level / levels_per_lift as min_lift_score, min_level = level as is_distinct,
    reached::bigint as customers, converted::bigint as conversions, fraction, base_rate, predicted, lift_floor,
    share / fraction as actual,
    case when fraction = 1 then actual else (share + pull / 2 - reach) / (1 + pull) / fraction end as actual_low,
    case when fraction = 1 then actual else (share + pull / 2 + reach) / (1 + pull) / fraction end as actual_high,
    verdict
from judged
order by market, category, min_lift_score
