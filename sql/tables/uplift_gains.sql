-- One row per experiment, arm, model, split and kept point of the gain curve.
create table _liftdb.uplift_gains (
    experiment varchar not null, arm varchar not null, model varchar not null, held_out boolean not null,
    score double, customers bigint, fraction double, gain double, low double, high double,
    normalized_gain double, qini double
);
