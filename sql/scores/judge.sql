{% from "lib/scores.sql" import ranking_quality %}
-- The postmortem of one published month, from its tallies and its evidence.
{% set this = month | literal %}
{% for table in ["lift_checks", "score_bands", "segment_health"] -%}
delete from _liftdb.{{ table }} where month = {{ this }};
{% endfor %}
update _liftdb.score_months set checked_volume = {{ volume }} where month = {{ this }};

insert into _liftdb.lift_checks by name select {{ this }} as month, * from ({% include "scores/checks.sql" %});

{% for kind, width in [("percentile", 5), ("probability", 5), ("probability", 10)] -%}
insert into _liftdb.score_bands
select {{ this }}, market, category, '{{ kind }}', {{ width }}, {{ kind }}_band // {{ width }} * {{ width }} as low,
    sum(customers), sum(conversions), sum(probability_millionths) / 1e6 / sum(customers),
    sum(conversions) / sum(customers) as actual,
    actual * {{ lib.ratio("sum(sum(customers)) over segment", "sum(sum(conversions)) over segment") }}
from _scratch.tallies
where {{ "probability_millionths" if kind == "probability" else "true" }} is not null
group by market, category, low
window segment as (partition by market, category)
order by market, category, low;
{% endfor %}

insert into _liftdb.segment_health
with known as (
    select * from _liftdb.evidence
    where version = {{ version }} and (month = {{ this }} or list_contains({{ earlier | literal }}::date[], month))
),
now as (select * from known where month = {{ this }}),
first_month as (select * from known where month = (select min(month) from known)),
last_month as (select * from known where month = (select max(month) from known where month < {{ this }})),
counted as (
    select market, category, position, sum(customers) as customers, sum(conversions) as conversions
    from _scratch.counting group by all
),
-- The largest gap between this month's and last month's distributions of the raw score.
drift as (
    select market, category, max(abs(gap)) as score_drift
    from (
        select market, category,
            sum(new) over above / sum(new) over segment - sum(old) over above / nullif(sum(old) over segment, 0) as gap
        from (
            select market, category, lowest_score, customers as new, 0 as old from now
            union all
            select market, category, lowest_score, 0, customers from last_month
        )
        window segment as (partition by market, category),
            above as (partition by market, category order by lowest_score desc)
    )
    group by market, category
),
-- Local lift passes 1 where the share of conversions is furthest ahead of the share of customers.
crossings as (
    select market, category, sum(customers) over above / sum(customers) over segment as fraction,
        sum(conversions) over above / sum(customers) over above as rate,
        sum(conversions) over segment / sum(customers) over segment as base_rate
    from now
    window segment as (partition by market, category), above as (partition by market, category order by position)
    qualify rate > base_rate
),
crossing as (
    select * from crossings
    qualify row_number() over (partition by market, category order by fraction * (rate - base_rate) desc, fraction) = 1
),
-- The exact chance that 100 customers above the crossing convert more often than 100 at random.
draws as (
    select market, category, fraction, k,
        exp(lgamma(101) - lgamma(k + 1) - lgamma(101 - k)) as ways,
        ways * rate ** k * (1 - rate) ** (100 - k) as chosen, ways * base_rate ** k * (1 - base_rate) ** (100 - k) as random
    from crossing, range(101) as counts(k)
),
chances as (
    select market, category, 100 * (1 - min(fraction)) as crossing, round(sum(chosen * fewer), 9) as chance
    from (select *, sum(random) over (partition by market, category order by k) - random as fewer from draws)
    group by market, category
),
calibration as (
    select market, category, round(sum(customers * abs(predicted - actual)) / sum(customers), 9) as calibration_error
    from _liftdb.score_bands where month = {{ this }} and kind = 'probability' and width = 5
    group by market, category
),
verdicts as (
    select market, category, case
        when max(min_lift_score) = 1 then 'nothing promised'
        when bool_or(verdict = 'broken') then 'broken'
        when bool_or(verdict = 'within noise') then 'within noise'
        when bool_or(verdict = 'kept' and fraction < 1) then 'kept'
        else 'too little data' end as verdict
    from _liftdb.lift_checks where month = {{ this }}
    group by market, category
)
select {{ this }}, market, category, q.customers, q.conversions, q.auc, c.auc, q.top_lift, c.top_lift,
    calibration_error, score_drift, crossing, chance, verdict,
    -- Decay is a broken promise, or an AUC more than four standard errors under the counting rule's or the model's first.
    verdict = 'broken' or coalesce(q.auc < greatest(
        c.auc - 4 * sqrt(1 / q.conversions + 1 / (q.customers - q.conversions)) / sqrt(12),
        f.auc - 4 * sqrt(1 / q.conversions + 1 / (q.customers - q.conversions) + 1 / f.conversions) / sqrt(12)
    ), false)
from ({{ ranking_quality("now") }}) q
    left join ({{ ranking_quality("counted") }}) c using (market, category)
    left join ({{ ranking_quality("first_month") }}) f using (market, category)
    left join drift using (market, category) left join chances using (market, category)
    left join calibration using (market, category) left join verdicts using (market, category)
order by market, category;
