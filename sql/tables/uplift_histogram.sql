-- One row per experiment, arm and equal-width bin of the held-out rows' predicted uplift.
create table _liftdb.uplift_histogram (
    experiment varchar not null, arm varchar not null, low double, high double, customers bigint
);
