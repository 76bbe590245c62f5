{% from "lib/report.sql" import period_label %}
-- One row per period that can be chosen: how its promises fared. A promise is a distinct group of lift above 1.
select Period, {{ period_label("Period", shown) }} as Month, segments.* exclude (Period), promises.* exclude (Period)
from (
    select Period, count(*) as Segments, count(distinct Market) as Markets, histogram(Verdict) as Verdicts,
        bool_or(Verdict != 'not checked yet') as IsChecked, histogram(CurveBasis) filter (CurveBasis <> 'ok') as Unpromising
    from ScoreHealth group by Period
) segments left join (
    select Period, count(*) as Promises, count(*) filter (ActualLift >= LiftFloor) as FloorsMet, avg(ActualLift / PredictedLift) as Reached
    from LiftChecks where MinLiftScore > 1 and IsDistinct and ActualLift is not null group by Period
) promises using (Period)
{% if shown.detail_since %}where Period >= {{ shown.detail_since | literal }} or Period = (select CheckedThrough from Status){% endif %}
order by Period
