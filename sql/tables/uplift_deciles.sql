-- One row per experiment, arm, model and decile of the held-out rows.
create table _liftdb.uplift_deciles (
    experiment varchar not null, arm varchar not null, model varchar not null, bin integer not null,
    treated bigint, control bigint, predicted double, actual double, low double, high double, gain double
);
