{% from "lib/scores.sql" import dispersion %}
-- Step 2: for each whole L, how the customers with LiftScore >= L did. Given a segment's conversions, the
-- group's share of them is about binomial; the interval (Wilson's) and the test (likelihood ratio) rest on that.
with wholes as (
    select market, category, whole_lift, sum(customers) as customers, sum(conversions) as conversions,
        min(lift_score) as predicted, arg_min(lift_floor, lift_score) as lift_floor
    from _scratch.tallies
    group by market, category, whole_lift
),
groups as (
    select market, category, whole_lift, predicted, lift_floor,
        coalesce(lag(whole_lift) over (partition by market, category order by whole_lift), 0) + 1 as lowest_whole,
        sum(customers) over above as reached, sum(conversions) over above as converted,
        nullif(sum(conversions) over segment, 0) as total,
        sum(conversions) over segment / sum(customers) over segment as base_rate,
        reached / sum(customers) over segment as fraction
    from wholes
    window segment as (partition by market, category), above as (partition by market, category order by whole_lift desc)
),
shares as (
    select *, converted / total as share, least(lift_floor * fraction, total / (total + 1)) as promised,
        total / {{ dispersion("share", "fraction", "base_rate") }} as trials,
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
    select *, case
        when total is null then 'too little data'
        when share / fraction >= lift_floor then 'kept'
        -- All of a month's checks share one 2% chance of a false alarm, however many there are.
        when {{ lib.normal_tail("z") }} * tests < 0.02 then 'broken'
        when promised * total < 10 then 'too little data'
        else 'within noise' end as verdict,
        unnest(range(lowest_whole, whole_lift + 1))::integer as min_lift_score
    from tested
)
select market, category, min_lift_score, min_lift_score = whole_lift as is_distinct,
    reached::bigint as customers, converted::bigint as conversions, fraction, base_rate, predicted, lift_floor,
    share / fraction as actual,
    case when fraction = 1 then actual else (share + pull / 2 - reach) / (1 + pull) / fraction end as actual_low,
    case when fraction = 1 then actual else (share + pull / 2 + reach) / (1 + pull) / fraction end as actual_high,
    verdict
from judged
order by market, category, min_lift_score
