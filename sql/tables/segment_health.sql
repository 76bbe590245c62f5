-- One row per checked month and segment.
create table _liftdb.segment_health (
    month date, market varchar, category varchar, customers bigint, conversions bigint,
    auc double, counting_auc double, top_lift double, counting_top_lift double, calibration_error double,
    score_drift double, crossing double, chance double, verdict varchar, retrain boolean
);
