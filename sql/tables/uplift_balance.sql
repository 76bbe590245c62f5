-- One row per experiment, arm, feature and level.
create table _liftdb.uplift_balance (
    experiment varchar not null, arm varchar not null, feature varchar not null, level varchar,
    treated_mean double, control_mean double, difference double, z double, imbalanced boolean,
    unweighted_difference double
);
