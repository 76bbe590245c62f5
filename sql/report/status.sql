-- One row if scores are published: their age, and how the last promises fared. A promise is a distinct group of lift above 1.
select Period, DataThrough, CheckedThrough, StaleAfter, IsStale, segments.*, promises.*,
    (select histogram(Verdict) from ScoreHealth h where h.Period = s.CheckedThrough) as Verdicts
from Status s,
    (
        select count(*) as Segments, count(distinct Market) as Markets, count(distinct CategoryCode) as Categories,
            histogram(CurveBasis) filter (CurveBasis <> 'ok') as Unpromising
        from ScoreHealth semi join Status using (Period)
    ) segments,
    (
        select count(*) as Promises, count(*) filter (ActualLift >= LiftFloor) as FloorsMet,
            avg(PredictedLift) as PredictedLift, avg(ActualLift) as ActualLift
        from LiftChecks
        where Period = (select CheckedThrough from Status) and MinLiftScore > 1 and IsDistinct and ActualLift is not null
    ) promises
where Period is not null
