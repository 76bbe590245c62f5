select strftime(Month, '%Y-%m') as Month, Market, CategoryCode, Fraction, Lift, Envelope
from LiftCurves
order by Month, Market, CategoryCode, Fraction
