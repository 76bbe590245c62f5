select autoc, autoc_low, autoc_high, p_value, gain_over_random, calibration_error
from _liftdb.uplift_metrics where experiment = {{ name | literal }} and arm = {{ arm | literal }} and chosen
