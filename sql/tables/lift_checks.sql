-- One row per checked month, segment and whole minimum score.
create table _liftdb.lift_checks (
    month date, market varchar, category varchar, min_lift_score integer, is_distinct boolean,
    customers bigint, conversions bigint, fraction double, base_rate double, predicted double, lift_floor double,
    actual double, actual_low double, actual_high double, verdict varchar
);
