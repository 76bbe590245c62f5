-- One row per experiment, arm and leaf of its uplift tree.
create table _liftdb.uplift_leaves (
    experiment varchar not null, arm varchar not null, leaf integer not null, condition varchar not null,
    treated bigint, control bigint, predicted double, actual double, low double, high double, description varchar
);
