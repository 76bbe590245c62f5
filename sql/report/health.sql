{% from "lib/report.sql" import period_label %}
select {{ period_label("Period") }} as Month, Market, CategoryCode, Customers, Conversions, Auc, CountingAuc,
    CalibrationError, ScoreDrift, Verdict, case when Retrain then 'yes' else 'no' end as Retrain,
    case when CurveBasis = 'ok' then 'yes' else 'no: ' || CurveBasis end as PromisesLift
from ScoreHealth
order by Market, CategoryCode, Period
