-- One row per published month from `first` to `last`. AUCs weigh segments by their conversions.
-- The other means are over the distinct groups of lift 2 and up.
with health as (
    select Month, any_value(ModelVersion) as ModelVersion, count(*) as Segments, sum(Customers)::bigint as Scores,
        sum(Auc * Conversions) / sum(Conversions) filter (Auc is not null) as Auc,
        sum(CountingAuc * Conversions) / sum(Conversions) filter (Auc is not null) as CountingAuc,
        count(*) filter (Verdict = 'broken') as Broken
    from ScoreHealth group by Month
),
checks as (
    select Month, count(*) as Checks, avg(PredictedLift) as PredictedLift, avg(ActualLift) as ActualLift,
        avg((ActualLift >= LiftFloor)::integer) as FloorMet
    from LiftChecks where MinLiftScore >= 2 and IsDistinct and ActualLift is not null group by Month
)
select Month, ModelVersion, Segments, Scores, round(Auc, 4) as Auc, round(CountingAuc, 4) as CountingAuc, Checks,
    round(PredictedLift, 2) as PredictedLift, round(ActualLift, 2) as ActualLift, round(FloorMet, 3) as FloorMet,
    case when Auc is not null then Broken end as Broken
from health left join checks using (Month)
where Month between {{ first | literal }} and {{ last | literal }}
order by Month
