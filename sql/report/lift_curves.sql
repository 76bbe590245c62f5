{% from "lib/report.sql" import shown_rows %}
select Month, Market, CategoryCode, Fraction, Lift, Envelope
from {{ shown_rows("LiftCurves", shown, shown.detail_since) }}
order by Period, Market, CategoryCode, Fraction
