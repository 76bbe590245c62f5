{# What the workflows return, from a set's public views. #}

{# One row per published period that starts from `first` to `last`. AUCs weigh segments by their conversions.
   The other means are over the distinct groups that were promised a lift. #}
{% macro summary(name, first, last) %}
with health as (
    select Month, Period, any_value(ModelVersion) as ModelVersion, count(*) as Segments, sum(Customers)::bigint as Scores,
        sum(Auc * Conversions) / sum(Conversions) filter (Auc is not null) as Auc,
        sum(CountingAuc * Conversions) / sum(Conversions) filter (Auc is not null) as CountingAuc,
        count(*) filter (Verdict = 'broken') as Broken
    from ScoreHealth group by Month, Period
),
checks as (
    select Period, count(*) as Checks, avg(PredictedLift) as PredictedLift, avg(ActualLift) as ActualLift,
        avg((ActualLift >= LiftFloor)::integer) as FloorMet
    from LiftChecks where MinLiftScore > 1 and IsDistinct and ActualLift is not null group by Period
)
select Month, ModelVersion, Segments, Scores, round(Auc, 4) as Auc, round(CountingAuc, 4) as CountingAuc, Checks,
    round(PredictedLift, 2) as PredictedLift, round(ActualLift, 2) as ActualLift, round(FloorMet, 3) as FloorMet,
    case when Auc is not null then Broken end as Broken, Period, {{ name | literal }} as ScoreSet
from health left join checks using (Period)
where Period between {{ first | literal }} and {{ last | literal }}
order by Period
{% endmacro %}

{% macro status() %}
select Period, CheckedThrough, StaleAfter, DataThrough from Status
{% endmacro %}

{# A period's segments, those that need attention first. #}
{% macro health(name, period) %}
select *, {{ name | literal }} as ScoreSet from ScoreHealth
where Period = {{ period.first_day | literal }}
order by Verdict = 'broken' desc, Retrain desc, Conversions desc, Customers desc, Market, CategoryCode
{% endmacro %}
