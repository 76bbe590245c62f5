{% from "lib/report.sql" import is_excluded, shown_rows, verdict %}
select Month, Market, CategoryCode, Customers, Conversions, Auc, CountingAuc, CalibrationError, ScoreDrift,
    {{ verdict(shown) }} as Verdict, case when Retrain and not {{ is_excluded(shown) }} then 'yes' else 'no' end as Retrain,
    case when CurveBasis = 'ok' then 'yes' else 'no: ' || CurveBasis end as PromisesLift
from {{ shown_rows("ScoreHealth", shown, shown.history_since) }}
order by Market, CategoryCode, Period
