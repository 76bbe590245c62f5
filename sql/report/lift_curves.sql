{% from "lib/report.sql" import period_label %}
select {{ period_label("Period") }} as Month, Market, CategoryCode, Fraction, Lift, Envelope
from LiftCurves
order by Period, Market, CategoryCode, Fraction
