select curve, list(fraction order by fraction), list(spline order by fraction) from _liftdb.curves where is_corner group by curve
