-- One row per experiment, outcome and pair of treated arms.
create table _liftdb.uplift_pairs (
    experiment varchar not null, outcome varchar not null, arm varchar not null, other_arm varchar not null,
    difference double, low double, high double, p_value double
);
