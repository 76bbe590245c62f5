-- One row per experiment, arm, month and decile of a later campaign.
create table _liftdb.uplift_checks (
    experiment varchar not null, arm varchar not null, month date not null, bin integer not null,
    treated bigint, control bigint, predicted double, actual double, low double, high double, doubt varchar
);
