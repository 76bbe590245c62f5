{#- One row per segment: its ranking, its calibration, its worst verdict, and whether the model has decayed there.
    `history` is the same model's evidence of earlier periods. -#}
{% import "scores/checks/ranking.sql" as ranking %}
{% set decay_errors = 4 %}{# Decay is a broken promise, or an AUC this many standard errors under counting's or the model's first. #}
with first_period as (from {{ history }} where period = (select min(period) from {{ history }})),
last_period as (from {{ history }} where period = (select max(period) from {{ history }})),
calibration as (
    select market, category, round(sum(customers * abs(predicted - actual)) / sum(customers), 9) as calibration_error
    from {{ bands }} where kind = 'probability' and width = 5
    group by market, category
),
verdicts as (
    select market, category, case
        when max(min_lift_score) = 1 then 'nothing promised'
        when bool_or(verdict = 'broken') then 'broken'
        when bool_or(verdict = 'within noise') then 'within noise'
        when bool_or(verdict = 'kept' and fraction < 1) then 'kept'
        else 'too little data' end as verdict
    from {{ lifts }}
    group by market, category
),
credited as (
    select market, category, sum(conversions + added) as happened, sum(added) as added, sum(added_spend) as added_spend
    from {{ tallies }} group by market, category
),
model as (
    select *, 1 / events + 1 / (customers - conversions) as auc_noise from ({{ ranking.quality(steps) }})
)
select market, category, model.customers, happened as conversions, model.total, model.auc, model.top_lift,
    coalesce(contacted, 0) as contacted, coalesce(unmeasured, 0) as unmeasured, added, added_spend,
    counting.auc as counting_auc, counting.top_lift as counting_top_lift,
    calibration_error, score_drift, crossing, chance, verdict,
    verdict = 'broken' or coalesce(model.auc < greatest(
        counting.auc - {{ decay_errors }} * sqrt(auc_noise / 12),
        at_first.auc - {{ decay_errors }} * sqrt((auc_noise + 1 / at_first.events) / 12)
    ), false) as retrain
from model
    left join ({{ ranking.quality(counting) }}) counting using (market, category)
    left join ({{ ranking.quality("first_period") }}) at_first using (market, category)
    left join ({{ ranking.score_drift(steps, "last_period") }}) using (market, category)
    left join ({{ ranking.crossing(steps) }}) using (market, category)
    left join credited using (market, category)
    left join {{ contacts }} using (market, category)
    left join calibration using (market, category)
    left join verdicts using (market, category)
order by market, category
