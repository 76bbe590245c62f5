-- One row per checked period, segment and minimum score.
create table {{ tables }}.lift_checks (
    period date, market varchar, category varchar, min_lift_score double, is_distinct boolean,
    customers bigint, conversions bigint, fraction double, base_rate double, predicted double, lift_floor double,
    actual double, actual_low double, actual_high double, verdict varchar
);

-- One row per checked period, segment and band. `kind` is 'percentile' or 'probability', cut into `width` points.
create table {{ tables }}.score_bands (
    period date, market varchar, category varchar, kind varchar, width integer, low integer,
    customers bigint, conversions bigint, predicted double, actual double, lift double
);

-- One row per checked period and segment. `conversions` are those that happened, of which contacts `added` some. Of
-- those `contacted`, the `unmeasured` were only on lists whose effect is unknown.
create table {{ tables }}.segment_health (
    period date, market varchar, category varchar, customers bigint, conversions bigint,
    auc double, counting_auc double, top_lift double, counting_top_lift double, calibration_error double,
    score_drift double, crossing double, chance double, verdict varchar, retrain boolean, total double,
    contacted bigint, unmeasured bigint, added double, added_spend double
);
