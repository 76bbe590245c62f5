-- One row per experiment, arm and model, on held-out rows.
create table _liftdb.uplift_metrics (
    experiment varchar not null, arm varchar not null, model varchar not null, chosen boolean not null, customers bigint,
    auuc double, normalized_auuc double, gain_over_random double, qini_coefficient double,
    autoc double, autoc_low double, autoc_high double, p_value double, calibration_error double
);
