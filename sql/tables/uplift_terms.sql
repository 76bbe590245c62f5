-- One row per treated arm of an experiment that has a policy. Either value or value_column is set.
create table _liftdb.uplift_terms (
    experiment varchar not null, arm varchar not null, value double, value_column varchar, cost double not null, budget double
);
