-- One row per experiment, arm and model set against the chosen one.
create table _liftdb.uplift_comparisons (
    experiment varchar not null, arm varchar not null, model varchar not null, other_model varchar not null,
    difference double, low double, high double, p_value double
);
